import { RULES } from './rules/index';
import { throwValidationError } from '../common/errors';
import { FieldPath, JsonObject, isObject, readObject, quote } from '../common/values';
import { IGNORE_ANNOTATION, isReason } from '../kubernetes/ignore-annotation';
import { IndexedObject } from '../kubernetes/object-index';
import { isGlob, Selector, matchesSelector } from '../kubernetes/selector';
import { getObjectName } from '../kubernetes/workload';

/** Suppresses one rule for the selected objects, without an annotation on them. */
export interface SuppressionEntry extends Selector {
  readonly rule: string;
  readonly reason: string;
}

const SELECTOR_STRING_KEYS = ['kind', 'name', 'namespace'];

/** The suppression annotations of an object and of its pod templates. */
export function listIgnoreAnnotations({ header, workloads, rootPath }: IndexedObject<unknown>): { rule: string; fieldPath: FieldPath }[] {
  if (!header.metadata.annotations && workloads.every(({ metadata }) => !metadata.annotations)) return [];
  // A workload that an adapter assembled has no annotations at its field path.
  const templates = workloads.filter(({ sourcePaths }) => !sourcePaths);
  return [{ metadata: header.metadata, fieldPath: [] }, ...templates].flatMap(({ metadata, fieldPath }) => {
    return Object.keys(readObject(metadata.annotations))
      .filter((key) => key.startsWith(IGNORE_ANNOTATION))
      .map((key) => ({ rule: key.slice(IGNORE_ANNOTATION.length), fieldPath: [...rootPath, ...fieldPath, 'metadata', 'annotations', key] }));
  });
}

/** Validated suppression entries, indexed by rule and object name. */
export class Suppressions {
  private readonly byRuleAndName = new Map<string, SuppressionEntry[]>();
  public readonly entries: readonly SuppressionEntry[];

  /** @throws ValidationError with the field path of the invalid entry */
  constructor(entries: unknown = []) {
    if (!Array.isArray(entries)) throwValidationError('the suppressions are not a list', 'write a list of entries, each with a rule, a reason and the objects that it covers', []);
    this.entries = entries;
    entries.forEach((entry, index) => {
      validateEntry(entry, index);
      const key = `${entry.rule}/${entry.name === undefined || isGlob(entry.name) ? '' : entry.name}`;
      this.byRuleAndName.getOrInsert(key, []).push(entry);
    });
  }

  reasonFor(rule: string, object: JsonObject): string | undefined {
    return this.entries.length === 0 ? undefined : this.findMatchingEntries(rule, object).next().value?.reason;
  }

  /** The entries that match none of `findings`, with their indexes in the list. */
  findUnmatchedEntries(findings: readonly { rule: string; object: JsonObject }[]): { index: number; rule: string }[] {
    const matched = new Set(findings.values().flatMap(({ rule, object }) => this.findMatchingEntries(rule, object)));
    return this.entries.flatMap((entry, index) => matched.has(entry) ? [] : [{ index, rule: entry.rule }]);
  }

  /** Entries that name the object come first. */
  private* findMatchingEntries(rule: string, object: JsonObject): Generator<SuppressionEntry, undefined> {
    for (const name of [getObjectName(object), '']) {
      for (const entry of this.byRuleAndName.get(`${rule}/${name}`) ?? []) {
        if (matchesSelector(entry, object)) yield entry;
      }
    }
  }
}

function validateEntry(entry: unknown, index: number): asserts entry is SuppressionEntry {
  const throwEntryError = (path: FieldPath, cause: string, fix: string): never => throwValidationError(`suppression ${index + 1} ${cause}`, fix, [index, ...path]);
  const validateKeys = (selector: JsonObject, stringKeys: readonly string[], parentPath: FieldPath): void => {
    for (const [key, value] of Object.entries(selector)) {
      const path = [...parentPath, key];
      if (value === undefined) continue;
      if (key === 'labels') {
        if (!isObject(value) || Object.values(value).some((label) => typeof label !== 'string')) throwEntryError(path, 'has labels that are not a map of strings', 'quote each value');
      } else if (key === 'exclude') {
        if (!Array.isArray(value) || !value.every(isObject)) throwEntryError(path, 'has an exclude that is not a list of selectors', 'write it like [{name: web}]');
        (value as JsonObject[]).forEach((excluded, position) => validateKeys(excluded, SELECTOR_STRING_KEYS, [...path, position]));
      } else if (!stringKeys.includes(key)) {
        throwEntryError(path, `has the unknown key ${quote(key)}`, `use ${stringKeys.join(', ')}, labels or exclude`);
      } else if (typeof value !== 'string') {
        throwEntryError(path, `has a ${key} that is not a string`, 'quote it');
      }
    }
  };
  const fields = readObject(entry);
  validateKeys(fields, ['rule', 'reason', ...SELECTOR_STRING_KEYS], []);
  if (!RULES.some(({ id }) => id === fields.rule)) {
    throwEntryError(['rule'], fields.rule ? `names the unknown rule ${quote(fields.rule)}` : 'names no rule', `set rule to one of ${RULES.map(({ id }) => id).join(', ')}`);
  }
  if (!isReason(fields.reason)) throwEntryError(['reason'], 'gives no reason', 'say in reason why the finding is acceptable');
}
