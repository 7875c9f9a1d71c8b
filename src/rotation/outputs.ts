import { CertificateConfig, CredentialKind, RotatorConfig } from './config';
import { FILES, getSignerSecretName, getTrustSecretName } from './names';
import { ObjectRef } from './object-ref';

/** A Secret that the rotator writes for workloads to mount. */
export interface Output extends ObjectRef<'Secret'> {
  readonly files: string[];
  readonly certificate?: CertificateConfig;
}

const TRUST_FILES: Record<CredentialKind, string[]> = {
  CertificateAuthority: [FILES.trustBundle],
  SigningKey: [FILES.publicKeys],
  SharedSecret: [FILES.current, FILES.accepted],
};

export function getTrustOutput(kind: CredentialKind, credential: string): Output {
  return { kind: 'Secret', name: getTrustSecretName(credential), files: TRUST_FILES[kind] };
}

export function getSignerOutput(credential: string): Output {
  return { kind: 'Secret', name: getSignerSecretName(credential), files: [FILES.signingKey, FILES.signingJwk, FILES.keyId, FILES.publicKeys] };
}

export function getCertificateOutput(name: string): Output {
  return { kind: 'Secret', name, files: [FILES.certificate, FILES.certificateKey, FILES.trustBundle] };
}

export function listOutputs({ kind, name, certificates, trustNamespaces = [] }: RotatorConfig): Output[] {
  return [
    ...[undefined, ...trustNamespaces].map((namespace) => ({ ...getTrustOutput(kind, name), namespace })),
    ...kind === 'SigningKey' ? [getSignerOutput(name)] : [],
    ...certificates.map((certificate) => ({ ...getCertificateOutput(certificate.name), namespace: certificate.namespace, certificate })),
  ];
}
