import { Event, EVENT_ALIAS, EVENT_MAPPING, EVENT_SCALAR, EVENT_SEQUENCE, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml';
import { DialectScanner, MAY_DIFFER } from './dialect';
import { InputError } from './input-error';
import { LIMITS, formatMebibytes } from './limits';
import { PackedEvents } from './packed-events';
import { Span, getSpanText } from './source';
import { applySplices, createOffsetMapper, Splice } from './splice';
import { findTemplateAction, UNRENDERED } from './template';

export const TOO_DEEP = `is nested deeper than the limit of ${LIMITS.depth} levels; flatten it, or leave the file out`;

const MAX_ADDED_CHARACTERS = 4 * LIMITS.objectCharacters;

/** The parser's events for one span. Their offsets are relative to `text`. */
export class ParsedSpan {
  public readonly events: Event[];
  /** The text of the span, converted from kubectl's dialect to YAML 1.2. */
  public text: string;
  /** One for each rewrite of `text`, latest first. */
  private readonly offsetMappers: ((offset: number) => number)[] = [];
  private packed?: PackedEvents;

  /**
   * Parses `span` without the range `omitted`. Throws an InputError.
   *
   * @param events those of an earlier parse of the span, if that needed no conversion
   */
  constructor(public readonly span: Span, omitted?: Span, events?: Event[]) {
    this.text = getSpanText(span);
    if (omitted) this.rewrite([{ start: omitted.start - span.start, end: omitted.end - span.start, text: '' }]);
    if (this.text.length > LIMITS.objectCharacters) {
      throw this.error(`holds a document larger than the limit of ${formatMebibytes(LIMITS.objectCharacters)} that is not a whole List; check that it is complete, or leave the file out`, 0);
    }
    this.events = events ?? this.parse();
  }

  /** Whether `text` may differ from the text of the span. */
  public get isRewritten(): boolean {
    return this.offsetMappers.length > 0;
  }

  /** A function that restores this parse from a compact copy. */
  public pack(): () => ParsedSpan {
    const { span } = this;
    const packed = this.isRewritten ? undefined : this.packed ??= new PackedEvents(this.events);
    return () => new ParsedSpan(span, undefined, packed?.unpack());
  }

  /** The offset in the file of an offset in `text`. */
  public toFileOffset(offset: number): number {
    return this.span.start + this.offsetMappers.reduce((current, mapOffset) => mapOffset(current), offset);
  }

  public error(message: string, offset: number): InputError {
    return this.span.source.error(message, this.toFileOffset(offset));
  }

  private rewrite(splices: readonly Splice[]): void {
    this.text = applySplices(this.text, splices);
    this.offsetMappers.unshift(createOffsetMapper(splices));
  }

  private parse(): Event[] {
    const result = MAY_DIFFER.test(this.text) ? undefined : tryParse(this.text);
    if (Array.isArray(result)) return result;

    const { splices, multilineNodes } = new DialectScanner(this.text);
    if (splices.reduce((length, { text }) => length + text.length, 0) > MAX_ADDED_CHARACTERS) {
      throw this.error(`has lines in quotes or brackets whose missing indentation is past the limit of ${formatMebibytes(MAX_ADDED_CHARACTERS)}; indent them below their key`, splices[0].start);
    }
    const original = this.text;
    this.rewrite(splices);
    const converted = tryParse(this.text);
    if (Array.isArray(converted)) return converted;

    const position = this.offsetMappers.shift()!(converted.mark!.position);
    this.text = original;
    throw this.toSyntaxError(converted.reason, position, multilineNodes.findLast(({ start }) => start <= position)?.firstUnindentedLine);
  }

  private toSyntaxError(reason: string, position: number, firstUnindentedLine?: number): InputError {
    if (reason.startsWith('nesting exceeded')) return this.error(TOO_DEEP, position);
    const template = findTemplateAction(this.text, position);
    if (template !== undefined) return this.error(UNRENDERED, template);
    const fence = /^```/m.exec(this.text);
    if (fence) return this.error('has a Markdown code fence, as text pasted from a document may; remove that line', fence.index);
    const space = this.text.lastIndexOf(':\u00a0', position);
    if (space !== -1 && this.text.slice(space, position).split('\n', 3).length < 3) {
      return this.error('has a no-break space after a colon, as text pasted from a web page may; type an ordinary space', space + 1);
    }
    const last = Math.min(position, this.text.trimEnd().length);
    if (/^(?:deficient|unexpected end)/.test(reason) || (firstUnindentedLine !== undefined && reason.startsWith('missed comma'))) {
      return this.error('is not valid YAML or JSON: a quote or bracket before this point is still open; close it', firstUnindentedLine ?? last);
    }
    // The parser ends some reasons with a piece of the input.
    return this.error(`is not valid YAML or JSON: ${reason.replace(/(?:: | ").*/s, '')}; correct the syntax here, or quote the value`, last);
  }
}

function tryParse(text: string): Event[] | YAMLException {
  try {
    return parseEvents(text, { maxDepth: LIMITS.depth });
  } catch (error) {
    if (error instanceof YAMLException && error.mark) return error;
    throw error;
  }
}

/** Where a node starts in the parsed text, or -1 for an empty one. */
export function getEventOffset(event: Event): number {
  switch (event.type) {
    case EVENT_MAPPING:
    case EVENT_SEQUENCE:
      return event.start;
    case EVENT_SCALAR:
      return event.valueStart - (event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED ? 1 : 0);
    case EVENT_ALIAS:
      return event.anchorStart - 1;
    default:
      return -1;
  }
}
