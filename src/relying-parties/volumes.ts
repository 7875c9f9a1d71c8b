// The identities that have no relying party outside the cluster, and so no trust documents.
import { VolumeIdentityDefinition } from './definition';
import { ApiAccessOptions, createApiAccess, createProjectedVolume, VolumeOptions } from '../kubernetes/identity';

export function defineProjectedVolume(name: string, options: VolumeOptions): VolumeIdentityDefinition {
  return { identity: createProjectedVolume(name, options) };
}

export function defineApiAccess(name: string, options: ApiAccessOptions): VolumeIdentityDefinition {
  return { identity: createApiAccess(name, options) };
}
