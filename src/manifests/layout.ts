import {
  CHOMPING_MODE, COLLECTION_STYLE, EVENT_ALIAS, EVENT_DOCUMENT, EVENT_MAPPING, EVENT_POP, EVENT_SCALAR, EVENT_SEQUENCE, SCALAR_STYLE, ScalarEvent,
} from 'js-yaml';
import { getEventOffset } from './events';
import { BlockStyle, FlowStyle } from './format';
import { Outline, ROOT } from './outline';

/** The whitespace and the comment between two tokens, or a part of them. */
const TRIVIA = /[ \t\r\n\uFEFF]+|#[^\n]*/y;
const INDENTATION = /[ \t]*/y;

/** Where the nodes of a span are in the text of its file, and the style in which they are written. */
export class Layout {
  public readonly text: string;
  public readonly lineBreak: string;

  /** For each node, the offset after its last character. For a node with no text, the offset after its colon or dash. */
  private readonly ends: number[];
  /** For each node, the offset after the previous node, or after the start of its parent. */
  private readonly previousEnds: number[];

  constructor(private readonly outline: Outline) {
    const { parsed, parents } = outline;
    const { events, span } = parsed;
    const text = this.text = span.source.text;
    this.lineBreak = span.source.lineBreak;
    this.ends = new Array(events.length);
    this.previousEnds = new Array(events.length);

    let offset = span.start;
    const openNodes: number[] = [];
    for (let index = ROOT; index < outline.nextNodes[ROOT]; index++) {
      const event = events[index];
      this.previousEnds[index] = offset;
      if (event.type === EVENT_MAPPING || event.type === EVENT_SEQUENCE) {
        openNodes.push(index);
        offset = parsed.toFileOffset(event.start) + (this.hasBrackets(index) ? 1 : 0);
      } else if (event.type === EVENT_POP) {
        const node = openNodes.pop()!;
        if (this.hasBrackets(node)) offset = this.skipSeparator(offset) + 1;
        this.ends[node] = offset;
      } else if (event.type !== EVENT_DOCUMENT) {
        const end = event.type === EVENT_ALIAS ? event.anchorEnd : findScalarEnd(parsed.text, event);
        if (end !== -1) offset = parsed.toFileOffset(end);
        else if (text[this.skipTrivia(offset)] === (events[parents[index]].type === EVENT_SEQUENCE ? '-' : ':')) offset = this.skipTrivia(offset) + 1;
        this.ends[index] = offset;
      }
    }
  }

  public isFlow(node: number): boolean {
    const event = this.outline.parsed.events[node];
    return (event.type === EVENT_MAPPING || event.type === EVENT_SEQUENCE) && event.style === COLLECTION_STYLE.FLOW;
  }

  /** False for a block collection, and for the single pair in `[a: b]`. */
  public hasBrackets(node: number): boolean {
    const { events, text } = this.outline.parsed;
    return this.isFlow(node) && '[{'.includes(text[getEventOffset(events[node])]);
  }

  public endsWithBlockScalar(node: number): boolean {
    const { parsed: { events }, nextNodes } = this.outline;
    const last = events.slice(node, nextNodes[node]).findLast(({ type }) => type !== EVENT_POP)!;
    return last.type === EVENT_SCALAR && (last.style === SCALAR_STYLE.LITERAL_BLOCK || last.style === SCALAR_STYLE.FOLDED_BLOCK);
  }

  public getEnd(node: number): number {
    return this.ends[node];
  }

  /** The offset of a collection's bracket, first key or first dash. */
  public getCollectionStart(node: number): number {
    return this.outline.parsed.toFileOffset(getEventOffset(this.outline.parsed.events[node]));
  }

  /** The start of the entry that a key or an item begins, its dash included. */
  public getEntryStart(node: number): number {
    return this.skipSeparator(this.previousEnds[node]);
  }

  /** The offset after the colon or dash before a value, or undefined if it has none. */
  public getIndicatorEnd(node: number): number | undefined {
    const parent = this.outline.parents[node];
    const isItem = this.outline.parsed.events[parent].type === EVENT_SEQUENCE;
    const offset = this.skipTrivia(this.previousEnds[node]);
    return (isItem ? !this.isFlow(parent) : this.text[offset] === ':') ? offset + 1 : undefined;
  }

  public skipTrivia(start: number): number {
    let offset = start;
    for (TRIVIA.lastIndex = offset; TRIVIA.test(this.text);) offset = TRIVIA.lastIndex;
    return offset;
  }

  /** Skips trivia, and the comma between two entries of a flow collection. */
  private skipSeparator(start: number): number {
    const offset = this.skipTrivia(start);
    return this.text[offset] === ',' ? this.skipTrivia(offset + 1) : offset;
  }

  private getLineStart(offset: number): number {
    const start = offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
    return this.text[start] === '\uFEFF' ? start + 1 : start;
  }

  /** The offset of the line break, or of the end of the file. */
  public getLineEnd(offset: number): number {
    const end = this.text.indexOf('\n', offset);
    return end === -1 ? this.text.length : this.text[end - 1] === '\r' && end > offset ? end - 1 : end;
  }

  public getPreviousLineEnd(offset: number): number {
    const lineFeed = this.text.lastIndexOf('\n', offset);
    return this.text[lineFeed - 1] === '\r' ? lineFeed - 1 : lineFeed;
  }

  public getColumn(offset: number): number {
    return offset - this.getLineStart(offset);
  }

