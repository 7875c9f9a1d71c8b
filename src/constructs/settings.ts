import { IConstruct } from 'constructs';
import { throwValidationError } from '../common/errors';
import { omitUndefined } from '../common/values';
import { ClusterSettings, overrideClusterSettings, validateClusterSettings } from '../kubernetes/cluster';

// Registered symbols, so that two copies of the package see each other's settings.
const PROFILE = Symbol.for('cdk8s-workload-identity.cluster');
const BLUEPRINT_SETTINGS = Symbol.for('cdk8s-workload-identity.blueprintCluster');

type Scope = IConstruct & { [PROFILE]?: ClusterSettings; [BLUEPRINT_SETTINGS]?: ClusterSettings };

const UNDECLARED: ClusterSettings = {};

/** @throws ValidationError */
export function setClusterProfile(scope: Scope, settings: ClusterSettings): void {
  if (scope[PROFILE]) throwValidationError('the cluster profile is already set here', 'set it once, or set another on a chart inside');
  validateClusterSettings(settings);
  scope[PROFILE] = omitUndefined(settings);
}

export function addBlueprintSettings(scope: Scope, settings: ClusterSettings): void {
  scope[BLUEPRINT_SETTINGS] = overrideClusterSettings(scope[BLUEPRINT_SETTINGS] ?? UNDECLARED, settings);
}

/** The nearest scope's value wins, and in one scope a blueprint's wins over the profile's. */
export function getClusterSettings(construct: Scope): ClusterSettings {
  const outer = construct.node.scope ? getClusterSettings(construct.node.scope) : UNDECLARED;
  const profile = construct[PROFILE] ? { ...outer, ...construct[PROFILE] } : outer;
  return construct[BLUEPRINT_SETTINGS] ? overrideClusterSettings(profile, construct[BLUEPRINT_SETTINGS]) : profile;
}
