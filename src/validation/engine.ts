import { Repair } from './repair';
import { PodContext, Rule, RuleProblem, SeverityName } from './rule';
import { RULES } from './rules/index';
import { Suppressions } from './suppression';
import { Problem } from '../common/errors';
import { FieldPath, JsonObject } from '../common/values';
import { IGNORE_ANNOTATION, isReason } from '../kubernetes/ignore-annotation';
import { ObjectIndex, IndexedObject } from '../kubernetes/object-index';
import { resolveSourcePath } from '../kubernetes/pod-formats/pod-builder';
import { describeObject } from '../kubernetes/workload';
import { PredictedPod } from '../prediction/pod';
import { predictIndexedObject } from '../prediction/predict';
import { ObjectRelations } from '../prediction/relations';

export interface Finding extends Problem {
  readonly rule: string;
  readonly severity: SeverityName;
  readonly fieldPath: FieldPath;
  /** The reason for which the user has accepted it. */
  readonly suppressed?: string;
  readonly repair?: Repair;
}

export interface ObjectFinding<Ref> extends Finding {
  readonly ref: Ref;
  readonly indexedObject: IndexedObject<Ref>;
  /** Such as `Deployment/shop/checkout`. */
  readonly object: string;
}

const OBJECT_RULES = RULES.filter((rule) => rule.object);
const NO_SUPPRESSIONS = new Suppressions();

/** @param annotated the object and, for a workload, its pod template, from which live pods inherit their annotations */
function toFinding(
  rule: Rule, problem: RuleProblem, annotated: readonly JsonObject[], suppressions: Suppressions, fieldPath: FieldPath = problem.fieldPath ?? [],
): Finding {
  const key = IGNORE_ANNOTATION + rule.id;
  const reasons = annotated.map(({ metadata }) => metadata?.annotations?.[key]).filter((reason) => reason !== undefined);
  const suppressed = reasons.find(isReason) ?? suppressions.reasonFor(rule.id, annotated[0]);
  return {
    rule: rule.id,
    severity: problem.uncertaintyReason ? 'info' : problem.severity ?? rule.severity,
    message: problem.uncertaintyReason ? `${problem.message} (not certain: ${problem.uncertaintyReason})` : problem.message,
    fix: reasons.length > 0 && !suppressed ? `${problem.fix}; the annotation ${key} has no effect until its value gives a reason` : problem.fix,
    fieldPath,
    suppressed,
    repair: problem.repair,
  };
}

/**
 * @param object the pod's object
 * @param context without its `relations`, the rules report only what the pod and the objects that it names prove
 */
export function checkPod(
  pod: PredictedPod, object: JsonObject, rules: readonly Rule[], suppressions: Suppressions = NO_SUPPRESSIONS,
  context: PodContext = { object, inputKind: 'manifest', group: '' },
): Finding[] {
  const findings: Finding[] = [];
  const volumes = pod.volumes.filter(({ isKubeletManaged, addedBy }) => isKubeletManaged && !addedBy);
  let currentRule: Rule;
  const report = (problem: RuleProblem): void => {
    const fieldPath = resolveSourcePath(pod.workload, problem.fieldPath ?? []);
    findings.push(toFinding(currentRule, problem, [object, pod.workload], suppressions, fieldPath));
  };
  for (currentRule of rules) {
    currentRule.pod?.(pod, report, context);
    if (currentRule.volume) for (const volume of volumes) currentRule.volume(volume, report, pod.workload.spec);
  }
  return findings;
}

/** Every finding, suppressed ones included, in the order of the objects. */
export function checkObjects<Ref>(objectIndex: ObjectIndex<Ref>, suppressions: Suppressions = NO_SUPPRESSIONS): ObjectFinding<Ref>[] {
  const relations = new ObjectRelations(objectIndex);
  const objectFindings = new Map<IndexedObject<Ref>, Finding[]>();
  for (const rule of RULES) {
    rule.objects?.(relations, (indexedObject, problem) => {
      objectFindings.getOrInsert(indexedObject, []).push(toFinding(rule, problem, [indexedObject.header], suppressions));
    });
  }
  return objectIndex.indexedObjects.flatMap((indexedObject) => {
    const ownFindings = checkObject(indexedObject, relations, suppressions);
    return (objectFindings.get(indexedObject)?.concat(ownFindings) ?? ownFindings).map((finding) => toObjectFinding(finding, indexedObject));
  });
}

function toObjectFinding<Ref>(finding: Finding, indexedObject: IndexedObject<Ref>): ObjectFinding<Ref> {
  const { rule, severity, message, fix, fieldPath, suppressed, repair } = finding;
  const { header, ref, rootPath } = indexedObject;
  const object = describeObject(header);
  return { rule, severity, message, fix, fieldPath: [...rootPath, ...fieldPath], suppressed, repair, ref, indexedObject, object };
}

/** The findings of the rules for one object and for its pods. */
function checkObject<Ref>(indexedObject: IndexedObject<Ref>, relations: ObjectRelations<Ref>, suppressions: Suppressions): Finding[] {
  const { header, inputKind, group, workloads } = indexedObject;
  const findings: Finding[] = [];
  for (const rule of OBJECT_RULES) rule.object!(indexedObject, (problem) => void findings.push(toFinding(rule, problem, [header], suppressions)));
  if (workloads.length === 0) return findings;
  const context = { object: header, inputKind, group, relations };
  const pods = predictIndexedObject(relations.objectIndex, indexedObject);
  const podFindings = pods.map((pod) => checkPod(pod, header, RULES, suppressions, context));
  return findings.concat(pods.length > 1 ? removeDuplicates(podFindings.flat()) : podFindings[0]);
}

/** The pods of one object can share a field, as the templates of a Workflow share its volumes. */
function removeDuplicates(findings: readonly Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [JSON.stringify([finding.rule, finding.fieldPath, finding.message]), finding])).values()];
}
