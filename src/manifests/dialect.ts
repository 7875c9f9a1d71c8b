// kubectl's parser (go-yaml) accepts text that YAML 1.2 forbids, and reads some text differently. This scanner follows its
// tokenizer in one pass, and lists the splices that turn such text into YAML 1.2 with the same meaning.
import { Splice } from './splice';

/** Text that js-yaml may accept with another meaning than kubectl's: `[a:, b]`, `[?a]`, `---#` and `*alias:`. */
export const MAY_DIFFER = /:[,\]}]|[[{,]\s*\?|^---#|\*[\w-]+:/;

/** A quoted scalar or flow collection, outside any other, that spans lines. */
export interface MultilineNode {
  readonly start: number;
  readonly end: number;
  /** The start of its first line that needs indentation, if there is one. */
  readonly firstUnindentedLine?: number;
}

const SPACES_AND_LINE_BREAKS = /[ \r\n\uFEFF]*/y;
const INDENTATION = / */y;
const REST_OF_LINE = /[^\n]*/y;
const ANCHOR_OR_ALIAS = /.[\w-]*(?=[\s:,\]}]|$)|[^\s,[\]{}]+/y;
const TAG = /!<[^>\s]*>|[^\s,[\]{}]+/y;
const BLOCK_SCALAR_HEADER = /.[-+\d]*/y;
const END_OF_BLOCK_PLAIN = /:(?=\s|$)|[ \t]#|\n|$/g;
const END_OF_FLOW_PLAIN = /:(?=\s|$)|\s#|[,[\]{}]|$/g;
const SINGLE_QUOTE = /''|'/g;
const DOUBLE_QUOTE_OR_ESCAPE = /\\[^]|"/g;
const NEXT_CONTENT_LINE = /\n( *)[^ \r\n]/g;

/** The tokens of one document that matter for its conversion. */
export class DialectScanner {
  /** In the order of the text. */
  public readonly splices: Splice[] = [];
  public readonly multilineNodes: MultilineNode[] = [];
  public hasAnchors = false;

  private offset = 0;
  private lineStart = 0;
  /** The offset of the line break after `lineStart`, or the length of the text. */
  private lineEnd: number;
  /** The column of the latest key or dash, below which a value must be indented. */
  private parentColumn = -1;
  private firstUnindentedLine?: number;

