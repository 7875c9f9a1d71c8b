// A unified diff from splices. They say where the changes are, so it takes linear time where a text comparison would not.
import { applySplices, Splice } from './splice';

/** Replaces `oldCount` lines from `lineIndex` on. Each line includes its line feed. */
interface LineChange {
  readonly lineIndex: number;
  readonly oldCount: number;
  readonly newLines: readonly string[];
}

/** @param path relative to the directory in which `git apply` will run */
export function formatUnifiedDiff(path: string, text: string, splices: readonly Splice[], contextLineCount: number): string {
  const lines = splitLines(text);
  const hunks: LineChange[][] = [];
  for (const change of listLineChanges(text, lines, splices)) {
    const previous = hunks.at(-1)?.at(-1);
    if (previous && change.lineIndex - previous.lineIndex - previous.oldCount <= 2 * contextLineCount) hunks.at(-1)!.push(change);
    else hunks.push([change]);
  }

  let diff = `--- ${formatPath(`a/${path}`)}\n+++ ${formatPath(`b/${path}`)}\n`;
  let lineShift = 0;
  for (const changes of hunks) {
    const start = Math.max(0, changes[0].lineIndex - contextLineCount);
    let body = '';
    let next = start;
    let addedCount = 0;
    for (const { lineIndex, oldCount, newLines } of changes) {
      body += formatLines(' ', lines.slice(next, lineIndex)) + formatLines('-', lines.slice(lineIndex, lineIndex + oldCount)) + formatLines('+', newLines);
      next = lineIndex + oldCount;
      addedCount += newLines.length - oldCount;
    }
    const end = Math.min(lines.length, next + contextLineCount);
    diff += `@@ -${start + 1},${end - start} +${start + 1 + lineShift},${end - start + addedCount} @@\n${body}${formatLines(' ', lines.slice(next, end))}`;
    lineShift += addedCount;
  }
  return diff;
}

function listLineChanges(text: string, lines: readonly string[], splices: readonly Splice[]): LineChange[] {
  const changes: LineChange[] = [];
  let lineIndex = 0;
  let lineStart = 0;
  const advanceTo = (offset: number): void => {
    while (lineIndex < lines.length - 1 && lineStart + lines[lineIndex].length <= offset) lineStart += lines[lineIndex++].length;
  };
  for (let first = 0, last = 0; first < splices.length; first = last) {
    advanceTo(splices[first].start);
    const [firstLineIndex, start] = [lineIndex, lineStart];
    // The splices that share a line are one change.
    do advanceTo(splices[last++].end);
    while (last < splices.length && (splices[last].start < lineStart + lines[lineIndex].length || lineIndex === lines.length - 1));

    const oldLines = lines.slice(firstLineIndex, lineIndex + 1);
    const newLines = splitLines(applySplices(text, splices.slice(first, last), start, lineStart + lines[lineIndex].length));
    const maxCommonCount = Math.min(oldLines.length, newLines.length);
    let prefixCount = 0;
    while (prefixCount < maxCommonCount && oldLines[prefixCount] === newLines[prefixCount]) prefixCount++;
    let suffixCount = 0;
    while (prefixCount + suffixCount < maxCommonCount && oldLines.at(-1 - suffixCount) === newLines.at(-1 - suffixCount)) suffixCount++;
    changes.push({
      lineIndex: firstLineIndex + prefixCount,
      oldCount: oldLines.length - prefixCount - suffixCount,
      newLines: newLines.slice(prefixCount, newLines.length - suffixCount),
    });
  }
  return changes;
}

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function formatLines(prefix: string, lines: readonly string[]): string {
  return lines.map((line) => prefix + line + (line.endsWith('\n') ? '' : '\n\\ No newline at end of file\n')).join('');
}

/** As git writes a path: in C-style quotes if it has a special byte, and followed by a tab if it has a space. */
function formatPath(path: string): string {
  const escaped = Buffer.from(path).toString('latin1').replace(/[^ -~]|["\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return escaped !== path ? `"${escaped}"` : path.includes(' ') ? `${path}\t` : path;
}
