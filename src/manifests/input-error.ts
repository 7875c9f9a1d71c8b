import { getSystemErrorMap } from 'node:util';

/** A position in a file. Both numbers start at 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Input that cannot be used. The message gives the cause and the fix, and never quotes a manifest, which may be a Secret. */
export class InputError extends Error {
  public readonly line?: number;
  public readonly column?: number;

  constructor(message: string, public readonly file: string, position?: Position) {
    super(message);
    this.name = 'InputError';
    this.line = position?.line;
    this.column = position?.column;
  }
}

/** `file:line:column`, or the file alone. */
export function formatLocation({ file, line, column }: { file: string } & Partial<Position>): string {
  return line === undefined ? file : `${file}:${line}:${column}`;
}

/** The operating system's description of a failed call, such as `permission denied`. Any other error is thrown again. */
export function describeSystemError(error: unknown): string {
  const known = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0);
  if (!known) throw error;
  return known[1];
}

/** Runs one step of reading, and returns its InputError instead of throwing it. */
export function catchInputError<T>(step: () => T): T | InputError {
  try {
    return step();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}
