/** Compressed, because `kubectl apply` copies a ConfigMap into an annotation of at most 256 KiB, and a Helm release has at most 1 MiB. */
export const PROGRAM_FILE = 'rotator.js.br';

/** The bundled rotator in base 64. It is a module, not a file that is read, so that a bundler includes it in an app. */
export function loadRotatorProgram(): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- the build writes it
  return require('../../lib/bin/rotator-program.json');
}

/** The command that runs the program from a directory. */
export function getRotatorCommand(directory: string): string[] {
  return ['node', '--eval', `eval(zlib.brotliDecompressSync(fs.readFileSync(${JSON.stringify(`${directory}/${PROGRAM_FILE}`)})).toString())`];
}
