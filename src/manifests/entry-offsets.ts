// Where the keys and items of a span start, in a few bytes each, so that a finding is located without a second parse.

/** Of each entry: its offset, the length of its key as written, and the index of the entry after its descendants. */
const FIELD_COUNT = 3;
/** The key length of an item of a list, and of the root. */
const NO_KEY = 0;
/** It bounds the cost of `findOffset`, which scans the siblings at each depth. */
const MAX_ENTRY_COUNT = 2048;
const MAX_TEXT_LENGTH = 2 ** 16 - 1;
const BLOCK_LENGTH = 2 ** 16 - 1;

/** Many spans share a block. The next span overwrites the entries of one that was not retained. */
let block = new Uint16Array(BLOCK_LENGTH);
let retainedLength = 0;

/** The entries of one span in the order of its text, each before its descendants. The first is the root. */
export class EntryOffsets {
  private readonly fields: Uint16Array;
  private readonly start: number;
  private end: number;
  private isValid: boolean;

  constructor(textLength: number) {
    if (retainedLength + FIELD_COUNT * MAX_ENTRY_COUNT > BLOCK_LENGTH) [block, retainedLength] = [new Uint16Array(BLOCK_LENGTH), 0];
    this.fields = block;
    this.start = this.end = retainedLength;
    this.isValid = textLength <= MAX_TEXT_LENGTH;
  }

  /**
   * Returns the index for `endEntry`.
   *
   * @param offset negative for an empty item
   */
  public startEntry(offset: number, keyLength: number = NO_KEY): number {
    const index = this.end;
    this.isValid &&= index - this.start < FIELD_COUNT * MAX_ENTRY_COUNT;
    if (!this.isValid) return index;
    this.fields[index] = Math.max(offset, 0);
    this.fields[index + 1] = keyLength;
    this.end += FIELD_COUNT;
    return index;
  }

  public endEntry(index: number): void {
    if (this.isValid) this.fields[index + 2] = this.end;
  }

  /** For a span whose value differs from its text in structure or in a key, as with an alias, a merge or an escape. */
  public invalidate(): void {
    this.isValid = false;
  }

  /** Undefined if the entries do not describe the span. It must be called before the next span is composed. */
  public retain(): EntryOffsets | undefined {
    if (!this.isValid) return undefined;
    retainedLength = this.end;
    return this;
  }

  /** The offset in `text`, the text of the span, of the deepest part of the path that exists and is not empty. */
  public findOffset(text: string, path: readonly (string | number)[]): number {
    let offset = 0;
    let entry: number | undefined = this.start;
    for (let depth = 0; entry !== undefined; depth++) {
      offset = Math.max(offset, this.fields[entry]);
      entry = depth < path.length ? this.findChild(text, entry, String(path[depth])) : undefined;
    }
    return offset;
  }

  /** Of duplicate keys, the last is in effect. */
  private findChild(text: string, parent: number, key: string): number | undefined {
    const { fields } = this;
    let found: number | undefined;
    for (let child = parent + FIELD_COUNT, itemIndex = 0; child < fields[parent + 2]; child = fields[child + 2], itemIndex++) {
      const offset = fields[child];
      const keyLength = fields[child + 1];
      if (keyLength === NO_KEY ? String(itemIndex) === key : isKey(text, offset, keyLength, key)) found = child;
    }
    return found;
  }
}

/** Whether the `length` characters at `offset` are `key`, plain or in quotes. */
function isKey(text: string, offset: number, length: number, key: string): boolean {
  const quoteLength = text[offset] === '"' || text[offset] === '\'' ? 1 : 0;
  return length === key.length + 2 * quoteLength && text.startsWith(key, offset + quoteLength);
}
