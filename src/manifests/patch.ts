// The patch writer: compares the value of a span with the intended one, and edits only the nodes that differ.
import { AliasEvent, EVENT_ALIAS, EVENT_MAPPING, EVENT_SEQUENCE, ScalarEvent } from 'js-yaml';
import { MergeAlias } from './format';
import { getOwn, isEqualValue, isMapping, listOrderedKeys, Mapping, MappingBuilder } from './mapping';
import { Outline, OutlineEntry, ROOT } from './outline';
import { Splice } from './splice';
import { Splicer } from './splicer';

export interface Patch {
  /** With offsets in the file, in the order of its text. */
  readonly splices: readonly Splice[];
  /** Whether the span has no anchor and the patch only adds lines to block collections, which cannot affect other values. */
  readonly onlyAddsLines: boolean;
}

interface MappingEntry extends OutlineEntry {
  /** Undefined for a merge. */
  readonly key?: string;
}

/** The value of an anchor whose node the patch removes. */
const REMOVED = Symbol('removed');

/**
 * @param original the value of the span
 * @param intended a value of the same type. A key whose value is undefined is absent. Parts that it shares with `original` are not compared.
 */
export function createPatch(outline: Outline, original: unknown, intended: unknown): Patch {
  const splicer = new Splicer(outline);
  new Differ(outline, splicer).patchNode(ROOT, original, intended);
  return { splices: splicer.listSplices(), onlyAddsLines: splicer.onlyAddsLines && !outline.hasAnchors };
}

/** Visits the nodes in the order of the text, so that each alias is visited after its anchor. */
class Differ {
  /** The new value of each anchored node that has changed. From the first on, unchanged nodes are searched for aliases. */
  private readonly changedAnchors = new Map<number, unknown>();

  constructor(private readonly outline: Outline, private readonly splicer: Splicer) {}

  public patchNode(node: number, original: unknown, intended: unknown, key?: string): void {
    if (original === intended && this.changedAnchors.size === 0) return;
    const event = this.outline.parsed.events[node];
    if (event.type === EVENT_ALIAS) {
      this.patchAlias(node, event, original, intended);
      return;
    }
    if ((event as ScalarEvent).anchorStart !== -1 && !isEqualValue(original, intended)) this.changedAnchors.set(node, intended);

    const isCollection = event.type === EVENT_MAPPING || event.type === EVENT_SEQUENCE;
    if (event.type === EVENT_MAPPING && isMapping(intended)) {
      if (this.patchMapping(node, original as Mapping, intended)) return;
    } else if (event.type === EVENT_SEQUENCE && Array.isArray(intended)) {
      if (this.patchList(node, original as unknown[], intended)) return;
    } else if (!isCollection && Object.is(original, intended)) {
      return;
    }
    this.removeAnchors(node + 1, this.outline.nextNodes[node]);
    this.splicer.replaceNode(node, intended, key);
  }

  /** An alias stays if its anchor has the intended value. Otherwise it becomes a merge with overrides, or a copy. */
  private patchAlias(node: number, { anchorStart, anchorEnd }: AliasEvent, original: unknown, intended: unknown): void {
    const anchored = this.getAnchorValue(node, original);
    if (isEqualValue(anchored, intended)) return;
    const canMerge = isMapping(anchored) && isMapping(intended) && !Object.hasOwn(intended, '<<') && hasAllKeys(intended, anchored);
    const inheritedKeys = new Set(canMerge ? Object.keys(anchored).filter((key) => isEqualValue(anchored[key], intended[key])) : []);
    if (!canMerge || inheritedKeys.size === 0) {
      this.splicer.replaceNode(node, intended);
      return;
    }
    const builder = new MappingBuilder();
    builder.set('<<', new MergeAlias(this.outline.parsed.text.slice(anchorStart, anchorEnd)));
    for (const key of listOrderedKeys(intended)) if (!inheritedKeys.has(key)) builder.set(key, intended[key]);
    this.splicer.replaceNode(node, builder.mapping);
  }

  private getAnchorValue(alias: number, original: unknown): unknown {
    const target = this.outline.resolveAlias(alias);
    return this.changedAnchors.has(target) ? this.changedAnchors.get(target) : original;
  }

