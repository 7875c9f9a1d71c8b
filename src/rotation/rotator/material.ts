// Creates new generations, and the files that workloads get from them.
import { randomBytes } from 'node:crypto';
import { toJwk, generateKeyPair } from './keys';
import { Authority, loadAuthority, issueCertificate, createRootCertificate } from './x509';
import { RotatorConfig } from '../config';
import { FILES } from '../names';
import { Output } from '../outputs';
import { getCertificateExpiry, createIssuanceAnnotations, getIssuer, needsIssuing, createStepAnnotations } from '../state-machine/outputs';
import { SecretSnapshot } from '../state-machine/snapshot';
import { listAcceptedGenerations, Generation, computeGenerationId, getActiveGeneration, getTrustBundle, Material, State } from '../state-machine/state';

async function generateMaterial(config: RotatorConfig, now: number): Promise<Material> {
  if (config.kind === 'SharedSecret') return { secret: randomBytes(32).toString('hex') };
  const algorithm = config.keyAlgorithm;
  const keys = await generateKeyPair(algorithm);
  if (config.kind === 'SigningKey') return { algorithm, secret: keys.pem };
  return { algorithm, secret: keys.pem, certificate: await createRootCertificate(config.name, keys, algorithm, now, now + config.validity) };
}

export async function createGeneration(config: RotatorConfig, now: number): Promise<Generation> {
  const material = await generateMaterial(config, now);
  return { id: computeGenerationId(material), createdAt: now, expiresAt: now + config.validity, ...material };
}

/** The files that depend only on the state. An output takes those that it lists. */
function renderStateFiles(state: State): Record<string, string> {
  const active = getActiveGeneration(state);
  switch (state.kind) {
    case 'CertificateAuthority':
      return { [FILES.trustBundle]: getTrustBundle(state) };
    case 'SigningKey':
      return {
        [FILES.signingKey]: active.secret,
        [FILES.signingJwk]: JSON.stringify(toJwk(active, 'private')),
        [FILES.keyId]: active.id,
        [FILES.publicKeys]: JSON.stringify({ keys: listAcceptedGenerations(state).map((generation) => toJwk(generation, 'public')) }),
      };
    case 'SharedSecret':
      return { [FILES.current]: active.secret, [FILES.accepted]: listAcceptedGenerations(state).map(({ secret }) => secret).join('\n') };
  }
}

export type Renderer = (output: Output, existing: SecretSnapshot) => Promise<SecretSnapshot>;

/** Returns a function that computes the content of an output in `state`. A certificate that is still valid is kept. */
export async function createRenderer(config: RotatorConfig, state: State, now: number): Promise<Renderer> {
  const shared = renderStateFiles(state);
  const authorities = new Map<Generation, Authority>();
  for (const generation of config.certificates.length > 0 ? listAcceptedGenerations(state) : []) {
    authorities.set(generation, await loadAuthority(generation));
  }

  return async (output, existing) => {
    const files = { ...existing.data, ...shared };
    let issued: Record<string, string> = {};
    if (output.certificate && needsIssuing(config, state, output, existing, now)) {
      const keys = await generateKeyPair(config.keyAlgorithm);
      const issuer = getIssuer(state, output.certificate);
      const expiresAt = getCertificateExpiry(config, state, output.certificate, now);
      files[FILES.certificateKey] = keys.pem;
      files[FILES.certificate] = await issueCertificate(authorities.get(issuer)!, output.certificate, keys, now, expiresAt) + (issuer.imported?.chain ?? '');
      issued = createIssuanceAnnotations(config, state, output.certificate, now);
    }
    const data = Object.fromEntries(output.files.map((file) => [file, files[file]]));
    return { data, annotations: { ...issued, ...createStepAnnotations(state, output, data) } };
  };
}
