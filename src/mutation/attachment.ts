// Resolves which containers, in which pod templates, get each identity.
import { MutableWorkload } from './mutable-workload';
import { Container } from '../../imports/k8s';
import { throwValidationError } from '../common/errors';
import { indexBy, quote } from '../common/values';
import { Identity } from '../kubernetes/identity';

export interface Attachment {
  readonly identity: Identity;
  /** Names of containers, init containers or native sidecars. Absent: the only app container of each pod template. */
  readonly containers?: readonly string[];
}

/** An identity and the containers of one pod template that mount it. */
export interface ResolvedAttachment {
  readonly identity: Identity;
  readonly containers: readonly Container[];
}

/**
 * The attachments of each of an object's `workloads`, by index. A container name selects every pod template that has
 * such a container, and must occur in at least one.
 */
export function resolveAttachments(workloads: readonly MutableWorkload[], attachments: readonly Attachment[]): ResolvedAttachment[][] {
  assertContainersExist(workloads, attachments);
  return workloads.map((workload) => {
    const containersByName = indexBy(workload.containers, 'name');
    const selectContainers = (names: readonly string[]): Container[] => names.flatMap((name) => containersByName.get(name) ?? []);
    // Names given once also disambiguate another attachment of the same identity that gives none.
    const namedIdentities = new Set(attachments.filter(({ containers }) => containers).map(({ identity }) => identity));
    return attachments.flatMap(({ identity, containers: names }) => {
      const containers = names ? selectContainers(names) : selectDefaultContainer(workload, identity, namedIdentities.has(identity));
      return containers.length > 0 ? { identity, containers } : [];
    });
  });
}

function selectDefaultContainer({ spec, containers, specPath }: MutableWorkload, { volumeName }: Identity, isNamedElsewhere: boolean): Container[] {
  const count = spec.containers?.length ?? 0;
  if (count === 1) return spec.containers;
  if (count === 0) throwValidationError(`the pod has no container to mount ${quote(volumeName)}`, 'add one', specPath);
  return isNamedElsewhere ? [] : throwValidationError(
    `the pod has ${count} containers, so it is ambiguous which may mount ${quote(volumeName)}`,
    `name them in containers or with forContainers(), out of ${formatContainerNames(containers)}`,
    [...specPath, 'containers'],
  );
}

function assertContainersExist(workloads: readonly MutableWorkload[], attachments: readonly Attachment[]): void {
  const { specPath } = workloads[0];
  const allContainers = workloads.flatMap(({ containers }) => containers);
  const knownNames = new Set(allContainers.map(({ name }) => name));
  for (const { identity: { volumeName }, containers: names } of attachments) {
    if (names?.length === 0) {
      throwValidationError(`the list of containers for ${quote(volumeName)} is empty`, `name at least one of ${formatContainerNames(allContainers)}`, specPath);
    }
    for (const name of names ?? []) {
      if (knownNames.has(name)) continue;
      throwValidationError(`the pod has no container named ${quote(name)} to mount ${quote(volumeName)}`, `name one of ${formatContainerNames(allContainers)}`, [...specPath, 'containers']);
    }
  }
}

export function formatContainerNames(containers: readonly Container[]): string {
  return [...new Set(containers.map(({ name }) => quote(name)))].join(', ');
}