  /** Returns false, with nothing changed, if the mapping must be replaced as a whole. */
  private patchMapping(node: number, original: Mapping, intended: Mapping): boolean {
    const { outline } = this;
    const children = outline.listChildren(node);
    const entries: MappingEntry[] = [];
    for (let i = 0; i < children.length; i += 2) entries.push({ label: children[i], value: children[i + 1], key: outline.getKey(children[i]) });
    if (this.patchGrownMapping(node, entries, original, intended)) return true;

    const lastEntries = new Map(entries.map((entry) => [entry.key, entry]));
    const hasMerge = lastEntries.has(undefined);
    const isWritten = (key: string): boolean => hasMerge ? outline.getEntries(node).has(key) : lastEntries.has(key);
    // The items of a typed List have a kind and an apiVersion that are not written.
    const listAddedKeys = (isPresent: (key: string) => boolean): string[] => listOrderedKeys(intended).filter((key) => {
      return getOwn(intended, key) !== undefined && !isPresent(key) && (isWritten(key) || getOwn(original, key) !== intended[key]);
    });

    const removed = new Set(entries.filter(({ key }) => key !== undefined && getOwn(intended, key) === undefined));
    const keepsOwnEntry = entries.some((entry) => entry.key !== undefined && !removed.has(entry));
    const hasSameKeys = removed.size === 0 && !hasMerge && listAddedKeys((key) => lastEntries.has(key)).length === 0;
    if (!hasSameKeys && !this.splicer.isEditable(node)) return false;
    if (entries.length > 0 && !keepsOwnEntry && (!hasMerge || !this.findInheritedKeys(entries, intended))) return false;

    // An earlier entry may define or change an anchor that a merge uses, so each merge is judged when it is reached.
    const inheritedKeys = new Set<string>();
    const ownKeys = new Set<string>();
    for (const entry of entries) {
      const { key, value } = entry;
      if (key === undefined) {
        const merged = this.findInheritedKeys([entry], intended, ownKeys);
        if (!merged) removed.add(entry);
        merged?.forEach((isIntended, mergedKey) => isIntended ? inheritedKeys.add(mergedKey) : inheritedKeys.delete(mergedKey));
        if (merged) this.preserveMergeSources(value);
      } else if (!removed.has(entry)) {
        ownKeys.add(key);
        const written = hasMerge || lastEntries.get(key) !== entry ? outline.getValue(value) : original[key];
        const isShadowed = lastEntries.get(key) !== entry;
        this.patchNode(value, written, isShadowed ? written : intended[key], key);
      }
      if (removed.has(entry)) this.removeAnchors(entry.label, outline.nextNodes[value]);
    }

    const addedKeys = hasSameKeys ? [] : listAddedKeys((key) => ownKeys.has(key) || inheritedKeys.has(key));
    const lastKept = entries.findLast((entry) => !removed.has(entry));
    this.appendKeys(node, lastKept, intended, addedKeys, lastKept !== entries.at(-1));
    if (removed.size > 0) this.splicer.removeEntries(node, entries, removed);
    return true;
  }

  /** The usual case: each key of `original` is written once and stays. Returns false, with nothing changed, for any other. */
  private patchGrownMapping(node: number, entries: readonly MappingEntry[], original: Mapping, intended: Mapping): boolean {
    const originalKeys = Object.keys(original);
    const keepsEveryKey = entries.length === originalKeys.length
      && entries.every(({ key }, index) => key === originalKeys[index] && getOwn(intended, originalKeys[index]) !== undefined);
    if (!keepsEveryKey || !this.splicer.isEditable(node)) return false;
    entries.forEach(({ value }, index) => this.patchNode(value, original[originalKeys[index]], intended[originalKeys[index]], originalKeys[index]));
    const addedKeys = listOrderedKeys(intended).filter((key) => !Object.hasOwn(original, key) && intended[key] !== undefined);
    this.appendKeys(node, entries.at(-1), intended, addedKeys);
    return true;
  }

  private appendKeys(node: number, previous: OutlineEntry | undefined, intended: Mapping, keys: readonly string[], isRestRemoved?: boolean): void {
    if (keys.length === 0) return;
    const builder = new MappingBuilder();
    for (const key of keys) builder.set(key, intended[key]);
    this.splicer.insertEntries(node, previous, builder.mapping, isRestRemoved);
  }

