import { FieldPath } from './values';

/** One misconfiguration, described for the user. */
export interface Problem {
  /** The cause and its consequence. */
  readonly message: string;
  readonly fix: string;
  /** The invalid field, relative to the value that was validated. */
  readonly fieldPath?: FieldPath;
}

/** Thrown for input that cannot be turned into a correct manifest. The caller knows the location and adds it. */
export class ValidationError extends Error {
  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(formatProblem).join('\n'));
  }
}

export function throwValidationError(message: string, fix: string, fieldPath?: FieldPath): never {
  throw new ValidationError([{ message, fix, fieldPath }]);
}

export function assertNoProblems(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new ValidationError(problems);
}

/** The problems of the ValidationError that `action` throws, if it throws one. */
export function collectProblems(action: () => unknown): readonly Problem[] {
  try {
    action();
    return [];
  } catch (error) {
    if (error instanceof ValidationError) return error.problems;
    throw error;
  }
}

export function formatProblem({ message, fix }: Problem): string {
  return `${message}; ${fix}`;
}

/** Runs `action`, which validates the value at `prefix`, and makes the field paths of its problems start there. */
export function prefixFieldPaths<T>(prefix: FieldPath, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof ValidationError)) throw error;
    throw new ValidationError(error.problems.map((problem) => ({ ...problem, fieldPath: [...prefix, ...problem.fieldPath ?? []] })));
  }
}
