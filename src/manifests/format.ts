// Formats the values that an edit inserts, in the style of the text around them.
import { isMapping, listOrderedKeys, Mapping } from './mapping';
import { formatNumber, isAmbiguousPlain } from './scalars';

export interface BlockStyle {
  readonly lineBreak: string;
  /** The columns from a key to the keys of its mapping. */
  readonly mappingIndent: number;
  /** The columns from a key to the dashes of its list. */
  readonly listIndent: number;
  /** The columns from a dash to its item. */
  readonly itemIndent: number;
}

export interface FlowStyle {
  readonly lineBreak: string;
  readonly isJson: boolean;
  /** What follows a colon or a comma. */
  readonly space: string;
  /** What separates a brace from the entries. */
  readonly padding: string;
  /** One level of indentation, where each entry has its own line. */
  readonly indentUnit?: string;
}

/** The value of a merge key, `<<: *name`. */
export class MergeAlias {
  constructor(public readonly name: string) {}
}

/** Text that needs no quotes in a block or a flow collection, unless it resolves to another type. */
const PLAIN_TEXT = /^(?:--?)?[\w/][\w./=@+-]*$/;
/** What JSON leaves unescaped, and kubectl rejects or reads as a line break in YAML. */
export const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

export function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function formatDoubleQuoted(text: string): string {
  return JSON.stringify(text).replace(UNPRINTABLE, escapeCharacter);
}

/** Whether a value takes lines of its own in block style. */
export function isBlockValue(value: unknown): value is Mapping | unknown[] {
  if (Array.isArray(value)) return value.length > 0;
  return isMapping(value) && !(value instanceof MergeAlias) && Object.values(value).some((item) => item !== undefined);
}

/** Any value that is not a block value, on one line. */
export function formatInline(value: unknown, isJson: boolean = false): string {
  if (typeof value === 'string') return !isJson && PLAIN_TEXT.test(value) && !isAmbiguousPlain(value) ? value : formatDoubleQuoted(value);
  if (typeof value === 'number') return formatNumber(value);
  if (value instanceof MergeAlias) return `*${value.name}`;
  return Array.isArray(value) ? '[]' : isMapping(value) ? '{}' : String(value ?? null);
}

function formatKey(key: string, value: unknown, isJson?: boolean): string {
  return value instanceof MergeAlias ? '<<' : formatInline(key, isJson);
}

/** A blueprint inserts the same few values into every workload, so the latest are kept with their text. */
const recentBlocks: { collection: unknown; column: number; style: BlockStyle; text: string }[] = [];
const MAX_RECENT_BLOCKS = 16;

/** The entries of a collection at `column`, each preceded by a line break. The collection must not be modified afterwards. */
export function formatBlock(collection: Mapping | unknown[], column: number, style: BlockStyle): string {
  let block = recentBlocks.find((recent) => {
    return recent.column === column && isIdentical(recent.collection, collection) && isIdentical(recent.style, style);
  });
  if (!block) {
    block = { collection, column, style, text: formatEntries(collection, column, style) };
    if (recentBlocks.unshift(block) > MAX_RECENT_BLOCKS) recentBlocks.pop();
  }
  return block.text;
}

/** Deep equality with the same order of keys. */
function isIdentical(a: any, b: any): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return Object.is(a, b);
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, index) => isIdentical(item, b[index]));
  if (Array.isArray(b) || a instanceof MergeAlias !== b instanceof MergeAlias) return false;
  const [keys, otherKeys] = [listOrderedKeys(a), listOrderedKeys(b)];
  return keys.length === otherKeys.length && keys.every((key, index) => key === otherKeys[index] && isIdentical(a[key], b[key]));
}

function formatEntries(collection: Mapping | unknown[], column: number, style: BlockStyle): string {
  const lineStart = style.lineBreak + ' '.repeat(column);
  let text = '';
  if (Array.isArray(collection)) {
    for (const item of collection) text += `${lineStart}-${formatBlockItem(item, column, style)}`;
    return text;
  }
  for (const key of listOrderedKeys(collection)) {
    const value = collection[key];
    if (value === undefined) continue;
    text += `${lineStart}${formatKey(key, value)}:`;
    text += isBlockValue(value) ? formatEntries(value, column + (Array.isArray(value) ? style.listIndent : style.mappingIndent), style) : ` ${formatInline(value)}`;
  }
  return text;
}

/** The text after the dash at `column`. */
export function formatBlockItem(item: unknown, column: number, style: BlockStyle): string {
  if (!isBlockValue(item)) return ' '.repeat(style.itemIndent - 1) + formatInline(item);
  return formatEntries(item, column + style.itemIndent, style).slice(style.lineBreak.length + column + 1);
}

/** @param indentation that of the value's line. Without it, or without an `indentUnit`, the value is on one line. */
export function formatFlow(value: unknown, style: FlowStyle, indentation?: string): string {
  if (!isBlockValue(value)) return formatInline(value, style.isJson);
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  if (indentation === undefined || style.indentUnit === undefined) {
    const padding = Array.isArray(value) ? '' : style.padding;
    return open + padding + formatFlowEntries(value, style).join(`,${style.space}`) + padding + close;
  }
  const lineStart = style.lineBreak + indentation;
  const entries = formatFlowEntries(value, style, indentation + style.indentUnit);
  return open + entries.map((entry) => lineStart + style.indentUnit + entry).join(',') + lineStart + close;
}

export function formatFlowEntries(collection: Mapping | unknown[], style: FlowStyle, indentation?: string): string[] {
  if (Array.isArray(collection)) return collection.map((item) => formatFlow(item, style, indentation));
  return listOrderedKeys(collection)
    .filter((key) => collection[key] !== undefined)
    .map((key) => `${formatKey(key, collection[key], style.isJson)}:${style.space}${formatFlow(collection[key], style, indentation)}`);
}
