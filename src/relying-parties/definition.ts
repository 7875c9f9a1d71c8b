import { OidcProvider, TrustDocument, TrustedRole } from './documents';
import { Identity } from '../kubernetes/identity';
import { ObjectLookup } from '../kubernetes/referenced-objects';
import { Workload } from '../kubernetes/workload';

/** A ServiceAccount that is bound to an identity. */
export interface ServiceAccountRef {
  /** Absent when the manifest leaves it to kubectl. */
  readonly namespace?: string;
  readonly name: string;
  /** The token issuer of the ServiceAccount's cluster, from its `ClusterSettings`. */
  readonly issuer?: string;
}

/** Something that a pod needs besides its ServiceAccount, when no pod spec is edited. */
export interface PodRequirement {
  /** Completes "its pods need". */
  readonly description: string;
  /** Whether a workload has it. Absent where the cluster provides it, so that no manifest can show it. */
  readonly isMetBy?: (workload: Workload) => boolean;
}

/** How an identity reaches the pods of a ServiceAccount that it is attached to. */
export interface ServiceAccountSetup {
  readonly annotations?: Readonly<Record<string, string>>;
  readonly podRequirements: readonly PodRequirement[];
}

/** What an identity's trust documents are for. */
export interface TrustDescription {
  readonly identityName: string;
  readonly role: TrustedRole;
  /** The providers that must accept the identity's audience. */
  readonly oidcProviders?: readonly OidcProvider[];
}

/** Both ends of one identity: what goes into the pod, and what the relying party must install. */
export interface IdentityDefinition {
  /** What goes into the pod. Absent where the node, not a token, identifies the pod; then no containers can be chosen. */
  readonly identity?: Identity;
  /** The annotations that the ServiceAccount of each workload must have. */
  readonly serviceAccountAnnotations?: Readonly<Record<string, string>>;
  /** Absent if the identity cannot be attached to a ServiceAccount alone. */
  readonly getServiceAccountSetup?: () => ServiceAccountSetup;
  /** Throws a ValidationError for a workload in which the identity would not work. */
  readonly validateWorkload?: (workload: Workload, lookup?: ObjectLookup) => void;
  /** The documents that make the relying party trust exactly these ServiceAccounts, in any order and with duplicates. */
  readonly createTrustDocuments?: (serviceAccounts: readonly ServiceAccountRef[]) => TrustDocument[];
  /** Present with `createTrustDocuments`, and valid for the ServiceAccounts that it accepts. */
  readonly describeTrust?: (serviceAccounts: readonly ServiceAccountRef[]) => TrustDescription;
}

/** A definition in which the pod mounts a volume. */
export interface VolumeIdentityDefinition extends IdentityDefinition {
  readonly identity: Identity;
}

/**
 * Defines one kind of identity. It throws a ValidationError whose field paths lead into `options`.
 *
 * @param name the construct's id, or the name in a blueprint
 * @param options the construct's props as plain data, with durations in seconds
 */
export type IdentityFactory<Options, Definition extends IdentityDefinition = IdentityDefinition> = (name: string, options: Options) => Definition;
