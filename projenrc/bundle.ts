// Writes what ships beside the compiler's output: the library and the programs, bundled so that they start fast, and the schema.
import { rmSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { writeBlueprintSchema } from './blueprint-schema';
import { bundleLibrary } from './bundle-library';
import { bundleRotator } from './bundle-rotator';

rmSync('lib/bin', { recursive: true, force: true });
bundleRotator();
bundleLibrary();
buildSync({ entryPoints: ['src/cli/main.ts'], outfile: 'lib/bin/cli.js', bundle: true, platform: 'node', target: 'node26', minifyWhitespace: true, sourcemap: true });
writeBlueprintSchema('lib/blueprint.schema.json');
