// Parses and validates the CA in a TLS Secret. No message quotes the Secret's data.
import { createPrivateKey, KeyObject, X509Certificate } from 'node:crypto';
import { getSigningParams } from './keys';
import { FILES } from '../names';
import { ImportSource } from '../state-machine/snapshot';
import { computeGenerationId } from '../state-machine/state';

class ImportError extends Error {}

function parseCertificates(files: Record<string, string>, file: string): X509Certificate[] {
  try {
    return (files[file]?.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? []).map((pem) => new X509Certificate(pem));
  } catch {
    throw new ImportError(`${file} has a malformed certificate; store certificates in PEM`);
  }
}

function parsePrivateKey(pem: string | undefined): KeyObject {
  try {
    return createPrivateKey(pem ?? '');
  } catch {
    throw new ImportError(`${FILES.certificateKey} is missing or is not an unencrypted private key; store the CA's key in PEM`);
  }
}

function isIssuedBy(certificate: X509Certificate, issuer: X509Certificate): boolean {
  return certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);
}

/** The certification path from `certificate` to a self-signed root. */
function buildPath(certificate: X509Certificate, candidates: X509Certificate[]): X509Certificate[] {
  if (isIssuedBy(certificate, certificate)) return [certificate];
  const issuers = candidates.filter((candidate) => candidate.ca && isIssuedBy(certificate, candidate));
  // A renewed root can be listed beside its expired predecessor.
  const [issuer] = issuers.sort((a, b) => +b.validToDate - +a.validToDate);
  if (!issuer) throw new ImportError(`the chain does not reach a self-signed root; add the missing issuers to ${FILES.certificate} or ${FILES.trustBundle}`);
  return [certificate, ...buildPath(issuer, candidates.filter((candidate) => candidate !== issuer))];
}

function parseAuthority(files: Record<string, string>): ImportSource {
  const [certificate, ...issuers] = parseCertificates(files, FILES.certificate);
  if (!certificate) throw new ImportError(`${FILES.certificate} has no certificate; store the CA's certificate in PEM`);
  if (!certificate.ca) throw new ImportError(`the first certificate in ${FILES.certificate} is not a CA; it needs CA:TRUE and the key usage keyCertSign`);
  const key = parsePrivateKey(files[FILES.certificateKey]);
  if (!certificate.checkPrivateKey(key)) throw new ImportError(`${FILES.certificateKey} does not match the first certificate in ${FILES.certificate}; store the matching key`);
  if (!getSigningParams(key)) throw new ImportError('its key type is not supported; use RSA, Ed25519, or ECDSA on P-256, P-384 or P-521');

  const path = buildPath(certificate, [...issuers, ...parseCertificates(files, FILES.trustBundle)]);
  const material = {
    secret: key.export({ type: 'pkcs8', format: 'pem' }).toString(),
    certificate: certificate.toString(),
    imported: { chain: path.slice(0, -1).join(''), root: path.at(-1)!.toString(), notBefore: Math.max(0, ...path.map(({ validFromDate }) => +validFromDate / 1000)) },
  };
  const expiresAt = Math.min(Date.UTC(9999, 11, 31), ...path.map(({ validToDate }) => +validToDate)) / 1000;
  return { type: 'valid', generation: { id: computeGenerationId(material), expiresAt, ...material } };
}

export function parseImportSource(files: Record<string, string>): ImportSource {
  try {
    return parseAuthority(files);
  } catch (error) {
    if (error instanceof ImportError) return { type: 'invalid', cause: error.message };
    throw error;
  }
}
