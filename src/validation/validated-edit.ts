import { checkPod, Finding } from './engine';
import { validateGatedSources } from './identity';
import { RULES } from './rules/index';
import { unknownField } from './rules/unknown-field';
import { Problem } from '../common/errors';
import { JsonObject } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';
import { ObjectLookup } from '../kubernetes/referenced-objects';
import { findWorkloads } from '../kubernetes/workload';
import { Edit } from '../mutation/edit';
import { predictPod } from '../prediction/predict';

// An edit cannot cause an unknown field outside a projection: it writes only known ones, and cdk8s-plus drops the others from a Secure workload.
const EDIT_RULES = RULES.filter(({ severity }) => severity === 'error').map((rule) => rule === unknownField ? { ...rule, pod: undefined } : rule);

/**
 * The error-level findings that `edited` has and `original` does not. In a new Secure workload, every error-level finding counts.
 *
 * @param edit with identities that have passed validateIdentity()
 */
export function findIntroducedErrors(
  original: JsonObject, edited: JsonObject, edit: Edit, cluster: ClusterSettings, lookup: ObjectLookup,
): Problem[] {
  const unsupportedSources = edit.attachments.flatMap(({ identity }) => validateGatedSources(identity, cluster));
  // Their field paths are relative to the identity's options, not to the object.
  if (unsupportedSources.length > 0) return unsupportedSources.map(({ message, fix }) => ({ message, fix }));
  const errors = findErrors(edited, cluster, lookup);
  const existingKeys = new Set(errors.length === 0 || edit.secure === 'new' ? [] : findErrors(original, cluster, lookup).map(getFindingKey));
  return errors.filter((error) => !existingKeys.has(getFindingKey(error))).map((error) => ({ ...error, fix: `${error.fix} [${error.rule}]` }));
}

function findErrors(object: JsonObject, cluster: ClusterSettings, lookup: ObjectLookup): Finding[] {
  return findWorkloads(object)
    .flatMap((workload) => checkPod(predictPod(workload, cluster, lookup), object, EDIT_RULES))
    .filter(({ severity, suppressed }) => severity === 'error' && !suppressed);
}

function getFindingKey({ rule, fieldPath }: Finding): string {
  return `${rule} ${fieldPath.join('/')}`;
}
