// Finds identities that an SDK would ignore, because it prefers one of the container's variables.
import { ResolvedAttachment } from './attachment';
import { Problem } from '../common/errors';
import { JsonObject, quote } from '../common/values';
import { findCredentialOverrides, GKE_METADATA_SERVER } from '../kubernetes/credential-precedence';
import { IGNORE_ANNOTATION, isReason } from '../kubernetes/ignore-annotation';
import { EMPTY_LOOKUP, ObjectLookup } from '../kubernetes/referenced-objects';
import { RelyingParty } from '../kubernetes/vendors';
import { ContainerEntry, listContainers, Workload } from '../kubernetes/workload';

const SUPPRESSION_ANNOTATION = `${IGNORE_ANNOTATION}identity-overridden`;

/** A problem for each override in a container that mounts the identity. */
export function findOverriddenIdentities(workload: Workload, attachments: readonly ResolvedAttachment[], lookup: ObjectLookup): Problem[] {
  const containersByRelyingParty = new Map<RelyingParty, Set<JsonObject>>();
  for (const { identity: { relyingParty }, containers } of attachments) {
    if (relyingParty) containers.forEach((container) => containersByRelyingParty.getOrInsert(relyingParty, new Set()).add(container));
  }
  return [...containersByRelyingParty].flatMap(([relyingParty, containers]) => {
    const entries = listContainers(workload.spec).filter(({ fields }) => containers.has(fields));
    return entries.flatMap((entry) => findOverrides(workload, entry, relyingParty, lookup));
  });
}

/** GKE's identity applies to the whole pod, so it is unused only if every app container overrides it. */
export function findOverriddenGkeIdentity(workload: Workload, lookup: ObjectLookup = EMPTY_LOOKUP): Problem[] {
  const entries = listContainers(workload.spec).filter(({ list }) => list === 'containers');
  const problemsByContainer = entries.map((entry) => findOverrides(workload, entry, GKE_METADATA_SERVER, lookup));
  return problemsByContainer.every((problems) => problems.length > 0) ? problemsByContainer.flat() : [];
}

/** Omits overrides that depend on an object outside the input. */
function findOverrides(workload: Workload, { list, index, fields }: ContainerEntry, relyingParty: RelyingParty, lookup: ObjectLookup): Problem[] {
  if (isReason(workload.metadata.annotations?.[SUPPRESSION_ANNOTATION])) return [];
  const overrides = findCredentialOverrides(relyingParty, fields, lookup).filter(({ uncertaintyReason }) => !uncertaintyReason);
  return overrides.map(({ variable, fieldPath }) => ({
    message: `container ${quote(fields.name)} also has ${variable}, which the SDKs prefer, so it would never use ${relyingParty.title}`,
    fix: `remove the variable; or, if the program selects its credentials explicitly, give that reason in the pod annotation ${SUPPRESSION_ANNOTATION}`,
    fieldPath: [...workload.fieldPath, 'spec', list, index, ...fieldPath],
  }));
}
