// Loading the library file by file would add a quarter to the run time of a small app, so lib/index.js is one bundle.
import { buildSync } from 'esbuild';
import { dependencies, name, peerDependencies, version } from '../package.json';

/** Marks the classes as jsii's compiler does, for the runtimes of the other languages. */
const JSII_TYPE_INFORMATION = `for (const [type, value] of Object.entries(module.exports)) {
  if (typeof value === 'function') value[Symbol.for('jsii.rtti')] = { fqn: '${name}.' + type, version: '${version}' };
}`;

/** A module that the source loads with `require()` is evaluated, with its dependencies, only when a feature first needs it. */
export function bundleLibrary(): void {
  buildSync({
    entryPoints: ['src/index.ts'],
    outfile: 'lib/index.js',
    bundle: true,
    platform: 'node',
    target: 'node26',
    sourcemap: true,
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    footer: { js: JSII_TYPE_INFORMATION },
  });
}
