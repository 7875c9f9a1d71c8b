import { AdmissionCheckFactory } from './cel';
import { Repair } from './repair';
import { Problem } from '../common/errors';
import { JsonObject } from '../common/values';
import { IndexedObject, InputKind } from '../kubernetes/object-index';
import { PredictedPod } from '../prediction/pod';
import { ObjectRelations } from '../prediction/relations';
import { PredictedVolume } from '../prediction/volumes';

/** From the least serious to the most. */
export const SEVERITIES = ['info', 'warning', 'error'] as const;
export type SeverityName = typeof SEVERITIES[number];

export function isAtLeast(severity: SeverityName, threshold: SeverityName): boolean {
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(threshold);
}

export interface RuleProblem extends Problem {
  /** Where it differs from the rule's. */
  readonly severity?: SeverityName;
  /** What the problem depends on that is not in the input. It makes the finding `info`. */
  readonly uncertaintyReason?: string;
  /** Set only if it is the one right answer, whatever is outside the input. */
  readonly repair?: Repair;
}

export type ReportProblem = (problem: RuleProblem) => void;

/** The input that a pod comes from. */
export interface PodContext {
  /** The object that defines the pod. */
  readonly object: JsonObject;
  readonly inputKind: InputKind;
  /** The object's file or chart. */
  readonly group: string;
  /** Absent when one pod is checked without the rest of the input. */
  readonly relations?: ObjectRelations;
}

/** A query on the prediction, at the level of a volume, a pod, an object or the whole input. */
export interface Rule {
  readonly id: string;
  readonly severity: SeverityName;
  /** What it finds, in a line. */
  readonly summary: string;
  /** Whether `fix` repairs some or all of its findings. */
  readonly hasRepair?: boolean;
  /** Whether a pod has at most one finding, which is the same as its template's even at another field. */
  readonly isOncePerPod?: boolean;
  /** The rule's errors that one object decides, in CEL. It is called only when a policy is built. */
  readonly admission?: AdmissionCheckFactory;
  /** Called for each volume that the author wrote and whose files the kubelet writes. An identity that is checked alone has no `podSpec`. */
  volume?(volume: PredictedVolume, report: ReportProblem, podSpec?: JsonObject): void;
  pod?(pod: PredictedPod, report: ReportProblem, context: PodContext): void;
  /** Called for each workload, ServiceAccount and token Secret. */
  object?(indexedObject: IndexedObject<unknown>, report: ReportProblem): void;
  objects?<Ref>(relations: ObjectRelations<Ref>, report: (indexedObject: IndexedObject<Ref>, problem: RuleProblem) => void): void;
}