  constructor(private readonly text: string) {
    this.lineEnd = this.findEnd(REST_OF_LINE, 0);
    let keyColumn = 0;
    let keyLineStart = -1;
    for (this.skipTrivia(false); this.offset < text.length; this.skipTrivia(false)) {
      const { offset, lineStart } = this;
      const character = text[offset];
      if (offset === lineStart && /^(?:---(?:[\s#]|$)|\.\.\.(?:\s|$))/.test(text.slice(offset, offset + 4))) {
        // kubectl ignores the text after a document's end marker.
        if (character === '.') this.splices.push({ start: offset, end: text.length, text: '' });
        this.offset = character === '.' ? text.length : offset + 3;
      } else if ('-?:'.includes(character) && this.isBlank(offset + 1)) {
        this.parentColumn = character === ':' && keyLineStart === lineStart ? keyColumn : offset - lineStart;
        keyLineStart = -1;
        this.offset++;
      } else {
        if (keyLineStart !== lineStart) [keyLineStart, keyColumn] = [lineStart, offset - lineStart];
        this.scanBlockToken(character);
      }
    }
  }

  private scanBlockToken(character: string): void {
    const { offset: start, lineStart, text } = this;
    if ('[{"\''.includes(character)) {
      this.firstUnindentedLine = undefined;
      this.scanFlowNode();
      if (this.lineStart > lineStart) this.multilineNodes.push({ start, end: this.offset, firstUnindentedLine: this.firstUnindentedLine });
    } else if ('&*!'.includes(character)) {
      this.scanProperty(character);
    } else if ('|>'.includes(character)) {
      if (start - lineStart <= this.parentColumn) this.insert(start, ' '.repeat(this.parentColumn + 1));
      this.scanBlockScalar();
    } else {
      this.offset = this.search(END_OF_BLOCK_PLAIN, start + 1).index;
      // The continuation lines of a plain scalar may start with a quote or a bracket.
      while (text[this.offset] === '\n') {
        const line = this.search(NEXT_CONTENT_LINE, this.offset);
        const contentStart = line && line.index + line[0].length - 1;
        if (!line || line[1].length <= Math.max(this.parentColumn, 0) || text[contentStart] === '#') break;
        this.advanceTo(this.search(END_OF_BLOCK_PLAIN, contentStart).index, false);
      }
    }
  }

  private scanBlockScalar(): void {
    const headerEnd = this.findEnd(BLOCK_SCALAR_HEADER, this.offset);
    if (this.text[headerEnd] === '#') this.insert(headerEnd, ' ');
    const indicator = /\d/.exec(this.text.slice(this.offset, headerEnd));
    let line = this.search(NEXT_CONTENT_LINE, headerEnd);
    const contentColumn = Math.max(this.parentColumn + 1, indicator ? this.parentColumn + Number(indicator[0]) : line?.[1].length ?? 0);
    while (line && line[1].length >= contentColumn) line = this.search(NEXT_CONTENT_LINE, line.index + 1);
    this.advanceTo(line?.index ?? this.text.length, false);
  }

  /** A quoted scalar, or a flow collection with all that it contains. */
  private scanFlowNode(): void {
    let depth = 0;
    do {
      const character = this.text[this.offset];
      if ('"\''.includes(character)) {
        this.scanQuotedScalar(character);
      } else if ('&*!'.includes(character)) {
        this.scanProperty(character);
      } else if ('[]{},:?'.includes(character)) {
        depth += '[{'.includes(character) ? 1 : ']}'.includes(character) ? -1 : 0;
        this.offset++;
        if (character === '?' && !this.isBlank(this.offset)) this.insert(this.offset, ' ');
      } else {
        this.scanFlowPlainScalar();
      }
      if (depth > 0) this.skipTrivia(true);
    } while (depth > 0 && this.offset < this.text.length);
  }

  private scanQuotedScalar(quote: string): void {
    const pattern = quote === '"' ? DOUBLE_QUOTE_OR_ESCAPE : SINGLE_QUOTE;
    let match = this.search(pattern, this.offset + 1);
    for (; match && match[0] !== quote; match = this.search(pattern, match.index + 2)) {
      if (match[0] !== '\\\'') continue;
      this.advanceTo(match.index, true);
      this.splices.push({ start: match.index, end: match.index + 1, text: '' });
    }
    this.advanceTo(match ? match.index + 1 : this.text.length, true);
  }

  /** A lone dash, and a scalar that ends in a colon, are plain scalars for kubectl and need quotes in YAML 1.2. */
  private scanFlowPlainScalar(): void {
    const { offset: start, text } = this;
    const value = text.slice(start, this.search(END_OF_FLOW_PLAIN, start + 1).index).trimEnd();
    const end = start + Math.max(value.length, 1);
    if ((value === '-' && !this.isBlank(end)) || (value.endsWith(':') && !value.includes('\n'))) {
      this.splices.push({ start, end, text: `'${value.replaceAll('\'', '\'\'')}'` });
    }
    this.advanceTo(end, true);
  }

  private scanProperty(indicator: string): void {
    this.hasAnchors ||= indicator === '&';
    this.offset = this.findEnd(indicator === '!' ? TAG : ANCHOR_OR_ALIAS, this.offset);
    if (indicator !== '!' && this.text[this.offset] === ':') this.insert(this.offset, ' ');
  }

  /** Skips whitespace and comments. kubectl needs no whitespace before a comment that follows a token. */
  private skipTrivia(isFlow: boolean): void {
    for (;;) {
      this.advanceTo(this.findEnd(SPACES_AND_LINE_BREAKS, this.offset), isFlow);
      if (this.text[this.offset] === '\t') {
        // js-yaml rejects a flow collection on some lines that have a tab between tokens. A tab that indents a block stays an error.
        const isBlockIndentation = !isFlow && this.findEnd(INDENTATION, this.lineStart) === this.offset;
        if (!isBlockIndentation) this.splices.push({ start: this.offset, end: this.offset + 1, text: ' ' });
        this.offset++;
        continue;
      }
      if (this.text[this.offset] !== '#') return;
      if (!this.isBlank(this.offset - 1)) this.insert(this.offset, ' ');
      this.offset = this.lineEnd;
    }
  }

  /** @param isFlow whether the lines that start before `offset` are in quotes or brackets, where kubectl allows any indentation */
  private advanceTo(offset: number, isFlow: boolean): void {
    while (this.lineEnd < offset) {
      this.lineStart = this.lineEnd + 1;
      this.lineEnd = this.findEnd(REST_OF_LINE, this.lineStart);
      if (isFlow) this.indentLine();
    }
    this.offset = offset;
  }

  private indentLine(): void {
    const column = this.text.slice(this.lineStart, this.lineEnd).search(/[^ \r]/);
    // js-yaml needs two columns for a node whose anchor is on the line before.
    const missingColumns = this.parentColumn + 2 - column;
    if (column === -1 || missingColumns <= 0) return;
    if (column <= this.parentColumn) this.firstUnindentedLine ??= this.lineStart;
    this.insert(this.lineStart, ' '.repeat(missingColumns));
  }

  private insert(offset: number, text: string): void {
    this.splices.push({ start: offset, end: offset, text });
  }

  private isBlank(offset: number): boolean {
    return ' \t\r\n\uFEFF'.includes(this.text[offset] ?? ' ');
  }

  private findEnd(stickyPattern: RegExp, offset: number): number {
    stickyPattern.lastIndex = offset;
    return stickyPattern.test(this.text) ? stickyPattern.lastIndex : offset;
  }

  /** The result is null only for a pattern that does not match the end of the text. */
  private search(pattern: RegExp, offset: number): RegExpExecArray {
    pattern.lastIndex = offset;
    return pattern.exec(this.text)!;
  }
}
