import { Generation } from './state';
import { CaBundleTarget, RolloutTarget } from '../config';
import { Output } from '../outputs';

/** Annotations to write; `undefined` removes one. */
export type Annotations = Record<string, string | undefined>;

/** A Secret with its data decoded. One that does not exist has no annotations and no data. */
export interface SecretSnapshot {
  readonly annotations: Record<string, string>;
  readonly data: Record<string, string>;
  /** The credential that its labels name, as `NAMESPACE/NAME`. */
  readonly owner?: string;
  /** Whether its request annotation came from a manifest, so that every apply restores it. */
  readonly isRequestDeclared?: boolean;
}

export interface WorkloadSnapshot {
  /** The credential's Secrets that its pod template references. */
  readonly outputs: Output[];
  /** The checksum of the files at its last restart, from its pod template. */
  readonly checksum?: string;
  /** Whether all of its pods have the current template and are available. */
  readonly rolledOut: boolean;
}

export interface StatusSnapshot {
  readonly data: Record<string, string>;
  readonly request?: string;
}

/** The CA in the Secret that `importFrom` names. */
export type ImportSource =
  | { readonly type: 'valid'; readonly generation: Omit<Generation, 'createdAt'> }
  | { readonly type: 'invalid'; readonly cause: string }
  | { readonly type: 'missing' };

/** What a run has read. An object that could not be read or written has no entry. */
export interface Snapshot {
  /** The credential's namespace. */
  readonly namespace: string;
  state: SecretSnapshot;
  status?: StatusSnapshot;
  /** Whether the marker of release 0.1.0 exists. It is read only when the state is empty. */
  hasMarker: boolean;
  importSource?: ImportSource;
  /** Every output in the settings. These instances are the keys of `secrets`. */
  readonly outputs: Output[];
  readonly secrets: Map<Output, SecretSnapshot>;
  readonly workloads: Map<RolloutTarget, WorkloadSnapshot>;
  /** The decoded value of each `caBundle` field of a target. */
  readonly caBundles: Map<CaBundleTarget, string[]>;
  /** The targets that do not exist. */
  readonly missingTargets: Set<RolloutTarget | CaBundleTarget>;
  readonly namespaceUids: Map<string, string>;
  /** The other namespaces that do not exist or are terminating. */
  readonly missingNamespaces: Set<string>;
  /** The other namespaces in which RBAC denied a request. */
  readonly deniedNamespaces: Set<string>;
}
