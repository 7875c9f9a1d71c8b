import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { styleText } from 'node:util';
import { throwValidationError } from '../common/errors';
import { escapeControlCharacters } from '../common/escape';
import { InputError, formatLocation, describeSystemError } from '../manifests/input-error';

const STDOUT = 1;
const STDERR = 2;

/** Writes synchronously, so that a failure reaches the exit status. A closed pipe, as after `head`, is not a failure. */
function writeAll(descriptor: number, text: string | Buffer): void {
  const bytes = typeof text === 'string' ? Buffer.from(text) : text;
  for (let offset = 0; offset < bytes.length;) {
    try {
      offset += writeSync(descriptor, bytes, offset);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EPIPE' || descriptor === STDERR && code !== 'EAGAIN') return;
      if (code !== 'EAGAIN') throwValidationError(`cannot write to standard output (${describeSystemError(error)})`, 'free some space, or send it elsewhere');
      // Another process has made the pipe non-blocking, and it is full.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

export function print(text: string | Buffer): void {
  writeAll(STDOUT, text);
}

/** Prints a report that is too large to hold as one string. */
export function printAll(parts: Iterable<string>): void {
  let pending = '';
  for (const part of parts) {
    pending += part;
    if (pending.length < 2 ** 16) continue;
    print(pending);
    pending = '';
  }
  print(pending);
}

export function printError(line: string): void {
  writeAll(STDERR, `${line}\n`);
}

export function printInputError(error: InputError): void {
  printError(escapeControlCharacters(`${formatLocation(error)}: ${error.message}`));
}

export type Colorize = (style: Parameters<typeof styleText>[0], text: string) => string;

/** Colors text only if standard output is a terminal. */
export function createColorizer(): Colorize {
  return isatty(STDOUT) && process.stdout.hasColors() ? styleText : (_, text) => text;
}

/** A JSON array, with one item on each line. */
export function* formatJsonArray<T>(items: Iterable<T>, transformItem: (item: T) => unknown = (item) => item): Generator<string> {
  let separator = '[\n';
  for (const item of items) {
    yield separator + JSON.stringify(transformItem(item));
    separator = ',\n';
  }
  yield separator === '[\n' ? '[]' : '\n]';
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
