// Runs the external programs that commands depend on: kubectl, helm and kustomize.
import { execFile, ExecFileException } from 'node:child_process';
import pLimit from 'p-limit';
import { throwValidationError } from '../common/errors';
import { formatMebibytes, LIMITS } from '../manifests/limits';

export const DEFAULT_PROCESS_LIMIT = 8;
const limitConcurrency = pLimit(DEFAULT_PROCESS_LIMIT);

/** Sets how many processes `runSubprocess` runs at once. */
export function setProcessLimit(processCount: number): void {
  limitConcurrency.concurrency = processCount;
}

export interface SubprocessOptions {
  /** Counts from the start of the process, not from the time at which it was queued. */
  readonly timeoutSeconds: number;
  /** Added to the environment of this process. */
  readonly env?: Readonly<Record<string, string>>;
  /** Written to standard input. */
  readonly input?: string;
}

interface ProcessResult {
  readonly error: ExecFileException | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** A process that exited with a non-zero status or was killed. */
export class SubprocessError extends Error {
  /** @param stderr may quote the program's input, including Secret values */
  constructor(message: string, public readonly stderr: string = '') {
    super(message);
  }
}

/**
 * Runs `program` without a shell and returns its standard output. Calls beyond the process limit are queued.
 *
 * @throws SubprocessError if the process fails
 * @throws ValidationError if `program` cannot be started
 */
export async function runSubprocess(program: string, args: readonly string[], { timeoutSeconds, env, input }: SubprocessOptions): Promise<string> {
  const options = { env: { ...process.env, ...env }, timeout: timeoutSeconds * 1000, killSignal: 'SIGKILL', maxBuffer: LIMITS.fileBytes } as const;
  const { error, stdout, stderr } = await limitConcurrency(() => new Promise<ProcessResult>((resolve) => {
    const child = execFile(program, args, options, (...result) => resolve({ error: result[0], stdout: result[1], stderr: result[2] }));
    // A process that exits without reading its input reports the cause through its exit status.
    child.stdin?.on('error', () => undefined).end(input);
  }));
  if (!error) return stdout;
  if (error.syscall?.startsWith('spawn')) throwValidationError(`cannot run ${program} (${error.code})`, `install ${program} and add it to PATH`);
  if (error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') throw new SubprocessError(`${program} printed more than the limit of ${formatMebibytes(LIMITS.fileBytes)}`);
  if (error.killed) throw new SubprocessError(`${program} timed out after ${timeoutSeconds} s`);
  throw new SubprocessError(`${program} failed with ${error.signal ?? `exit status ${error.code}`}`, stderr);
}
