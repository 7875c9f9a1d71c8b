import { EVENT_ALIAS, EVENT_DOCUMENT, EVENT_MAPPING, EVENT_POP, EVENT_SCALAR, EVENT_SEQUENCE, getScalarValue, SCALAR_STYLE_PLAIN } from 'js-yaml';
import { resolveScalar } from './compose';
import { ParsedSpan } from './events';
import { MappingBuilder } from './mapping';
import { toJsonKey } from './scalars';

/** The root node of a span that is not empty. A node is the index of its first event. */
export const ROOT = 1;

/** An entry of a mapping or a list. */
export interface OutlineEntry {
  /** The key in a mapping, or the item in a list. */
  readonly label: number;
  readonly value: number;
}

/** The tree of nodes in the events of a span. It lists the entries of a node only on request. */
export class Outline {
  /** For each node, the index after its last event. */
  public readonly nextNodes: number[];
  public readonly parents: number[];
  public hasAnchors = false;

  private readonly aliasTargets = new Map<number, number | undefined>();
  private readonly entries = new Map<number, Map<string, OutlineEntry>>();

  constructor(public readonly parsed: ParsedSpan) {
    const { events, text } = parsed;
    const anchors = new Map<string, number>();
    this.nextNodes = new Array(events.length);
    this.parents = new Array(events.length);
    let parent = -1;
    events.forEach((event, index) => {
      const node = event.type === EVENT_POP ? parent : index;
      this.nextNodes[node] = index + 1;
      if (event.type === EVENT_POP) parent = this.parents[node];
      this.parents[index] = parent;
      if (event.type === EVENT_DOCUMENT || event.type === EVENT_MAPPING || event.type === EVENT_SEQUENCE) {
        parent = index;
        return;
      }
      // An anchor counts once its node has ended, so that no alias leads back into itself.
      const first = events[node];
      if (first.type === EVENT_DOCUMENT || first.type === EVENT_POP || first.anchorStart === -1) return;
      this.hasAnchors = true;
      const name = text.slice(first.anchorStart, first.anchorEnd);
      if (first.type === EVENT_ALIAS) {
        this.aliasTargets.set(node, anchors.get(name));
      } else {
        anchors.set(name, node);
        // Listed in order, a long chain of merges needs no deep recursion.
        this.getEntries(node);
      }
    });
  }

  /** The anchored node of an alias, or any other node itself. */
  public resolveAlias(node: number): number {
    return this.aliasTargets.get(node) ?? node;
  }

  /** The items of a list, or the keys and values of a mapping in turn. */
  public listChildren(node: number): number[] {
    const children: number[] = [];
    for (let child = node + 1; child < this.nextNodes[node] - 1; child = this.nextNodes[child]) children.push(child);
    return children;
  }

  /** The JSON key that a key node gives, or undefined for the merge key `<<`. */
  public getKey(keyNode: number): string | undefined {
    const { events, text } = this.parsed;
    const event = events[this.resolveAlias(keyNode)];
    if (event.type !== EVENT_SCALAR) return '';
    const key = toJsonKey(resolveScalar(text, event));
    return key === '<<' && event.style === SCALAR_STYLE_PLAIN && events[keyNode] === event ? undefined : key;
  }

  /** The entries in effect after aliases, merges and duplicate keys, by key or index. */
  public getEntries(nodeOrAlias: number): Map<string, OutlineEntry> {
    const node = this.resolveAlias(nodeOrAlias);
    let entries = this.entries.get(node);
    if (entries) return entries;
    this.entries.set(node, entries = new Map());
    const children = this.listChildren(node);
    if (this.parsed.events[node].type === EVENT_MAPPING) {
      for (let i = 0; i < children.length; i += 2) this.addPair(entries, children[i], children[i + 1]);
    } else {
      children.forEach((item, i) => entries.set(String(i), { label: item, value: item }));
    }
    return entries;
  }

  /** The mappings that the value of a merge key names, from the lowest precedence to the highest. */
  public listMergeSources(mergeValue: number): number[] {
    const node = this.resolveAlias(mergeValue);
    return this.parsed.events[node].type === EVENT_SEQUENCE ? this.listChildren(node).reverse() : [mergeValue];
  }

  /** The value of one node of a span that the Composer has accepted. */
  public getValue(nodeOrAlias: number): unknown {
    const node = this.resolveAlias(nodeOrAlias);
    const event = this.parsed.events[node];
    if (event.type === EVENT_SCALAR) return resolveScalar(this.parsed.text, event);
    if (event.type === EVENT_SEQUENCE) return this.listChildren(node).map((item) => this.getValue(item));
    const builder = new MappingBuilder();
    this.getEntries(node).forEach(({ value }, key) => builder.set(key, this.getValue(value)));
    return builder.mapping;
  }

  /** The text of a scalar before it is resolved to a type, or undefined for any other node. */
  public getScalarText(nodeOrAlias: number): string | undefined {
    const event = this.parsed.events[this.resolveAlias(nodeOrAlias)];
    return event.type === EVENT_SCALAR ? getScalarValue(this.parsed.text, event) : undefined;
  }

  private addPair(entries: Map<string, OutlineEntry>, label: number, value: number): void {
    const key = this.getKey(label);
    if (key !== undefined) {
      entries.set(key, { label, value });
      return;
    }
    for (const source of this.listMergeSources(value)) this.getEntries(source).forEach((entry, mergedKey) => entries.set(mergedKey, entry));
  }
}
