import { closeSync, Dirent, existsSync, fstatSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, describeSystemError } from './input-error';
import { LIMITS, formatMebibytes } from './limits';
import { Source } from './source';
import { addIfAbsent } from '../common/sets';

/** The path that means standard input. */
export const STDIN = '-';
/** The file name of standard input in reports. */
export const STDIN_NAME = '<stdin>';

export const BINARY_FILE = 'is a binary file; give YAML or JSON text, in UTF-8 or in UTF-16 with a byte-order mark';

const MANIFEST_FILE = /\.(?:ya?ml|json)$/i;
const SKIPPED_DIRECTORIES = ['node_modules', '.git'];

/**
 * The files at or below `paths`, each once, sorted by name within a directory.
 *
 * @param skipped the real paths of directories and files that are read only if they are in `paths`
 * @param isExcluded whether to omit a file or directory; `root` is the element of `paths` under which it was found
 */
export function* findFiles(
  paths: readonly string[], skipped: readonly string[] = [], isExcluded: (path: string, root: string) => boolean = () => false,
): Generator<string | InputError> {
  const visited = new Set<string>();
  for (const path of paths) yield* visitPath(path, path);

  function* visitPath(path: string, root: string): Generator<string | InputError> {
    if (path !== STDIN && isExcluded(path, root)) return;
    const isExplicit = path === root;
    try {
      const stats = path === STDIN ? undefined : statSync(path);
      if (stats?.isDirectory()) {
        const realPath = realpathSync.native(path);
        if (isExplicit || !skipped.includes(realPath)) yield* walkDirectory(path, realPath, root);
      } else if (stats?.isFile()) {
        if ((isExplicit || MANIFEST_FILE.test(path)) && addIfAbsent(visited, realpathSync.native(path))) yield path;
      } else if (isExplicit && addIfAbsent(visited, path)) {
        yield path;
      }
    } catch (error) {
      const isDanglingLink = ['ENOENT', 'ELOOP'].includes((error as NodeJS.ErrnoException).code!);
      if (isExplicit || !isDanglingLink || MANIFEST_FILE.test(path)) yield createReadError(path, error);
    }
  }

  function* walkDirectory(directory: string, realPath: string, root: string): Generator<string | InputError> {
    if (!addIfAbsent(visited, realPath)) return;
    const [prefix, realPrefix] = [directory, realPath].map(toPathPrefix);
    for (const entry of readdirSync(directory, { withFileTypes: true }).sort(compareNames)) {
      if (!entry.isFile()) {
        if (!SKIPPED_DIRECTORIES.includes(entry.name)) yield* visitPath(prefix + entry.name, root);
      } else if (MANIFEST_FILE.test(entry.name)) {
        const file = prefix + entry.name;
        const realFile = prefix === realPrefix ? file : realPrefix + entry.name;
        if (!skipped.includes(realFile) && !isExcluded(file, root) && addIfAbsent(visited, realFile)) yield file;
      }
    }
  }
}

/** The text to which a name is appended to join it to `directory`. */
function toPathPrefix(directory: string): string {
  return join(directory, '_').slice(0, -1);
}

function compareNames(a: Dirent, b: Dirent): number {
  return a.name < b.name ? -1 : 1;
}

export function createReadError(file: string, error: unknown): InputError {
  return new InputError(`cannot be read (${describeSystemError(error)}); check the path and its permissions`, file);
}

/** The text of one file, pipe or standard input. Throws an InputError. */
export function readSource(path: string): Source {
  const file = path === STDIN ? STDIN_NAME : path;
  let fd: number | undefined;
  try {
    fd = path === STDIN ? 0 : openSync(path, 'r');
    const text = decodeText(readBytes(fd, file));
    if (text.includes('\0')) throw new InputError(BINARY_FILE, file);
    return new Source(file, normalizeLineBreaks(text));
  } catch (error) {
    throw error instanceof InputError ? error : createReadError(file, error);
  } finally {
    if (fd) closeSync(fd);
  }
}

const UTF8 = new TextDecoder();
const UTF16_MARKS = new Map([[0xfffe, 'utf-16le'], [0xfeff, 'utf-16be']]);

/** As for kubectl, text is UTF-8 unless its byte-order mark says UTF-16. */
export function detectEncoding(bytes: Buffer): string {
  return (bytes.length >= 2 && UTF16_MARKS.get(bytes.readUInt16BE())) || UTF8.encoding;
}

function decodeText(bytes: Buffer): string {
  const encoding = detectEncoding(bytes);
  return (encoding === UTF8.encoding ? UTF8 : new TextDecoder(encoding)).decode(bytes);
}

/** YAML ends a line at a carriage return on its own too. The result has the same length. */
export function normalizeLineBreaks(text: string): string {
  return text.includes('\r') ? text.replace(/\r(?!\n)/g, '\n') : text;
}

/** Whether `path` is standard input or another stream. */
export function isPipe(path: string): boolean {
  if (path === STDIN || path === '/dev/stdin') return true;
  const stats = existsSync(path) ? statSync(path) : undefined;
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** Most files fit in this, and so need no buffer of their own. */
const FIRST_BUFFER = Buffer.allocUnsafeSlow(2 ** 16);

/** The bytes are valid until the next call. */
function readBytes(fd: number, file: string): Buffer {
  let buffer = FIRST_BUFFER;
  let size = 0;
  for (let count = readChunk(fd, buffer, size); count > 0; count = readChunk(fd, buffer, size)) {
    size += count;
    if (size < buffer.length) continue;
    // A pipe has no size, and may have no end.
    const minimumSize = Math.max(size, fstatSync(fd).size);
    if (minimumSize > LIMITS.fileBytes) throw new InputError(`is larger than the limit of ${formatMebibytes(LIMITS.fileBytes)}; split it, by namespace for example`, file);
    const larger = Buffer.allocUnsafe(Math.min(Math.max(minimumSize, 2 * size), LIMITS.fileBytes) + 1);
    buffer.copy(larger);
    buffer = larger;
  }
  return buffer.subarray(0, size);
}

/** Waits for data even when another process has made the pipe non-blocking. Returns 0 at its end. */
function readChunk(fd: number, buffer: Buffer, offset: number): number {
  for (;;) {
    try {
      return readSync(fd, buffer, offset, buffer.length - offset, null);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') return 0;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}
