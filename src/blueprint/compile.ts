import { resolveRelativePath } from './extends';
import { DeclaredIdentity, declareIdentities } from './identities';
import { concatLists, mergeByName, getLastValue } from './merge';
import { assertNoInputErrors, Located } from './origin';
import { Rotation } from './rotation';
import { Declarations } from './schema';
import { Target } from './selection';
import { collectProblems, formatProblem } from '../common/errors';
import { omitUndefined } from '../common/values';
import { ClusterSettings, overrideClusterSettings, validateClusterSettings } from '../kubernetes/cluster';
import { STDIN } from '../manifests/files';
import { InputError } from '../manifests/input-error';
import { TrustFormatName } from '../relying-parties/trust-record';
import { SuppressionEntry } from '../validation/suppression';

/** A blueprint merged with all that it extends, and validated. */
export interface CompiledBlueprint {
  /** The blueprint files, of which the last is the one that was named. */
  readonly files: readonly string[];
  readonly resources: readonly Located<string>[];
  readonly namespace?: string;
  /** The cluster profile, overridden by the blueprint's settings. */
  readonly cluster: ClusterSettings;
  readonly trustDocuments: boolean;
  readonly trustFormat?: TrustFormatName;
  readonly identities: readonly DeclaredIdentity[];
  readonly targets: readonly Target[];
  /** Generates the objects that the blueprint adds. */
  readonly rotation: Rotation;
  readonly suppressions: readonly SuppressionEntry[];
}

/** What is known where a blueprint is applied. */
export interface CompileOptions {
  /** Replaces the blueprint's. */
  readonly namespace?: string;
  /** Replaces the blueprint's. */
  readonly issuer?: string;
  /** Fills in what the blueprint leaves open. */
  readonly cluster?: ClusterSettings;
}

/** Throws InputErrors, or a ValidationError for invalid `options`. */
export function compileBlueprint(layers: readonly Located<Declarations>[], options: CompileOptions = {}): CompiledBlueprint {
  const namespace = options.namespace ?? getLastValue(layers, 'namespace')?.value;
  const overrides = omitUndefined({ issuer: options.issuer });
  validateClusterSettings(overrides);
  const cluster = overrideClusterSettings(options.cluster ?? {}, { ...readClusterSettings(layers), ...overrides });
  const rotation = new Rotation(mergeByName(layers, 'rotation'), cluster, namespace);

  const identities = declareIdentities(mergeByName(layers, 'identities'), rotation, cluster);
  const attachments = identities.flatMap((identity) => {
    return concatLists(identity.owner.parts, 'attachTo').map(({ value, origin }) => ({ selector: value, origin, identity, containers: value.containers }));
  });

  return {
    files: layers.map(({ origin }) => origin.file),
    resources: concatLists(layers, 'resources').map(({ value, origin }) => ({ value: value === STDIN ? value : resolveRelativePath(origin.file, value), origin })),
    namespace,
    cluster,
    trustDocuments: hasTrustDocuments(layers),
    trustFormat: getLastValue(layers, 'trustFormat')?.value,
    identities,
    targets: [
      ...attachments,
      ...concatLists(layers, 'secure').map(({ value, origin }) => ({ selector: value, origin, secure: true, apiAccess: value.apiAccess })),
      ...concatLists(layers, 'replaceAutomount').map(({ value, origin }) => ({ selector: value, origin, replaceAutomount: true })),
    ],
    rotation,
    suppressions: concatLists(layers, 'suppressions').map(({ value }) => value),
  };
}

export function hasTrustDocuments(layers: readonly Located<Declarations>[]): boolean {
  return getLastValue(layers, 'trustDocuments')?.value ?? getLastValue(layers, 'trustFormat') !== undefined;
}

/** Throws InputErrors. */
export function readClusterSettings(layers: readonly Located<Declarations>[]): ClusterSettings {
  const [version, issuer] = [getLastValue(layers, 'kubernetesVersion'), getLastValue(layers, 'issuer')];
  const gates = concatLists(layers, 'featureGates');
  const validate = (located: Located<string> | undefined, settings: ClusterSettings): InputError[] => {
    return collectProblems(() => validateClusterSettings(settings)).map((problem) => located!.origin.createError(formatProblem(problem)));
  };
  assertNoInputErrors([
    ...validate(version, { kubernetesVersion: version?.value }),
    ...validate(issuer, { issuer: issuer?.value }),
    ...gates.flatMap((gate) => validate(gate, { featureGates: [gate.value] })),
  ]);
  return omitUndefined({
    platform: getLastValue(layers, 'platform')?.value,
    kubernetesVersion: version?.value,
    issuer: issuer?.value,
    featureGates: gates.length > 0 ? gates.map(({ value }) => value) : undefined,
  });
}
