// What a synthesis works on. Manifest files and cdk8s charts both load their objects into these types.
import { JsonObject, readObject, readString } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';
import { Edit } from '../mutation/edit';
import { IdentityDefinition } from '../relying-parties/definition';

/** A Secret of a rotating credential that an identity projects. */
export interface ProjectedCredential {
  /** The construct or blueprint entry that declares the credential. */
  readonly owner: object;
  /** The credential's name. */
  readonly name: string;
  readonly secretName: string;
  /** The Secret's namespace. Absent when it is left to the deployment tool. */
  readonly namespace?: string;
  /** Further namespaces for which the blueprint declares a certificate of this name. */
  readonly otherNamespaces?: readonly string[];
  /** Whether the Secret holds only public data, which the rotator delivers to every namespace that projects it. */
  readonly isPublic?: boolean;
}

export interface PlannedIdentity {
  /** The construct or blueprint entry that declares it. Attachments with one owner share their trust documents. */
  readonly owner: object;
  /** Names it in messages. */
  readonly description: string;
  readonly definition: IdentityDefinition;
  readonly credentials: readonly ProjectedCredential[];
}

export interface PlannedAttachment {
  readonly identity: PlannedIdentity;
  /** Absent: the pod's only app container. */
  readonly containers?: readonly string[];
}

/** Everything that is to be done to one object. */
export interface Plan extends Omit<Edit, 'attachments'> {
  readonly attachments: readonly PlannedAttachment[];
}

/** One Kubernetes object in a synthesis. The items of a List are separate objects. */
export interface LoadedObject {
  /** The object as it was loaded. It is never modified. */
  readonly original: JsonObject;
  /** The object with the edits so far. */
  manifest: JsonObject;
  /** Names it in messages. */
  readonly description: string;
  /** Its file or chart. Where several define one object, a workload refers to the one in its own. */
  readonly group: string;
  readonly cluster: ClusterSettings;
  /** The namespace to which it will be applied if it names none. */
  readonly defaultNamespace?: string;
  /** Its construct, in an app. */
  readonly source?: object;
}

/** The object's manifest as it will be once it is applied. */
export function getAppliedManifest({ manifest, defaultNamespace }: LoadedObject): JsonObject {
  return applyDefaultNamespace(manifest, defaultNamespace);
}

export function applyDefaultNamespace(object: JsonObject, namespace: string | undefined): JsonObject {
  if (namespace === undefined || readString(object.metadata?.namespace)) return object;
  return { ...object, metadata: { ...readObject(object.metadata), namespace } };
}

export function toEdit(plan: Plan): Edit {
  const attachments = plan.attachments.flatMap(({ identity: { definition: { identity } }, containers }) => identity ? { identity, containers } : []);
  return { ...plan, attachments };
}