  /**
   * For each key that the merges among `entries` supply after the patch, whether it has the intended value. It is
   * undefined if they must go: they supply a key that is not intended, or replace one of `earlierKeys` with another value.
   */
  private findInheritedKeys(
    entries: readonly MappingEntry[], intended: Mapping, earlierKeys?: ReadonlySet<string>,
  ): Map<string, boolean> | undefined {
    const inherited = new Map<string, boolean>();
    for (const { value } of entries.filter(({ key }) => key === undefined)) {
      // The anchor may be that of a list of mappings.
      const target = this.outline.resolveAlias(value);
      if (this.changedAnchors.has(target) && this.outline.parsed.events[target].type === EVENT_SEQUENCE) return undefined;
      for (const source of this.outline.listMergeSources(value)) {
        const mapping = this.getAnchorValue(source, this.outline.getValue(source));
        if (!isMapping(mapping) || !hasAllKeys(intended, mapping)) return undefined;
        for (const key of Object.keys(mapping)) if (mapping[key] !== undefined) inherited.set(key, isEqualValue(mapping[key], intended[key]));
      }
    }
    return inherited.entries().some(([key, isIntended]) => !isIntended && earlierKeys?.has(key)) ? undefined : inherited;
  }

  /** A mapping that is written in a merge keeps its value, though it may hold an alias of an anchor that has changed. */
  private preserveMergeSources(mergeValue: number): void {
    const { outline } = this;
    if (this.changedAnchors.size === 0 || outline.resolveAlias(mergeValue) !== mergeValue) return;
    for (const source of outline.listMergeSources(mergeValue).reverse().filter((node) => outline.resolveAlias(node) === node)) {
      const value = outline.getValue(source);
      this.patchNode(source, value, value);
    }
  }

  /** Returns false, with nothing changed, if the list must be replaced as a whole. */
  private patchList(node: number, original: readonly unknown[], intended: readonly unknown[]): boolean {
    if (intended.length === 0 && original.length > 0) return false;
    const entries = this.outline.listChildren(node).map((item) => ({ label: item, value: item }));
    const removed = new Set<OutlineEntry>();
    let next = 0;
    const insertUntil = (end: number, previous: OutlineEntry | undefined): void => {
      if (end > next) this.splicer.insertEntries(node, previous, intended.slice(next, end));
      next = end;
    };
    entries.forEach((entry, index) => {
      // Only as many items are inserted or removed as the lengths require. The others are patched in pairs.
      const surplus = intended.length - next - (original.length - index);
      if (surplus > 0) insertUntil(next + findSameItem(original[index], intended, next, surplus), entries[index - 1]);
      if (surplus < 0 && (next === intended.length || findSameItem(intended[next], original, index, -surplus) > 0)) {
        removed.add(entry);
        this.removeAnchors(entry.value, this.outline.nextNodes[entry.value]);
      } else {
        this.patchNode(entry.value, original[index], intended[next++]);
      }
    });
    insertUntil(intended.length, entries.at(-1));
    if (removed.size > 0) this.splicer.removeEntries(node, entries, removed);
    return true;
  }

  private removeAnchors(startNode: number, endNode: number): void {
    for (let node = startNode; this.outline.hasAnchors && node < endNode; node++) {
      const event = this.outline.parsed.events[node];
      if (event.type !== EVENT_ALIAS && 'anchorStart' in event && event.anchorStart !== -1) this.changedAnchors.set(node, REMOVED);
    }
  }
}

/** The most items that are searched for a match, which keeps a long list linear. */
const MAX_LOOKAHEAD = 100;

/** How far after `start` the items have one that equals `item` or has its name, or 0 if they have none within `maxDistance`. */
function findSameItem(item: unknown, items: readonly unknown[], start: number, maxDistance: number): number {
  const name = isMapping(item) ? item.name : undefined;
  const candidates = items.slice(start, start + Math.min(maxDistance, MAX_LOOKAHEAD) + 1);
  const index = candidates.findIndex((other) => isEqualValue(item, other));
  return Math.max(0, index === -1 && name !== undefined ? candidates.findIndex((other) => isMapping(other) && other.name === name) : index);
}

function hasAllKeys(mapping: Mapping, other: Mapping): boolean {
  return Object.keys(other).every((key) => other[key] === undefined || getOwn(mapping, key) !== undefined);
}
