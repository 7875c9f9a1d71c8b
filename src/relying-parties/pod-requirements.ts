// What the pods of a ServiceAccount need when an identity is attached to that ServiceAccount alone.
import { PodRequirement } from './definition';
import { RelyingPartyOptions } from './options';
import { quote, readObjectArray } from '../common/values';

/** Options that only an edit of the pod spec can apply. */
const POD_SPEC_OPTIONS = ['sources', 'tokenEnv', 'mountPath', 'volumeName', 'mode'] as const;

export function requireClusterFeature(description: string): PodRequirement {
  return { description };
}

export function requirePodLabel(key: string, value: string): PodRequirement {
  return { description: `the label ${key}: ${quote(value)}`, isMetBy: ({ metadata }) => metadata.labels?.[key] === value };
}

/** @param details continues the description */
export function requireProjectedToken(audience: string, details: string = ''): PodRequirement {
  return {
    description: `a projected ServiceAccount token with the audience ${quote(audience)}${details}`,
    isMetBy: ({ spec }) => readObjectArray(spec.volumes).flatMap(({ projected }) => readObjectArray(projected?.sources))
      .some(({ serviceAccountToken }) => serviceAccountToken?.audience === audience),
  };
}

/** @param otherKeys the relying party's own options that no annotation can carry */
export function listUnappliedOptions<Options extends RelyingPartyOptions>(
  options: Options, otherKeys: readonly (keyof Options & string)[],
): PodRequirement[] {
  const keys = [...POD_SPEC_OPTIONS, ...otherKeys].filter((key) => options[key] !== undefined);
  return keys.length > 0 ? [{ description: `their own settings for ${keys.join(', ')}, which a ServiceAccount cannot carry` }] : [];
}
