import { readFileSync } from 'node:fs';
import { createReadError, detectEncoding, normalizeLineBreaks } from './files';
import { InputError, Position } from './input-error';
import { Source } from './source';
import { applySplices, createOffsetMapper, invertSplices, Splice } from './splice';
import { formatUnifiedDiff } from './unified-diff';

const BYTE_ORDER_MARK = '\uFEFF';

/** The splices for one file, applied to its bytes, so that its encoding and its line breaks stay. */
export class FileEdit {
  private readonly encoding: string;
  /** The text of the file with its byte-order mark and its own line breaks, and the splices for that text. */
  private readonly text: string;
  private readonly textSplices: readonly Splice[];
  private mapPosition?: (position: Position) => Position;

  /** @param splices for the text of `source`, in its order. Throws an InputError. */
  constructor(public readonly source: Source, private readonly splices: readonly Splice[]) {
    const bytes = readFileBytes(source.file);
    this.encoding = detectEncoding(bytes);
    this.text = new TextDecoder(this.encoding, { ignoreBOM: true }).decode(bytes);
    if (!this.encode(this.text).equals(bytes)) {
      throw new InputError(`is not valid ${this.encoding.toUpperCase()}, so an edit would corrupt it; save it as UTF-8`, source.file);
    }
    const shift = this.text.startsWith(BYTE_ORDER_MARK) ? 1 : 0;
    if (normalizeLineBreaks(this.text.slice(shift)) !== source.text) throw new InputError('changed while it was being edited; run the command again', source.file);

    const usesCarriageReturns = this.text.includes('\r') && !this.text.includes('\n');
    this.textSplices = splices.map(({ start, end, text }) => {
      return { start: start + shift, end: end + shift, text: usesCarriageReturns ? text.replaceAll('\n', '\r') : text };
    });
  }

  public toBuffer(): Buffer {
    return this.encode(applySplices(this.text, this.textSplices));
  }

  /** A unified diff of the bytes of the file. */
  public toDiff(path: string, contextLineCount: number): Buffer {
    if (this.encoding === 'utf-8') return Buffer.from(formatUnifiedDiff(path, this.text, this.textSplices, contextLineCount));
    // git splits UTF-16 into lines at each byte 0x0A, so the diff has one character for each byte.
    const toByteText = (text: string): string => this.encode(text).toString('latin1');
    const splices = this.textSplices.map(({ start, end, text }) => ({ start: 2 * start, end: 2 * end, text: toByteText(text) }));
    return Buffer.from(formatUnifiedDiff(path, toByteText(this.text), splices, contextLineCount), 'latin1');
  }

  /** Where a position of the original text is after the edit. */
  public toEditedPosition(position: Position): Position {
    const { source, splices } = this;
    if (!this.mapPosition) {
      const edited = new Source(source.file, applySplices(source.text, splices));
      const mapOffset = createOffsetMapper(invertSplices(source.text, splices));
      this.mapPosition = (original) => edited.position(mapOffset(source.getOffset(original)));
    }
    return this.mapPosition(position);
  }

  private encode(text: string): Buffer {
    if (this.encoding === 'utf-8') return Buffer.from(text);
    const bytes = Buffer.from(text, 'utf16le');
    return this.encoding === 'utf-16be' ? bytes.swap16() : bytes;
  }
}

function readFileBytes(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw createReadError(file, error);
  }
}
