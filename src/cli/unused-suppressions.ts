import { IndexedFinding } from './findings';
import { SuppressionsFile } from './suppressions-file';
import { addIfAbsent } from '../common/sets';
import { suggestChoice } from '../common/suggest';
import { quote } from '../common/values';
import { IndexedObject } from '../kubernetes/object-index';
import { describeObject } from '../kubernetes/workload';
import { ObjectLocation } from '../manifests/index-reader';
import { RULES } from '../validation/rules';
import { listIgnoreAnnotations } from '../validation/suppression';

/** A suppression that matches no finding. */
export interface UnusedSuppression {
  readonly rule: string;
  readonly message: string;
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  /** The annotated object. Absent for an entry of the suppressions file. */
  readonly object?: string;
}

export function findUnusedEntries({ file, suppressions, locateEntry }: SuppressionsFile, findings: readonly IndexedFinding[]): UnusedSuppression[] {
  const matchable = findings.map(({ rule, indexedObject }) => ({ rule, object: indexedObject.header }));
  return suppressions.findUnmatchedEntries(matchable).map(({ index, rule }) => {
    return { rule, message: `the suppression of ${rule} matches no finding; delete it, or correct its kind, name, namespace and labels`, file, ...locateEntry(index) };
  });
}

export function findUnusedAnnotations(objects: readonly IndexedObject<ObjectLocation>[], findings: readonly IndexedFinding[]): UnusedSuppression[] {
  const annotations = objects.flatMap((indexedObject) => listIgnoreAnnotations(indexedObject).map((entry) => ({ ...entry, indexedObject })));
  if (annotations.length === 0) return [];

  // One annotation can reach several objects, through an owner's pods or a base's overlays. It is used if any of them needs it.
  const getKey = ({ ref, header }: IndexedObject<ObjectLocation>, rule: string): string => `${ref.file} ${describeObject(header)} ${rule}`;
  const usedKeys = new Set(findings.map(({ indexedObject, rule }) => getKey(indexedObject, rule)));
  const { used = [], unused = [] } = Object.groupBy(annotations, ({ indexedObject, rule }) => {
    return usedKeys.has(getKey(indexedObject, rule)) ? 'used' : 'unused';
  });
  if (unused.length === 0) return [];

  const ruleIds = RULES.map(({ id }) => id);
  const seenLocations = new Set<string>();
  return [...used, ...unused].flatMap(({ indexedObject: { ref, header }, rule, fieldPath }, index) => {
    const { file = ref.file, line, column } = ref.locate(fieldPath);
    const object = describeObject(header);
    const locationKey = `${file}:${header.metadata.uid ? object : `${line}:${column}`} ${rule} ${ref.context === undefined ? '' : object}`;
    if (!addIfAbsent(seenLocations, locationKey) || index < used.length) return [];
    const message = ruleIds.includes(rule)
      ? `the annotation that suppresses ${rule} matches no finding; delete it`
      : `the suppression annotation names the unknown rule ${quote(rule)}; ${suggestChoice(rule, ruleIds)}`;
    return [{ rule, message, file, line, column, object }];
  });
}
