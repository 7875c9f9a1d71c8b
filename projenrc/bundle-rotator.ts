import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { buildSync } from 'esbuild';

const OUTFILE = 'lib/bin/rotator.js';
const COMPRESSED_FILE = 'lib/bin/rotator-program.json';

/** The licence of the package in `directory`. */
function readLicenceNotice(directory: string): string {
  const { name, version } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
  const licence = readdirSync(directory).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${directory} is bundled into the rotator but has no licence file`);
  return `${name} ${version}\n\n${readFileSync(join(directory, licence), 'utf8').trim()}`;
}

/** Writes the rotator with the licences of what it contains, and the compressed copy that goes into manifests. */
export function bundleRotator(): void {
  const { outputFiles, metafile } = buildSync({
    entryPoints: ['src/rotation/rotator/main.ts'],
    outfile: OUTFILE,
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node26',
    mainFields: ['module', 'main'],
    legalComments: 'none',
    metafile: true,
    write: false,
  });
  const directories = new Set(Object.keys(metafile.outputs[OUTFILE].inputs).flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...directories].sort().map(readLicenceNotice).join('\n\n---\n\n').replaceAll('*/', '* /');
  const program = `${outputFiles[0].text}/*! This program contains the following packages.\n\n${notices}\n*/\n`;
  mkdirSync(dirname(OUTFILE), { recursive: true });
  writeFileSync(OUTFILE, program);
  writeFileSync(COMPRESSED_FILE, JSON.stringify(brotliCompressSync(program).toString('base64')));
}
