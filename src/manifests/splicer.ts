import { EVENT_ALIAS, EVENT_MAPPING, EVENT_SCALAR, EVENT_SEQUENCE, SCALAR_STYLE, ScalarEvent } from 'js-yaml';
import { formatBlock, formatBlockItem, formatDoubleQuoted, formatFlow, formatFlowEntries, isBlockValue } from './format';
import { Layout } from './layout';
import { Mapping } from './mapping';
import { Outline, OutlineEntry } from './outline';
import { Splice } from './splice';
import { formatOctal } from '../common/values';

/** The rest of the line after the entry of a flow collection, if it holds no other entry. */
const REST_OF_FLOW_LINE = /[ \t]*(,?)[ \t]*(?:#[^\r\n]*)?(?=\r?\n)/y;
const WHITESPACE = /[ \t\r\n]*/y;

/** Turns operations on the nodes of a span into splices of the text of its file. */
export class Splicer {
  /** Whether every operation so far has only added lines after an entry of a block collection. */
  public onlyAddsLines = true;

  private readonly splices: Splice[] = [];
  private readonly layout: Layout;

  constructor(private readonly outline: Outline) {
    this.layout = new Layout(outline);
  }

  /** In the order of the text. Insertions at one offset keep the order of their operations. */
  public listSplices(): Splice[] {
    return this.splices.toSorted((a, b) => a.start - b.start || a.end - b.end);
  }

  /** Whether entries can be added to and removed from a collection. */
  public isEditable(collection: number): boolean {
    return this.layout.hasBrackets(collection) || !this.layout.isFlow(collection);
  }

  /** Replaces a value, and keeps its anchor. */
  public replaceNode(node: number, value: unknown, key?: string): void {
    const { layout, outline: { parsed, parents } } = this;
    const event = parsed.events[node] as ScalarEvent;
    const parent = parents[node];
    const isAlias = parsed.events[node].type === EVENT_ALIAS;
    const anchor = isAlias || event.anchorStart === -1 ? '' : `&${parsed.text.slice(event.anchorStart, event.anchorEnd)} `;
    const indicatorEnd = layout.getIndicatorEnd(node);
    const end = layout.getEnd(node);
    const start = Math.min(end, indicatorEnd === undefined ? layout.getEntryStart(node) : layout.skipTrivia(indicatorEnd));
    const isInFlow = layout.isFlow(parent);

    if (isInFlow || layout.isFlow(node) || !isBlockValue(value)) {
      const style = layout.getFlowStyle(isInFlow ? parent : node);
      const isMappingValue = parsed.events[parent].type === EVENT_MAPPING;
      const indentation = style.indentUnit && layout.getLineIndentation(start);
      const text = anchor + (this.formatLike(node, value, isInFlow && style.isJson, key) ?? formatFlow(value, style, indentation));
      const isBlockCollection = !layout.isFlow(node) && [EVENT_MAPPING, EVENT_SEQUENCE].includes(parsed.events[node].type as typeof EVENT_MAPPING);
      if (isMappingValue && indicatorEnd === undefined) this.replace(end, end, `: ${text}`);
      else if (start === end || isBlockCollection) this.replace(indicatorEnd!, end, ` ${text}`);
      else this.replace(start, end, (start === indicatorEnd && !style.isJson ? ' ' : '') + text);
      return;
    }

    const style = layout.getBlockStyle(parent);
    const column = layout.getColumn(layout.getCollectionStart(parent));
    const isItem = parsed.events[parent].type === EVENT_SEQUENCE;
    if (isItem && !anchor) {
      this.replace(indicatorEnd!, end, formatBlockItem(value, column, style));
      return;
    }
    // A comment after the old value stays on the line of its key.
    this.replace(indicatorEnd ?? end, end, ` ${anchor}`.trimEnd());
    const indent = isItem ? style.itemIndent : Array.isArray(value) ? style.listIndent : style.mappingIndent;
    this.insert(layout.getLineEnd(end), formatBlock(value, column + indent, style));
  }

  /** A scalar in the notation of the one that it replaces: its quotes, or octal for a file mode. */
  private formatLike(node: number, value: unknown, isJson: boolean, key?: string): string | undefined {
    const event = this.outline.parsed.events[node];
    if (event.type !== EVENT_SCALAR || isJson) return undefined;
    if (typeof value === 'string' && event.style === SCALAR_STYLE.DOUBLE_QUOTED) return formatDoubleQuoted(value);
    if (typeof value === 'string' && event.style === SCALAR_STYLE.SINGLE_QUOTED && /^[ -~]*$/.test(value)) return `'${value.replaceAll('\'', '\'\'')}'`;
    const isMode = (key === 'mode' || key === 'defaultMode') && Number.isInteger(value) && (value as number) >= 0 && (value as number) <= 0o777;
    return isMode ? formatOctal(value as number) : undefined;
  }

  /** Adds the keys or items of `added` after the entry `previous`, or first if that is undefined. */
  public insertEntries(collection: number, previous: OutlineEntry | undefined, added: Mapping | unknown[], isRestRemoved: boolean = false): void {
    const { layout } = this;
    if (layout.isFlow(collection)) {
      this.onlyAddsLines = false;
      if (previous) this.insertFlowEntries(collection, previous, added, isRestRemoved);
      else this.prependFlowEntries(collection, added);
      return;
    }
    const start = layout.getCollectionStart(collection);
    const column = layout.getColumn(start);
    const text = formatBlock(added, column, layout.getBlockStyle(collection));
    const lineStart = layout.lineBreak + ' '.repeat(column);
    if (previous) this.insert(layout.getBlockEntryEnd(previous.value, column), text);
    else this.replace(start, start, text.slice(lineStart.length) + lineStart);
  }

  private prependFlowEntries(collection: number, added: Mapping | unknown[]): void {
    const { layout } = this;
    const style = layout.getFlowStyle(collection);
    const start = layout.getEntryStart(collection + 1);
    if (start < layout.getEnd(collection) - 1) {
      const indentation = layout.getIndentation(start);
      const separator = indentation === undefined ? `,${style.space}` : `,${layout.lineBreak}${indentation}`;
      this.insert(start, formatFlowEntries(added, style, indentation).join(separator) + separator);
      return;
    }
    // The collection is empty. Whitespace and comments between its brackets stay, after the new entries.
    const open = layout.getCollectionStart(collection);
    const indentation = style.indentUnit && layout.getLineIndentation(open);
    const entries = formatFlow(added, style, indentation).slice(1, -1);
    this.insert(open + 1, start > open + 1 ? entries.trimEnd() : entries);
  }

  private insertFlowEntries(collection: number, previous: OutlineEntry, added: Mapping | unknown[], isRestRemoved: boolean): void {
    const { layout } = this;
    const style = layout.getFlowStyle(collection);
    const indentation = layout.getIndentation(layout.getEntryStart(previous.label));
    const separator = indentation === undefined ? style.space : layout.lineBreak + indentation;
    const text = separator + formatFlowEntries(added, style, indentation).join(`,${separator}`);
    const end = REST_OF_FLOW_LINE.lastIndex = layout.getEnd(previous.value);
    const restOfLine = indentation === undefined || isRestRemoved ? null : REST_OF_FLOW_LINE.exec(layout.text);
    // A comment after the previous entry stays on its line.
    if (restOfLine?.[1]) {
      this.insert(end + restOfLine[0].length, `${text},`);
    } else {
      this.insert(end, ',');
      this.insert(end + (restOfLine?.[0].length ?? 0), text);
    }
  }

  /** Removes some of the entries of a collection, but not all. */
  public removeEntries(collection: number, entries: readonly OutlineEntry[], removed: ReadonlySet<OutlineEntry>): void {
    const { layout } = this;
    const isFlow = layout.isFlow(collection);
    const firstKept = entries.findIndex((entry) => !removed.has(entry));
    const lastKept = entries.findLastIndex((entry) => !removed.has(entry));
    const skipWhitespace = (offset: number): number => {
      WHITESPACE.lastIndex = offset;
      WHITESPACE.test(layout.text);
      return WHITESPACE.lastIndex;
    };
    let previousKept = entries[firstKept];
    entries.forEach((entry, index) => {
      if (!removed.has(entry)) {
        previousKept = entry;
        return;
      }
      const start = layout.getEntryStart(entry.label);
      const end = layout.getEnd(entry.value);
      if (!isFlow && index < firstKept) {
        this.replace(start, skipWhitespace(layout.getLineEnd(end)), '');
      } else if (!isFlow) {
        // A block scalar before the entry would take the blank lines and indented comments after it for content.
        const lineEnd = layout.endsWithBlockScalar(previousKept.value)
          ? layout.getBlockEntryEnd(entry.value, layout.getColumn(start), true)
          : layout.getLineEnd(end);
        this.replace(layout.getPreviousLineEnd(start), lineEnd, '');
      } else if (index < lastKept) {
        this.replace(start, skipWhitespace(layout.skipTrivia(end) + 1), '');
      } else {
        const comma = layout.skipTrivia(layout.getEnd(entries[index - 1].value));
        const hasComment = skipWhitespace(comma + 1) < start;
        if (hasComment) this.replace(comma, comma + 1, '');
        this.replace(hasComment ? start : comma, end, '');
      }
    });
  }

  private insert(offset: number, text: string): void {
    this.splices.push({ start: offset, end: offset, text });
  }

  private replace(start: number, end: number, text: string): void {
    this.onlyAddsLines = false;
    this.splices.push({ start, end, text });
  }
}
