import { InputError, Position } from './input-error';
import { findLastAtMost } from './splice';

/** The text of one file. */
export class Source {
  private lineStarts?: number[];
  private firstLineBreak?: string;

  constructor(public readonly file: string, public readonly text: string) {}

  /** The first line break of the file. */
  public get lineBreak(): string {
    return this.firstLineBreak ??= /\r?\n/.exec(this.text)?.[0] ?? '\n';
  }

  public position(offset: number): Position {
    const starts = this.lineStarts ??= findLineStarts(this.text);
    const index = Math.max(0, findLastAtMost(starts, offset));
    return { line: index + 1, column: offset - starts[index] + 1 };
  }

  public getOffset({ line, column }: Position): number {
    return (this.lineStarts ??= findLineStarts(this.text))[line - 1] + column - 1;
  }

  public error(message: string, offset: number): InputError {
    return new InputError(message, this.file, this.position(offset));
  }
}

/** A range of a file that parses by itself: a document, or an item of a List. */
export interface Span {
  readonly source: Source;
  readonly start: number;
  readonly end: number;
}

export function getSpanText({ source, start, end }: Span): string {
  return source.text.slice(start, end);
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  for (let offset = text.indexOf('\n'); offset !== -1; offset = text.indexOf('\n', offset + 1)) starts.push(offset + 1);
  return starts;
}
