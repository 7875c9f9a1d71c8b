import 'reflect-metadata';
import { randomBytes, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { ALGORITHMS, KeyPair, importSigningKey, SigningParams } from './keys';
import { CertificateConfig, CLOCK_SKEW, KeyAlgorithmName } from '../config';
import { Generation } from '../state-machine/state';

const EXTENDED_USAGES = { server: x509.ExtendedKeyUsage.serverAuth, client: x509.ExtendedKeyUsage.clientAuth };

/** A CA, ready to sign. */
export interface Authority {
  readonly name: x509.Name;
  readonly identifier: x509.Extension;
  readonly key: webcrypto.CryptoKey;
  readonly params: SigningParams;
}

/** A bare string would be read as the syntax of a distinguished name. */
function toDistinguishedName(text: string): x509.Name {
  return new x509.Name([{ CN: [{ utf8String: text }] }]);
}

function getValidityPeriod(now: number, expiresAt: number): { notBefore: Date; notAfter: Date } {
  return { notBefore: new Date((Math.min(now, expiresAt) - CLOCK_SKEW) * 1000), notAfter: new Date(expiresAt * 1000) };
}

export async function createRootCertificate(
  name: string, keys: KeyPair, algorithm: KeyAlgorithmName, now: number, expiresAt: number,
): Promise<string> {
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    // Some verifiers find an issuer by its subject alone, so no two generations share one.
    name: toDistinguishedName(`${name} ${randomBytes(6).toString('hex')}`),
    keys,
    signingAlgorithm: ALGORITHMS[algorithm].params,
    ...getValidityPeriod(now, expiresAt),
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return `${certificate.toString('pem')}\n`;
}

export async function loadAuthority(generation: Generation): Promise<Authority> {
  const certificate = new x509.X509Certificate(generation.certificate!);
  // An imported CA may have derived its key identifier by any method.
  const keyId = certificate.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId;
  return {
    name: certificate.subjectName,
    identifier: keyId ? new x509.AuthorityKeyIdentifierExtension(keyId) : await x509.AuthorityKeyIdentifierExtension.create(certificate.publicKey),
    ...await importSigningKey(generation),
  };
}

export async function issueCertificate(
  authority: Authority, config: CertificateConfig, keys: KeyPair, now: number, expiresAt: number,
): Promise<string> {
  const toGeneralNames = (type: x509.GeneralNameType, values: string[] = []): x509.JsonGeneralName[] => values.map((value) => ({ type, value }));
  const names = [...toGeneralNames('dns', config.dnsNames), ...toGeneralNames('ip', config.ipAddresses), ...toGeneralNames('url', config.uris)];
  const encipherment = keys.publicKey.algorithm.name === 'ECDSA' ? 0 : x509.KeyUsageFlags.keyEncipherment;
  const certificate = await x509.X509CertificateGenerator.create({
    subject: toDistinguishedName(config.commonName ?? config.name.slice(0, 64)),
    issuer: authority.name,
    publicKey: keys.publicKey,
    signingKey: authority.key,
    signingAlgorithm: authority.params,
    ...getValidityPeriod(now, expiresAt),
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature | encipherment, true),
      new x509.ExtendedKeyUsageExtension(config.usages.map((usage) => EXTENDED_USAGES[usage])),
      authority.identifier,
      ...names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : [],
    ],
  });
  return `${certificate.toString('pem')}\n`;
}
