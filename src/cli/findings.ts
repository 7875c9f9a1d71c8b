// Gives each finding its location.
import { formatStablePath } from '../common/stable-path';
import { quote } from '../common/values';
import { ObjectLocation } from '../manifests/index-reader';
import { ObjectFinding } from '../validation/engine';
import { SeverityName } from '../validation/rule';
import { RULES } from '../validation/rules';

export type IndexedFinding = ObjectFinding<ObjectLocation>;

/** A finding as reports print it. */
export interface LocatedFinding {
  readonly rule: string;
  readonly severity: SeverityName;
  readonly message: string;
  readonly fix: string;
  readonly file: string;
  /** Absent for an object of a cluster. */
  readonly line?: number;
  readonly column?: number;
  readonly context?: string;
  readonly object: string;
  readonly suppressed?: string;
  readonly original: IndexedFinding;
}

const ONCE_PER_POD_RULES = new Set(RULES.filter(({ isOncePerPod }) => isOncePerPod).map(({ id }) => id));

/** Sorts by file, in reading order, and then by position. */
export function locateFindings(findings: readonly IndexedFinding[]): LocatedFinding[] {
  const fileOrder = new Map<string, number>();
  const firstRefByKey = new Map<string, ObjectLocation>();
  const located: LocatedFinding[] = [];
  for (const original of findings) {
    const { rule, severity, message, fix, ref, fieldPath, object, suppressed, indexedObject: { header, group } } = original;
    const { file = ref.file, line, column } = ref.locate(fieldPath);
    // The pods and the template of one owner, and the overlays of one base, repeat a finding.
    if (header.metadata.uid || group !== file) {
      const isOwner = header.metadata.uid && header.kind !== 'Pod';
      const origin = isOwner ? quote(header.metadata.uid) : `${line}:${column}`;
      // Two revisions can have different errors in one field.
      const subject = ONCE_PER_POD_RULES.has(rule) ? '' : `${formatFieldKey(original)} ${isOwner ? message : ''}`;
      if (firstRefByKey.getOrInsert(`${file}:${origin} ${rule} ${severity} ${!suppressed} ${object} ${subject}`, ref) !== ref) continue;
    }
    fileOrder.getOrInsert(file, fileOrder.size);
    located.push({ rule, severity, message, fix, file, line, column, context: ref.context, object, suppressed, original });
  }
  return located.sort((a, b) => fileOrder.get(a.file)! - fileOrder.get(b.file)!
    || (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0));
}

/** Identifies the field across edits. It is relative to the pod template, so that it is the same for a live pod and for its owner's template. */
export function formatFieldKey({ indexedObject: { header, workloads, rootPath }, fieldPath: pathFromRef }: IndexedFinding): string {
  const fieldPath = pathFromRef.slice(rootPath.length);
  const workload = workloads.find((candidate) => !candidate.sourcePaths && candidate.fieldPath.every((key, depth) => key === fieldPath[depth]));
  return workload ? formatStablePath(workload, fieldPath.slice(workload.fieldPath.length)) : formatStablePath(header, fieldPath);
}
