import { parseArgs, ParseArgsConfig } from 'node:util';
import { DNS_LABEL } from '../common/dns-label';
import { throwValidationError } from '../common/errors';
import { quote } from '../common/values';

export const PROGRAM = 'cdk8s-workload-identity';

export const EXIT = { clean: 0, findings: 1, badInput: 2 } as const;

/** A subcommand. It throws a ValidationError for bad usage and an InputError for unusable input. */
export interface Command {
  readonly help: string;
  run(args: string[]): number | Promise<number>;
}

export function parseOptions<Options extends ParseArgsConfig['options']>(
  args: string[], options: Options,
): ReturnType<typeof parseArgs<{ options: Options; allowPositionals: true }>> {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    const cause = (error as Error).message.split(/\.\s/)[0];
    return throwValidationError(cause[0].toLowerCase() + cause.slice(1), 'see --help');
  }
}

export function parseChoice<Choice extends string>(option: string, value: string, choices: readonly Choice[]): Choice {
  return choices.find((choice) => choice === value) ?? throwValidationError(`--${option} cannot be ${quote(value)}`, `use ${choices.join(', ')}`);
}

export function validateNamespaceOption(namespace: string | undefined): void {
  if (namespace !== undefined && !DNS_LABEL.test(namespace)) {
    throwValidationError(`--namespace ${quote(namespace)} is not a namespace name`, 'use at most 63 lower-case letters, digits and inner dashes');
  }
}
