/** Replaces the text from `start` to `end`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** @param splices in the order of the text, with no overlap, except that an insertion may lie inside a deletion */
export function applySplices(text: string, splices: readonly Splice[], start: number = 0, end: number = text.length): string {
  let result = '';
  let offset = start;
  for (const splice of splices) {
    result += text.slice(offset, splice.start) + splice.text;
    offset = Math.max(offset, splice.end);
  }
  return result + text.slice(offset, end);
}

/** The index of the last of the ascending `values` that is at most `limit`, or -1. */
export function findLastAtMost(values: readonly number[], limit: number): number {
  let low = -1;
  let high = values.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (values[middle] <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Maps an offset in the result of `applySplices` to the original text. One inside inserted text maps to the start of its splice. */
export function createOffsetMapper(splices: readonly Splice[]): (offset: number) => number {
  let shift = 0;
  const resultStarts = splices.map(({ start, end, text }) => {
    const resultStart = start + shift;
    shift += text.length - (end - start);
    return resultStart;
  });
  return (offset) => {
    const index = findLastAtMost(resultStarts, offset);
    if (index === -1) return offset;
    const { start, end, text } = splices[index];
    const distanceFromEnd = offset - resultStarts[index] - text.length;
    return distanceFromEnd < 0 ? start : end + distanceFromEnd;
  };
}

/** The splices that turn the result of `applySplices` back into `text`. */
export function invertSplices(text: string, splices: readonly Splice[]): Splice[] {
  let shift = 0;
  return splices.map((splice) => {
    const start = splice.start + shift;
    shift += splice.text.length - (splice.end - splice.start);
    return { start, end: start + splice.text.length, text: text.slice(splice.start, splice.end) };
  });
}
