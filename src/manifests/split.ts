// Splits a file into spans that parse one at a time, so that memory follows the largest object and not the file.
import { DialectScanner } from './dialect';
import { LIMITS } from './limits';
import { Source, Span, getSpanText } from './source';
import { findLastAtMost } from './splice';

/** The items of a List, and the range of its document that they fill. */
export interface ListItems {
  readonly all: Span;
  readonly items: readonly Span[];
  /** Whether each item starts with a dash, and so parses as a sequence of one. */
  readonly dashed: boolean;
  /** Whether one item may refer to another. Such a List is split only if it is too large to parse whole. */
  readonly hasAnchors?: boolean;
}

/** One document. It leaves out a bare `---` line, and keeps one that holds a comment or content. */
export interface DocumentSpan extends Span {
  /** Where the items lie if this is a large List. */
  readonly list?: ListItems;
}

/** Documents shorter than this are parsed whole. */
const MIN_SPLIT_LENGTH = 2 ** 18;
/** A `%YAML` line before the first document. It changes nothing about how kubectl reads a scalar. */
const DIRECTIVES = /^(?:(?:#.*)?\r?\n)*%YAML .*\s+$/;

export function* splitDocuments(source: Source): Generator<DocumentSpan> {
  const { text } = source;
  // Files that were joined with `cat` carry their byte-order marks into the middle.
  const separator = /(?:^|\n)\uFEFF?---(?=[ \t\r\n#]|$)/g;
  const restOfBareLine = /[ \t\r]*(?:\n|$)/y;
  let start = 0;
  for (let match = separator.exec(text); match; match = separator.exec(text)) {
    const end = match[0][0] === '\n' ? match.index + 1 : 0;
    const isPreamble = start === 0 && DIRECTIVES.test(text.slice(0, Math.min(end, 4096)));
    if (end > start && !isPreamble) yield* splitJsonOrList({ source, start, end });
    restOfBareLine.lastIndex = separator.lastIndex;
    start = restOfBareLine.test(text) ? restOfBareLine.lastIndex : separator.lastIndex - 3;
  }
  if (text.length > start) yield* splitJsonOrList({ source, start, end: text.length });
}

function splitJsonOrList(span: Span): DocumentSpan[] {
  const text = getSpanText(span);
  return (/^\s*\{/.test(text) ? splitJson(span, text) : undefined) ?? [text.length < MIN_SPLIT_LENGTH ? span : { ...span, list: findBlockItems(span, text) }];
}

/** The entries of a top-level `items:` in block style, as kubectl prints them. */
function findBlockItems({ source, start }: Span, text: string): ListItems | undefined {
  const key = /^items:[ \t]*(?:#.*)?\r?\n/m.exec(text);
  if (!key) return undefined;
  const firstContent = /^( *)([^\s#])/gm;
  firstContent.lastIndex = key.index + key[0].length;
  const first = firstContent.exec(text);
  if (first?.[2] !== '-') return undefined;

  // An item ends at the next dash with its indentation, and the last one at the next top-level key.
  const boundary = new RegExp(`\\n(?:(${first[1]}-\\s)|[\\w"'.])`, 'g');
  boundary.lastIndex = first.index;
  const { multilineNodes, hasAnchors } = new DialectScanner(text);
  if (hasAnchors && text.length <= LIMITS.objectCharacters) return undefined;
  const nodeStarts = multilineNodes.map((node) => node.start);
  const isInsideNode = (offset: number): boolean => offset < (multilineNodes[findLastAtMost(nodeStarts, offset)]?.end ?? 0);
  const items: Span[] = [];
  let from = first.index;
  for (let hasMore = true; hasMore;) {
    let match = boundary.exec(text);
    while (match && isInsideNode(match.index)) match = boundary.exec(text);
    const to = match ? match.index + 1 : text.length;
    items.push({ source, start: start + from, end: start + to });
    boundary.lastIndex = from = to;
    hasMore = match?.[1] !== undefined;
  }
  return { all: { source, start: start + first.index, end: start + from }, items, dashed: true, hasAnchors };
}

/** The objects of a JSON stream, found by their brackets. Undefined when the text can only be YAML. */
function splitJson({ source, start }: Span, text: string): DocumentSpan[] | undefined {
  const toSpan = (from: number, to: number): Span => ({ source, start: start + from, end: start + to });
  const documents: DocumentSpan[] = [];
  const token = /["{}[\]'#&]/g;
  let depth = 0;
  let documentStart = 0;
  let documentEnd = 0;
  let itemStart = 0;
  let items: Span[] | undefined;
  let list: ListItems | undefined;

  while (token.test(text)) {
    const offset = token.lastIndex - 1;
    const character = text[offset];
    if ('\'#&'.includes(character)) return undefined;
    if (depth === 0 && (character !== '{' || text.slice(documentEnd, offset).trim())) return undefined;
    if (character === '"') {
      token.lastIndex = findStringEnd(text, offset);
    } else if (character === '{' || character === '[') {
      if (depth === 0) documentStart = offset;
      if (depth === 1 && character === '[' && /[\s,{]"?items"?\s*:\s*$/.test(text.slice(Math.max(0, offset - 40), offset))) items = [];
      if (depth === 2) itemStart = offset;
      depth++;
    } else {
      depth--;
      if (depth === 2) items?.push(toSpan(itemStart, offset + 1));
      if (depth === 1 && items) {
        list = isCommaSeparated(items) ? { all: { source, start: items[0].start, end: items.at(-1)!.end }, items, dashed: false } : undefined;
        items = undefined;
      }
      if (depth === 0) {
        documentEnd = offset + 1;
        documents.push({ ...toSpan(documentStart, documentEnd), list: documentEnd - documentStart < MIN_SPLIT_LENGTH ? undefined : list });
        list = undefined;
      }
    }
  }
  // What is left is broken. As a span of its own, it gets an error at its own position.
  if (text.slice(documentEnd).trim()) return documents.length > 0 ? [...documents, toSpan(documentEnd, text.length)] : undefined;
  return documents;
}

function isCommaSeparated(items: readonly Span[]): boolean {
  return items.length > 0 && items.every((item, i) => i === 0 || item.source.text.slice(items[i - 1].end, item.start).trim() === ',');
}

function findStringEnd(text: string, opening: number): number {
  for (let offset = text.indexOf('"', opening + 1); offset !== -1; offset = text.indexOf('"', offset + 1)) {
    let backslashes = 0;
    while (text[offset - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return offset + 1;
  }
  return text.length;
}
