import { IConstruct } from 'constructs';
import { formatProblem, Problem, ValidationError } from '../common/errors';
import { escapeControlCharacters } from '../common/escape';

export function formatConstructProblem(path: string, problem: Problem): string {
  return escapeControlCharacters(`${path || 'the app'}: ${formatProblem(problem)}`);
}

/** Runs `action`, and turns a ValidationError into an error that starts each problem with the path of a construct. */
export function withConstructPath<T>(construct: IConstruct | string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof ValidationError)) throw error;
    const path = typeof construct === 'string' ? construct : construct.node.path;
    throw new Error(error.problems.map((problem) => formatConstructProblem(path, problem)).join('\n'));
  }
}
