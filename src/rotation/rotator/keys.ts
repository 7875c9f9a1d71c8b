import { createPrivateKey, createPublicKey, KeyObject, webcrypto } from 'node:crypto';
import { KeyAlgorithmName } from '../config';
import { Generation } from '../state-machine/state';

const createRsaParams = (modulusLength: number) => ({ name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256', modulusLength, publicExponent: new Uint8Array([1, 0, 1]) });

/** Each algorithm as Web Crypto and as JSON Web Signature (RFC 7518) name it. */
export const ALGORITHMS = {
  ECDSA_P256: { params: { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' }, jws: 'ES256' },
  ECDSA_P384: { params: { name: 'ECDSA', namedCurve: 'P-384', hash: 'SHA-384' }, jws: 'ES384' },
  RSA_2048: { params: createRsaParams(2048), jws: 'RS256' },
  RSA_3072: { params: createRsaParams(3072), jws: 'RS256' },
} satisfies Record<KeyAlgorithmName, unknown>;

export interface KeyPair extends webcrypto.CryptoKeyPair {
  /** The private key, as PKCS #8. */
  readonly pem: string;
}

export async function generateKeyPair(algorithm: KeyAlgorithmName): Promise<KeyPair> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHMS[algorithm].params, true, ['sign', 'verify']);
  return { ...keys, pem: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString() };
}

export interface SigningParams {
  readonly name: string;
  readonly hash?: string;
  readonly namedCurve?: string;
}

const CURVES: Record<string, SigningParams> = {
  prime256v1: ALGORITHMS.ECDSA_P256.params,
  secp384r1: ALGORITHMS.ECDSA_P384.params,
  secp521r1: { name: 'ECDSA', namedCurve: 'P-521', hash: 'SHA-512' },
};

/** The Web Crypto algorithm with which `key` signs certificates, if it can. */
export function getSigningParams({ asymmetricKeyType: type, asymmetricKeyDetails: details }: KeyObject): SigningParams | undefined {
  if (type === 'rsa') return createRsaParams(details!.modulusLength!);
  return type === 'ed25519' ? { name: 'Ed25519' } : CURVES[details?.namedCurve ?? ''];
}

export async function importSigningKey(generation: Generation): Promise<{ key: webcrypto.CryptoKey; params: SigningParams }> {
  const key = createPrivateKey(generation.secret);
  const params = getSigningParams(key)!;
  return { key: await webcrypto.subtle.importKey('pkcs8', key.export({ type: 'pkcs8', format: 'der' }), params, false, ['sign']), params };
}

export function toJwk(generation: Generation, part: 'public' | 'private'): webcrypto.JsonWebKey & { kid: string } {
  const key = part === 'public' ? createPublicKey(generation.secret) : createPrivateKey(generation.secret);
  return { ...key.export({ format: 'jwk' }), kid: generation.id, alg: ALGORITHMS[generation.algorithm!].jws, use: 'sig' };
}
