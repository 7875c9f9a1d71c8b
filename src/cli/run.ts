/* eslint-disable @typescript-eslint/no-require-imports -- a command's code is loaded only when it runs */
import { Command, EXIT, PROGRAM } from './command';
import { printError, printInputError, print } from './output';
import { version } from './version';
import { InputErrors } from '../blueprint/origin';
import { ValidationError, throwValidationError } from '../common/errors';
import { quote } from '../common/values';
import { InputError } from '../manifests/input-error';

const COMMANDS: Record<string, { summary: string; load(): Command }> = {
  check: { summary: 'find identity and token misconfigurations', load: () => require('./check').check },
  fix: { summary: 'repair findings in place', load: () => require('./fix').fix },
  inventory: { summary: 'list the tokens and files of each container', load: () => require('./inventory').inventory },
  policy: { summary: 'print admission policies that enforce the rules', load: () => require('./policy').policy },
  rotation: { summary: 'report and drive rotating credentials in clusters', load: () => require('./rotation').rotation },
  synth: { summary: 'apply a blueprint to manifests', load: () => require('./synth').synth },
};

const HELP = `Usage: ${PROGRAM} COMMAND [OPTIONS]

Commands:
${Object.entries(COMMANDS).map(([name, { summary }]) => `  ${name.padEnd(13)}${summary}`).join('\n')}

Options:
  -h, --help     show this help, or a command's
  -v, --version  show the version

Exit status: 0 success, 1 findings, 2 bad usage or unreadable input.
`;

function isHelp(arg: string): boolean {
  return arg === '--help' || arg === '-h';
}

function dispatch([name, ...args]: string[]): number | Promise<number> {
  if (name === undefined) {
    printError(HELP.trimEnd());
    return EXIT.badInput;
  }
  if (name === '--version' || name === '-v') {
    print(`${version}\n`);
  } else if (isHelp(name) || name === 'help') {
    print(args.length > 0 ? loadCommand(args[0]).help : HELP);
  } else if (args.some(isHelp)) {
    print(loadCommand(name).help);
  } else {
    return loadCommand(name).run(args);
  }
  return EXIT.clean;
}

function loadCommand(name: string): Command {
  return Object.hasOwn(COMMANDS, name) ? COMMANDS[name].load() : throwValidationError(`there is no command ${quote(name)}`, `use ${Object.keys(COMMANDS).join(', ')} or --help`);
}

/** Runs the program and returns its exit status. */
export async function runCli(args: string[]): Promise<number> {
  try {
    return await dispatch(args);
  } catch (error) {
    if (error instanceof InputError) printInputError(error);
    else if (error instanceof InputErrors) error.errors.forEach(printInputError);
    else if (error instanceof ValidationError) printError(`${PROGRAM}: ${error.message}`);
    else throw error;
    return EXIT.badInput;
  }
}
