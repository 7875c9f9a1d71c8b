import { isIP } from 'node:net';
import { createProblem, DNS_SUBDOMAIN, Problems, validateChoice, validateDuration, validateOtherNamespace } from './problems';
import { FieldPath, quote } from '../../common/values';
import { CERTIFICATE_USAGES, CertificateConfig, getCertificateValidity, RENEW_AT, RotatorConfig } from '../config';
import { CertificateDeclaration, CredentialDeclaration } from '../declaration';
import { getStateSecretName, getTrustSecretName } from '../names';
import { formatDuration } from '../time';

const MAX_COMMON_NAME_LENGTH = 64;
const HOST_NAME = new RegExp(DNS_SUBDOMAIN, 'i');

const URI_CHARACTERS = String.raw`(?:[\w.~!$&'()*+,;=:@/?-]|%[0-9a-f]{2})`;
const URI_AUTHORITY = String.raw`(?:[\w.~!$&'()*+,;=:-]*@)?(?:[\w~-]+(?:\.[\w~-]+)*|\[[0-9a-f:]+\])(?::\d+)?`;

/**
 * The URIs of RFC 3986 that both Go's crypto/x509 and java.net.URI parse. Either rejects a whole certificate for one
 * that it cannot: Go for an empty label in the host, and Java for an unescaped character or nothing after the scheme.
 */
const URI = new RegExp(String.raw`^[a-z][a-z0-9+.-]*:(?://(?:${URI_AUTHORITY}(?=[/?#]|$)|(?=/))|(?!//|#|$))${URI_CHARACTERS}*(?:#${URI_CHARACTERS}*)?$`, 'i');

function isIpAddress(text: string): boolean {
  // The X.509 library encodes neither a zone nor an IPv4 tail in an IPv6 address.
  return isIP(text) !== 0 && !/%|:.*\./.test(text);
}

const NAME_FORMATS = [
  {
    key: 'dnsNames',
    isValid: (value: string) => HOST_NAME.test(value.replace(/^\*\./, '')) && !isIpAddress(value),
    fix: 'give a host name in ASCII, like api.shop.svc or *.shop.svc; addresses go in ipAddresses',
  },
  { key: 'ipAddresses', isValid: isIpAddress, fix: 'give an address like 10.0.0.1 or fd00::1' },
  {
    key: 'uris',
    isValid: (value: string) => URI.test(value) && URL.canParse(value),
    fix: 'give an absolute URI that Go and Java can parse, like spiffe://example.com/api: no empty label or trailing dot in the host, and other characters than those of RFC 3986 percent-encoded',
  },
] as const;

function* validateFields(certificate: CertificateDeclaration, fieldPath: FieldPath): Problems {
  const { name, usages, commonName } = certificate;
  const subject = `certificate ${quote(name)}`;
  if (!DNS_SUBDOMAIN.test(name)) yield createProblem([...fieldPath, 'name'], `${quote(name)} cannot name a certificate's Secret`, 'use lower-case letters, digits, hyphens and dots');
  if (usages?.length === 0) yield createProblem([...fieldPath, 'usages'], `${subject} has no usages`, 'list server, client or both');
  for (const usage of usages ?? []) yield* validateChoice(usage, CERTIFICATE_USAGES, [...fieldPath, 'usages'], `a usage of ${subject}`);
  if (commonName !== undefined && (commonName === '' || [...commonName].length > MAX_COMMON_NAME_LENGTH || /[\p{Cc}\p{Cs}]/u.test(commonName))) {
    yield createProblem([...fieldPath, 'commonName'], `${subject} has the common name ${quote(commonName)}`, `use 1 to ${MAX_COMMON_NAME_LENGTH} printable characters`);
  }
  for (const { key, isValid, fix } of NAME_FORMATS) {
    for (const [index, value] of (certificate[key] ?? []).entries()) {
      if (!isValid(value)) yield createProblem([...fieldPath, key, index], `${subject} has ${quote(value)} in ${key}`, fix);
    }
  }
  if (usages?.includes('server') && !NAME_FORMATS.some(({ key }) => certificate[key]?.length)) {
    yield createProblem([...fieldPath, 'dnsNames'], `${subject} is for a server but has no name that a client could check`, 'add dnsNames, ipAddresses or uris');
  }
  yield* validateDuration(certificate.validity, [...fieldPath, 'validity']);
}

function* validateValidity(config: RotatorConfig, certificate: CertificateConfig, fieldPath: FieldPath): Problems {
  const validity = getCertificateValidity(config, certificate);
  const subject = `certificate ${quote(certificate.name)} is valid for ${formatDuration(validity)}`;
  // The run that is due may fail, and the next run's files must still reach the pods.
  const minValidity = Math.round((2 * config.interval + config.propagationDelay) / (1 - RENEW_AT));
  if (validity > config.validity) {
    yield createProblem(fieldPath, `${subject}, which is longer than its CA (${formatDuration(config.validity)})`, 'shorten its validity');
  } else if (validity < minValidity) {
    const fix = `make its validity at least ${formatDuration(minValidity)}, or shorten interval and propagationDelay`;
    yield createProblem(fieldPath, `${subject}, so it can expire before its renewal has reached the pods`, fix);
  }
}

export function* validateCertificates({ namespace: ownNamespace, certificates = [] }: CredentialDeclaration, config: RotatorConfig): Problems {
  const reservedNames = [getStateSecretName(config.name), getTrustSecretName(config.name)];
  const usedKeys = new Set(config.importFrom === undefined ? [] : [`/${config.importFrom}`]);
  for (const [index, certificate] of config.certificates.entries()) {
    const { name, namespace } = certificate;
    const fieldPath = ['certificates', index];
    const problems = [...validateFields(certificates[index], fieldPath), ...validateOtherNamespace(namespace, ownNamespace, [...fieldPath, 'namespace'])];
    yield* problems.length > 0 ? problems : validateValidity(config, certificate, [...fieldPath, 'validity']);
    const key = `${namespace ?? ''}/${name}`;
    if (reservedNames.includes(name) || usedKeys.has(key)) {
      yield createProblem([...fieldPath, 'name'], `the CA already has a Secret named ${quote(name)}`, 'give the certificate another name');
    }
    usedKeys.add(key);
  }
}
