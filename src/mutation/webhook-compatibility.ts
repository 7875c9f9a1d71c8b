// Makes a pod with a cloud identity behave the same with and without that cloud's webhook.
import { MutableWorkload, setPodAnnotation } from './mutable-workload';
import { readObjectArray } from '../common/values';
import { PlatformName } from '../kubernetes/cluster';
import { Identity } from '../kubernetes/identity';
import { readSkippedContainers } from '../kubernetes/vendors';
import { listContainers } from '../kubernetes/workload';

/** The identity with its token path in the format that the relying party's webhook uses on `platform`. */
export function adaptToPlatform(identity: Identity, platform: PlatformName): Identity {
  const variable = platform === 'windows' && identity.relyingParty?.needsDrive && identity.relyingParty.tokenVariable;
  const path = variable && identity.env?.[variable];
  return path && path.startsWith('/') ? { ...identity, env: { ...identity.env, [variable]: `C:${path.replaceAll('/', '\\')}` } } : identity;
}

/** A webhook mounts its token in every container that the pod's annotation does not exclude. */
export function addSkipContainersAnnotation({ template, spec }: MutableWorkload, identities: readonly Identity[]): void {
  for (const { relyingParty, volumeName } of identities) {
    const skipList = relyingParty?.skipList;
    if (!skipList) continue;
    const skippedNames = readSkippedContainers(skipList, template.metadata?.annotations);
    const missingNames = listContainers(spec)
      .filter(({ fields }) => !skippedNames.has(fields.name) && !readObjectArray(fields.volumeMounts).some(({ name }) => name === volumeName))
      .map(({ fields }) => fields.name);
    if (missingNames.length > 0) setPodAnnotation(template, skipList.annotation, [...skippedNames, ...missingNames].join(skipList.separator));
  }
}
