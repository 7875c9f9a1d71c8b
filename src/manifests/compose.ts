// Builds values from the parser's events as kubectl does, which differs from js-yaml in scalars, merges and repeated keys.
import {
  Event, EVENT_ALIAS, EVENT_MAPPING, EVENT_POP, EVENT_SCALAR, EVENT_SEQUENCE, getScalarValue, MappingEvent, SCALAR_STYLE_PLAIN, ScalarEvent,
  SequenceEvent,
} from 'js-yaml';
import { EntryOffsets } from './entry-offsets';
import { ParsedSpan, getEventOffset, TOO_DEEP } from './events';
import { LIMITS, formatMebibytes } from './limits';
import { isMapping, listOrderedKeys, Mapping, MappingBuilder } from './mapping';
import { resolveCachedPlain } from './scalar-cache';
import { toJsonKey, resolvePlain, Scalar } from './scalars';
import { Source } from './source';
import { UNRENDERED } from './template';

/** What each node of an expanded alias counts for, besides its text. */
const NODE_CHARACTERS = 8;
const RESOLVED_TAGS = ['!!int', '!!float', '!!bool', '!!null'];

export interface ComposeOptions {
  /** Reject a duplicate mapping key. kubectl keeps the last. */
  readonly uniqueKeys?: boolean;
  /** Keep the parser's events of each workload, for a caller that is likely to patch it. */
  readonly keepsEvents?: boolean;
}

/** Composes the spans of one file. Each alias becomes a copy, so that an edit changes one field only. */
export class Composer {
  /** Those of the latest span. */
  public offsets!: EntryOffsets;
  /** A caller may edit a value before a later item of the List refers to it, so an anchor holds a copy of its own. */
  private readonly anchors = new Map<string, unknown>();
  private aliasBudget: number;
  private parsed!: ParsedSpan;
  private next = 0;

  constructor(source: Source, public readonly options: ComposeOptions = {}) {
    this.aliasBudget = LIMITS.aliasCharacters + LIMITS.aliasFactor * source.text.length;
  }

  public startDocument(): void {
    if (this.anchors.size > 0) this.anchors.clear();
  }

  /** The value of a span, or null if it has none. Like kubectl, it stops at a `...` line. Throws an InputError. */
  public compose(parsed: ParsedSpan): unknown {
    this.parsed = parsed;
    this.next = 1;
    this.offsets = new EntryOffsets(parsed.text.length);
    if (parsed.isRewritten) this.offsets.invalidate();
    return parsed.events.length === 0 ? null : this.composeItem(0);
  }

  /** The root, or an item of a list. */
  private composeItem(depth: number): unknown {
    const entry = this.offsets.startEntry(getEventOffset(this.parsed.events[this.next]));
    const value = this.composeNode(depth);
    this.offsets.endEntry(entry);
    return value;
  }

  private composeNode(depth: number): unknown {
    const event = this.parsed.events[this.next++];
    let value: unknown;
    switch (event.type) {
      case EVENT_SCALAR:
        value = resolveScalar(this.parsed.text, event);
        break;
      case EVENT_MAPPING:
        value = this.composeMapping(event, depth);
        break;
      case EVENT_SEQUENCE:
        value = this.composeSequence(depth);
        break;
      case EVENT_ALIAS: {
        const name = this.parsed.text.slice(event.anchorStart, event.anchorEnd);
        if (!this.anchors.has(name)) {
          throw this.parsed.error('has an alias with no finished anchor before it in the document; define the anchor first, or quote the value', getEventOffset(event));
        }
        this.offsets.invalidate();
        return this.copyValue(this.anchors.get(name), depth, getEventOffset(event));
      }
      default:
        return null;
    }
    if (event.anchorStart !== -1) this.defineAnchor(event, value);
    return value;
  }

  private defineAnchor(event: ScalarEvent | MappingEvent | SequenceEvent, value: unknown): void {
    this.anchors.set(this.parsed.text.slice(event.anchorStart, event.anchorEnd), this.copyValue(value, 0, event.anchorStart - 1));
  }