  public getLineIndentation(offset: number): string {
    INDENTATION.lastIndex = this.getLineStart(offset);
    return INDENTATION.exec(this.text)![0];
  }

  /** The whitespace before `offset`, or undefined if other text precedes it on its line. */
  public getIndentation(offset: number): string | undefined {
    let start = offset;
    while (this.text[start - 1] === ' ' || this.text[start - 1] === '\t') start--;
    return this.text[start - 1] === '\n' ? this.text.slice(start, offset) : undefined;
  }

  /** The end of the last line of a block entry. Comments below it that are indented past `column` belong to it. */
  public getBlockEntryEnd(lastNode: number, column: number, includeBlankLines: boolean = false): number {
    let end = this.getLineEnd(this.ends[lastNode]);
    for (;;) {
      const lineStart = INDENTATION.lastIndex = this.text.indexOf('\n', end) + 1;
      if (lineStart === 0 || lineStart >= this.outline.parsed.span.end) return end;
      INDENTATION.test(this.text);
      const character = this.text[INDENTATION.lastIndex];
      if (character === '#' ? INDENTATION.lastIndex - lineStart <= column : !includeBlankLines || !'\r\n'.includes(character)) return end;
      end = this.getLineEnd(lineStart);
    }
  }

  /** The style of the nested block mapping and block list that are nearest to the end of `node`. */
  public getBlockStyle(node: number): BlockStyle {
    const getNodeColumn = (collection: number): number => this.getColumn(this.getCollectionStart(collection));
    const getIndent = (collection: number): number => getNodeColumn(collection) - getNodeColumn(this.outline.parents[collection]);
    const mapping = this.findNestedBlock(node, EVENT_MAPPING);
    const list = this.findNestedBlock(node, EVENT_SEQUENCE);
    const dashEnd = list && this.getCollectionStart(list) + 1;
    const hasMappingOnDashLine = dashEnd && this.outline.parsed.events[list + 1].type === EVENT_MAPPING && /^ +[^\s#]/.exec(this.text.slice(dashEnd, dashEnd + 8));
    return {
      lineBreak: this.lineBreak,
      mappingIndent: mapping ? getIndent(mapping) : 2,
      listIndent: list ? getIndent(list) : 0,
      itemIndent: hasMappingOnDashLine ? hasMappingOnDashLine[0].length : 2,
    };
  }

  private findNestedBlock(near: number, type: number): number | undefined {
    const { parsed: { events }, parents, nextNodes } = this.outline;
    const isMatch = (node: number): boolean => events[node].type === type && events[parents[node]].type === EVENT_MAPPING && !this.isFlow(node);
    const limit = nextNodes[ROOT];
    const start = nextNodes[near] - 1;
    for (let node = start; node > Math.max(ROOT, start - MAX_STYLE_DISTANCE); node--) if (isMatch(node)) return node;
    for (let node = start; node < Math.min(limit, start + MAX_STYLE_DISTANCE); node++) if (isMatch(node)) return node;
    return undefined;
  }

  /** The style of the nearest flow mapping with an entry, from `node` upwards. */
  public getFlowStyle(node: number): FlowStyle {
    const { parsed: { events }, parents } = this.outline;
    let mapping = node;
    while (this.isFlow(mapping) && (events[mapping].type !== EVENT_MAPPING || events[mapping + 1].type === EVENT_POP)) mapping = parents[mapping];
    if (!this.hasBrackets(mapping)) return { lineBreak: this.lineBreak, isJson: false, space: ' ', padding: '' };

    const keyStart = this.getEntryStart(mapping + 1);
    const isJson = this.text[keyStart] === '"';
    const keyIndentation = this.getIndentation(keyStart);
    const closingIndentation = this.getIndentation(this.ends[mapping] - 1);
    return {
      lineBreak: this.lineBreak,
      isJson,
      space: isJson && /^:\S/.test(this.text.slice(this.ends[mapping + 1], this.ends[mapping + 1] + 2)) ? '' : ' ',
      padding: this.text[this.getCollectionStart(mapping) + 1] === ' ' ? ' ' : '',
      indentUnit: isJson && closingIndentation !== undefined ? keyIndentation?.slice(closingIndentation.length) : undefined,
    };
  }
}

/** How many events are searched for a style in each direction, which keeps many edits to one large document linear. */
const MAX_STYLE_DISTANCE = 2000;

/** The offset in `text` after a scalar, or after its anchor and tag if it is empty. It is -1 if the scalar has no text at all. */
function findScalarEnd(text: string, { style, valueStart, valueEnd, anchorEnd, tagEnd, chomping, indent }: ScalarEvent): number {
  if (valueStart === -1) return Math.max(anchorEnd, tagEnd);
  if (style === SCALAR_STYLE.PLAIN) return valueEnd;
  if (style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED) return valueEnd + 1;

  // A block scalar ends with its last line of content. Blank lines after that are content only with `+`.
  const skipLineBreak = (offset: number): number => text[offset - 1] !== '\n' ? offset : offset - (text[offset - 2] === '\r' ? 2 : 1);
  let end = skipLineBreak(valueEnd);
  while (chomping !== CHOMPING_MODE.KEEP && end >= valueStart) {
    const lineStart = text.lastIndexOf('\n', end - 1) + 1;
    if (lineStart < valueStart || (indent >= 0 && end - lineStart > indent)) break;
    end = skipLineBreak(lineStart);
  }
  return end;
}
