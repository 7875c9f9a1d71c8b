// The `rotation` of a blueprint: its schema, its objects, and what identities may project of it.
import * as v from 'valibot';
import { IdentityBinding } from './bindings';
import { choice, duration, fields, flag, labels, list, name, number, optional, required, text } from './fields';
import { concatLists, getLastValue, MergedEntry, getOrigin } from './merge';
import { Origin, assertNoInputErrors, Located } from './origin';
import { ProjectedCredential } from './plan';
import { listTrustConsumers } from './projected-credentials';
import { VolumeProjection } from '../../imports/k8s';
import { collectProblems, formatProblem, throwValidationError } from '../common/errors';
import { suggestChoice } from '../common/suggest';
import { FieldPath, JsonObject, quote } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';
import { InputError } from '../manifests/input-error';
import { CERTIFICATE_USAGES, CREDENTIAL_KINDS, KEY_ALGORITHMS, ROLLOUT_KINDS } from '../rotation/config';
import { CredentialDeclaration } from '../rotation/declaration';
import { CA_BUNDLE_KINDS } from '../rotation/object-ref';
import { createCredentialObjects } from '../rotation/objects';
import { createCertificateSource, createSignerSource, createTrustSource } from '../rotation/sources';
import { createValidatedConfig } from '../rotation/validation';
import { TOLERATION_EFFECTS, TOLERATION_OPERATORS } from '../rotation/validation/pod-options';

const otherNamespace = optional(name, 'Default: the credential\'s namespace.');

export const credential = fields({
  name: required(name, 'The prefix of the names of its objects. The name of an inherited credential changes that one.'),
  kind: optional(choice(CREDENTIAL_KINDS), 'What rotates. One of the blueprints that name the credential must give it.'),
  namespace: optional(name, 'The namespace of its rotator and its private key. Default: the blueprint\'s namespace.'),
  validity: optional(duration, 'How long each generation is valid. Default: 365d.'),
  prepareAt: optional(number, 'The fraction of the validity after which a rotation starts. Default: 0.8.'),
  overlap: optional(duration, 'How long the old generation stays accepted. Default: 1d.'),
  propagationDelay: optional(duration, 'How long each step waits for every pod to get its files. Default: 10m.'),
  interval: optional(duration, 'How often the rotator runs. Default: 10m.'),
  kubeletSyncPeriod: optional(duration, 'The kubelets\' syncFrequency. Default: 1m.'),
  manual: optional(flag, 'Whether each phase waits for a request. Default: false.'),
  keyAlgorithm: optional(choice(KEY_ALGORITHMS), 'The kind of key. Default: ECDSA_P256.'),
  importFrom: optional(name, 'A TLS Secret in the same namespace that holds an existing root or intermediate CA.'),
  image: optional(text, 'The Node.js image that runs the rotator.'),
  imagePullSecrets: optional(list(name), 'The Secrets with which to pull that image.'),
  podLabels: optional(labels, 'Labels for the rotator\'s pod.'),
  podAnnotations: optional(labels, 'Annotations for the rotator\'s pod.'),
  nodeSelector: optional(labels, 'The labels that the rotator\'s node must have.'),
  tolerations: optional(list(fields({
    key: optional(text, 'Default: every key.'),
    operator: optional(choice(TOLERATION_OPERATORS), 'Default: Equal.'),
    value: optional(text, 'The taint\'s value.'),
    effect: optional(choice(TOLERATION_EFFECTS), 'Default: every effect.'),
    tolerationSeconds: optional(number, 'How long the pod stays on a node with a NoExecute taint.'),
  })), 'The taints that the rotator\'s pod tolerates.'),
  rollouts: optional(list(fields({ kind: choice(ROLLOUT_KINDS), name, namespace: otherNamespace })), 'Workloads to restart whenever their files change.'),
  trustNamespaces: optional(list(name), 'Namespaces that receive the trust Secret, in addition to those of the workloads that project it.'),
  caBundleTargets: optional(list(fields({ kind: choice(CA_BUNDLE_KINDS), name })), 'Objects whose caBundle the rotator keeps current.'),
  certificates: optional(list(fields({
    name: required(name, 'The name of the certificate\'s Secret.'),
    namespace: otherNamespace,
    usages: optional(list(choice(CERTIFICATE_USAGES)), 'Default: server if it has DNS names or IP addresses, else client.'),
    commonName: optional(text, 'Default: its name.'),
    dnsNames: optional(list(text), 'The DNS names that it is valid for.'),
    ipAddresses: optional(list(text), 'The IP addresses that it is valid for.'),
    uris: optional(list(text), 'URIs such as a SPIFFE id.'),
    validity: optional(duration, 'Default: 90d, or the validity of the authority if that is less.'),
  })), 'The certificates that a certificate authority issues.'),
});

export const ROTATING_SOURCES = {
  credential: optional(name, 'A credential under rotation: an authority\'s trust bundle, a signing key, or a shared secret.'),
  certificate: optional(name, 'A certificate under rotation, with its key and trust bundle.'),
  publicKeys: optional(name, 'The public keys alone of a signing key under rotation.'),
};

/** The lists that a blueprint extends instead of replacing. */
const MERGED_LISTS = ['certificates', 'rollouts', 'caBundleTargets', 'trustNamespaces'] as const;

type CredentialEntry = MergedEntry<v.InferOutput<typeof credential>>;
type RotatingSource = Partial<Record<keyof typeof ROTATING_SOURCES, string>>;

export interface ResolvedSource {
  readonly projection: VolumeProjection;
  readonly credential: ProjectedCredential;
}