  private composeSequence(depth: number): unknown[] {
    const items: unknown[] = [];
    while (this.parsed.events[this.next].type !== EVENT_POP) items.push(this.composeItem(depth + 1));
    this.next++;
    // The index keeps the lists of every workload, and the copy has no spare capacity.
    return items.slice();
  }

  private composeMapping({ start }: MappingEvent, depth: number): Mapping {
    const { events, text } = this.parsed;
    const builder = new MappingBuilder();
    const seenKeys = this.options.uniqueKeys ? new Set<string>() : undefined;
    for (let event = events[this.next]; event.type !== EVENT_POP; event = events[this.next]) {
      const scalar = this.composeNode(depth + 1);
      if (typeof scalar === 'object') {
        if (text.startsWith('{{', start)) throw this.parsed.error(UNRENDERED, start);
        if (text.startsWith('{{', getEventOffset(event))) throw this.parsed.error(UNRENDERED, getEventOffset(event));
        throw this.parsed.error('has a key that is null, a list or a mapping, which kubectl rejects; quote the key', Math.max(start, getEventOffset(event)));
      }
      const key = typeof scalar === 'string' ? scalar : toJsonKey(scalar as Scalar);
      const entry = this.startMappingEntry(event, scalar);
      const value = this.composeNode(depth + 1);
      this.offsets.endEntry(entry);
      if (key === '<<' && event.type === EVENT_SCALAR && event.style === SCALAR_STYLE_PLAIN) {
        this.offsets.invalidate();
        this.mergeInto(builder, value, getEventOffset(event));
      } else {
        if (seenKeys?.has(key)) throw this.parsed.error('has a duplicate mapping key, whose first value would be lost; join the two', getEventOffset(event));
        seenKeys?.add(key);
        builder.set(key, value);
      }
    }
    this.next++;
    return builder.mapping;
  }

  private startMappingEntry(keyEvent: Event, key: unknown): number {
    const isVerbatim = keyEvent.type === EVENT_SCALAR && keyEvent.fast && keyEvent.tagStart === -1 && typeof key === 'string';
    if (!isVerbatim) this.offsets.invalidate();
    const quoteCount = isVerbatim && keyEvent.style !== SCALAR_STYLE_PLAIN ? 2 : 0;
    return this.offsets.startEntry(getEventOffset(keyEvent), isVerbatim ? key.length + quoteCount : 0);
  }

  /** For kubectl a merge replaces the keys written before it, and the first of several mappings wins. */
  private mergeInto(builder: MappingBuilder, value: unknown, offset: number): void {
    for (const merged of Array.isArray(value) ? value.reverse() : [value]) {
      if (!isMapping(merged)) throw this.parsed.error('merges something that is not a mapping; give `<<` a mapping or a list of mappings', offset);
      for (const key of listOrderedKeys(merged)) builder.set(key, merged[key]);
    }
  }

  private copyValue(value: unknown, depth: number, offset: number): unknown {
    this.aliasBudget -= NODE_CHARACTERS + (typeof value === 'string' ? value.length : 0);
    if (this.aliasBudget < 0) {
      throw this.parsed.error(`has aliases that expand past the limit of ${formatMebibytes(LIMITS.aliasCharacters)} plus ${LIMITS.aliasFactor} times its size; write the values out, or leave the file out`, offset);
    }
    if (depth > LIMITS.depth) throw this.parsed.error(TOO_DEEP, offset);
    if (Array.isArray(value)) return value.map((item) => this.copyValue(item, depth + 1, offset));
    if (!isMapping(value)) return value;
    const builder = new MappingBuilder();
    for (const key of listOrderedKeys(value)) {
      builder.set(this.copyValue(key, depth, offset) as string, this.copyValue(value[key], depth + 1, offset));
    }
    return builder.mapping;
  }
}

/** The value of a scalar in `source`, the text that was parsed. */
export function resolveScalar(source: string, event: ScalarEvent): Scalar {
  const text = getScalarValue(source, event);
  if (event.tagStart === -1) return event.style === SCALAR_STYLE_PLAIN ? resolveCachedPlain(text) : text;
  const tag = source.slice(event.tagStart, event.tagEnd);
  if (tag === '!!binary') return Buffer.from(text, 'base64').toString();
  return RESOLVED_TAGS.includes(tag) ? resolvePlain(text) : text;
}
