import { isDeepStrictEqual } from 'node:util';
import { formatContainerNames, ResolvedAttachment } from './attachment';
import { getDefaultMode, GROUP_READABLE_MODE, WORLD_READABLE_MODE } from './fs-group';
import { MutableWorkload, setPodAnnotation } from './mutable-workload';
import { addSkipContainersAnnotation, adaptToPlatform } from './webhook-compatibility';
import { Container, EnvVar, Volume, VolumeMount } from '../../imports/k8s';
import { throwValidationError } from '../common/errors';
import { FieldPath, indexBy, quote } from '../common/values';
import { PlatformName } from '../kubernetes/cluster';
import { Identity, toVolume } from '../kubernetes/identity';
import { getDefaultLifetime } from '../kubernetes/token';

/** Adds each identity's volume, mounts, variables and annotations. It is idempotent. */
export function attachIdentities(workload: MutableWorkload, attachments: readonly ResolvedAttachment[], platform: PlatformName): void {
  if (attachments.length === 0) return;
  const identities = [...new Set(attachments.map(({ identity }) => identity))];
  addMounts(attachments, platform, workload.specPath);
  assertResourceContainersExist(workload, identities);
  for (const identity of identities) addPodAnnotations(workload, identity);
  addVolumes(workload, identities, getDefaultMode(workload, platform));
  addSkipContainersAnnotation(workload, identities);
  assertNoSubPaths(workload, new Set(identities.map(({ volumeName }) => volumeName)));
}

function addMounts(attachments: readonly ResolvedAttachment[], platform: PlatformName, specPath: FieldPath): void {
  const editors = new Map<Container, ContainerEditor>();
  for (const { identity, containers } of attachments) {
    for (const container of containers) {
      editors.getOrInsertComputed(container, () => new ContainerEditor(container, specPath)).addIdentity(adaptToPlatform(identity, platform));
    }
  }
}

function addVolumes({ spec, specPath }: MutableWorkload, identities: readonly Identity[], defaultMode: number): void {
  const volumes = spec.volumes = [...spec.volumes ?? []];
  const indexByName = new Map(volumes.map(({ name }, index) => [name, index]));
  const lifetime = getDefaultLifetime(spec);
  for (const identity of identities) {
    const volume = toVolume(identity, defaultMode, lifetime);
    const index = indexByName.getOrInsert(volume.name, volumes.length);
    const existing: Volume | undefined = volumes[index];
    if (isDeepStrictEqual(existing, volume)) continue;
    // An earlier edit chose the other default mode if the pod has since gained or lost its fsGroup.
    if (existing && ![GROUP_READABLE_MODE, WORLD_READABLE_MODE].some((mode) => isDeepStrictEqual(existing, toVolume(identity, mode, lifetime)))) {
      throwValidationError(`the pod already has another volume named ${quote(volume.name)}`, 'remove that volume, or give the identity another volumeName', [...specPath, 'volumes']);
    }
    volumes[index] = volume;
  }
}

/** Adds mounts and variables to one container, without mutating the lists that it shares with the original. */
class ContainerEditor {
  private readonly mountKeys: Set<string>;
  private readonly variablesByName: Map<string, EnvVar>;
  private readonly volumeMounts: VolumeMount[];
  private readonly env: EnvVar[];

  constructor(private readonly container: Container, private readonly specPath: FieldPath) {
    this.volumeMounts = [...container.volumeMounts ?? []];
    this.env = [...container.env ?? []];
    this.mountKeys = new Set(this.volumeMounts.map(({ name, mountPath }) => `${name}:${mountPath}`));
    this.variablesByName = indexBy(this.env, 'name');
  }

  addIdentity({ volumeName, mountPath, env }: Identity): void {
    for (const name in env) this.addVariable(name, env[name], volumeName);
    const key = `${volumeName}:${mountPath}`;
    if (this.mountKeys.has(key)) return;
    this.mountKeys.add(key);
    this.volumeMounts.push({ name: volumeName, mountPath, readOnly: true });
    this.container.volumeMounts = this.volumeMounts;
  }

  private addVariable(name: string, text: string, volumeName: string): void {
    // The kubelet would expand $(NAME) and unescape $$.
    const variable: EnvVar = { name, value: text.replace(/\$(?=[$(])/g, '$$$$') };
    const existing = this.variablesByName.get(name);
    if (!existing) {
      this.variablesByName.set(name, variable);
      this.env.push(variable);
      this.container.env = this.env;
    } else if (existing.value !== variable.value) {
      throwValidationError(
        `${quote(volumeName)} sets ${name} in container ${quote(this.container.name)}, where the container or another identity already gives it another value`,
        'remove the variable, or attach the identities to different containers',
        this.specPath,
      );
    }
  }
}

/** The API server accepts any `containerName` in a `resourceFieldRef`, and the pod then never starts. */
function assertResourceContainersExist({ containers, specPath }: MutableWorkload, identities: readonly Identity[]): void {
  const containerNames = new Set(containers.map(({ name }) => name));
  for (const { sources, volumeName } of identities) {
    for (const { resourceFieldRef } of sources.flatMap((source) => source.downwardAPI?.items ?? [])) {
      if (!resourceFieldRef || containerNames.has(resourceFieldRef.containerName!)) continue;
      throwValidationError(
        `${quote(volumeName)} exposes a resource of the container ${quote(resourceFieldRef.containerName)}, which the pod does not have`,
        `name one of ${formatContainerNames(containers)}`,
        specPath,
      );
    }
  }
}

function addPodAnnotations({ template, specPath }: MutableWorkload, { podAnnotations = {}, volumeName }: Identity): void {
  for (const [key, value] of Object.entries(podAnnotations)) {
    if ((template.metadata?.annotations?.[key] ?? value) !== value) {
      throwValidationError(`${quote(volumeName)} sets the pod annotation ${quote(key)}, which already has another value`, 'remove the annotation, or give the identity another volumeName', specPath);
    }
    setPodAnnotation(template, key, value);
  }
}

/** The kubelet may replace any file of an identity while the pod runs, and a subPath mount is never updated. */
function assertNoSubPaths({ containers, specPath }: MutableWorkload, volumeNames: ReadonlySet<string>): void {
  for (const container of containers) {
    for (const { name, subPath, subPathExpr } of container.volumeMounts ?? []) {
      if (!(subPath || subPathExpr) || !volumeNames.has(name)) continue;
      const field = subPath ? 'subPath' : 'subPathExpr';
      throwValidationError(
        `container ${quote(container.name)} mounts ${quote(name)} with ${field} ${quote(subPath || subPathExpr)}, so it never sees a renewed file`,
        `remove ${field} and mount the whole volume at a directory of its own`,
        specPath,
      );
    }
  }
}