function toDeclaration({ value, parts }: CredentialEntry, defaultNamespace?: string): CredentialDeclaration {
  return {
    ...value,
    ...Object.fromEntries(MERGED_LISTS.map((key) => [key, concatLists(parts, key).map((item) => item.value)])),
    kind: getLastValue(parts, 'kind')?.value ?? throwValidationError(`the credential ${quote(value.name)} has no kind`, `set kind to one of ${CREDENTIAL_KINDS.join(', ')}`),
    namespace: value.namespace ?? defaultNamespace,
  };
}

function locateField(entry: CredentialEntry, fieldPath: FieldPath = []): Origin {
  const [key, index, ...rest] = fieldPath;
  const listKey = MERGED_LISTS.find((candidate) => candidate === key);
  return (listKey && concatLists(entry.parts, listKey)[index as number]?.origin.appendPath(...rest)) ?? getOrigin(entry, fieldPath);
}

function collectInputErrors(entry: CredentialEntry, action: () => void): InputError[] {
  return collectProblems(action).map((problem) => locateField(entry, problem.fieldPath).createError(formatProblem(problem)));
}

/** The credentials of a blueprint. */
export class Rotation {
  private readonly declarations = new Map<CredentialEntry, CredentialDeclaration>();
  private readonly credentials = new Map<string, CredentialDeclaration>();
  /** The certificates of each name. They differ in their namespace. */
  private readonly certificates = new Map<string, ResolvedSource[]>();

  /** Throws InputErrors. */
  constructor(entries: readonly CredentialEntry[], private readonly cluster: ClusterSettings, defaultNamespace?: string) {
    assertNoInputErrors(entries.flatMap((entry) => collectInputErrors(entry, () => {
      const declaration = toDeclaration(entry, defaultNamespace);
      createValidatedConfig(declaration);
      this.declarations.set(entry, declaration);
      this.credentials.set(declaration.name, declaration);
      for (const [index, { name: secretName, namespace = declaration.namespace }] of declaration.certificates!.entries()) {
        const sources = this.certificates.getOrInsert(secretName, []);
        const duplicate = sources.find((source) => source.credential.namespace === namespace)?.credential;
        if (duplicate) throwValidationError(`the credential ${quote(duplicate.name)} also has a Secret named ${quote(secretName)}`, 'rename one', ['certificates', index, 'name']);
        sources.push(toResolvedSource(declaration, createCertificateSource(secretName), { namespace }));
      }
    })));
  }

  public get isEmpty(): boolean {
    return this.declarations.size === 0;
  }

  public isCaBundleTarget({ kind, metadata }: JsonObject): boolean {
    return CA_BUNDLE_KINDS.includes(kind) && this.declarations.values().some(({ caBundleTargets }) => {
      return caBundleTargets!.some((target) => target.kind === kind && target.name === metadata?.name);
    });
  }

  /** Throws InputErrors. */
  public createObjects(bindings: readonly IdentityBinding[]): Located<JsonObject>[] {
    const objects: Located<JsonObject>[] = [];
    const programOwners = new Map<string | undefined, string>();
    assertNoInputErrors([...this.declarations].flatMap(([entry, declaration]) => collectInputErrors(entry, () => {
      // A blueprint that is applied to several charts is compiled for each, so its credentials are matched by name.
      const consumers = listTrustConsumers(bindings, (other) => other.name === declaration.name && other.namespace === declaration.namespace);
      const trustNamespaces = [...declaration.trustNamespaces!, ...consumers.map(({ namespace }) => namespace)];
      const programOwner = programOwners.getOrInsert(declaration.namespace, declaration.name);
      const manifests = createCredentialObjects({ ...declaration, trustNamespaces }, this.cluster, programOwner);
      for (const value of manifests) objects.push({ value, origin: getOrigin(entry) });
    })));
    return objects;
  }

  /**
   * Returns `undefined` for a source that is not a rotating credential.
   *
   * @throws ValidationError
   */
  public resolveSource({ certificate, credential: credentialName, publicKeys }: RotatingSource): ResolvedSource | undefined {
    if (certificate !== undefined) {
      const [first, ...others] = getByName(this.certificates, certificate, 'certificate');
      return { ...first, credential: { ...first.credential, otherNamespaces: others.flatMap((other) => other.credential.namespace ?? []) } };
    }
    const referencedName = credentialName ?? publicKeys;
    if (referencedName === undefined) return undefined;
    const declaration = getByName(this.credentials, referencedName, 'credential');
    const { kind } = declaration;
    if (kind === 'SigningKey' && credentialName !== undefined) return toResolvedSource(declaration, createSignerSource(referencedName));
    if (kind !== 'SigningKey' && publicKeys !== undefined) throwValidationError(`${quote(referencedName)} is not a signing key`, 'write credential instead of publicKeys');
    return toResolvedSource(declaration, createTrustSource(kind, referencedName), { isPublic: kind !== 'SharedSecret' });
  }
}

function toResolvedSource(owner: CredentialDeclaration, projection: VolumeProjection, overrides: Partial<ProjectedCredential> = {}): ResolvedSource {
  return { projection, credential: { owner, name: owner.name, namespace: owner.namespace, secretName: projection.secret!.name!, ...overrides } };
}

function getByName<T>(itemsByName: ReadonlyMap<string, T>, itemName: string, noun: string): T {
  return itemsByName.get(itemName) ?? throwValidationError(`rotation declares no ${noun} named ${quote(itemName)}`, suggestChoice(itemName, [...itemsByName.keys()]));
}
