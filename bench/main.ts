// `npm run bench -- NAME...` calls run() of each bench/NAME.ts, and of them all when none is named.
import { readdirSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';

async function main(names: string[]): Promise<void> {
  const known = readdirSync(__dirname)
    .filter((file) => file.endsWith('.ts') && /^export (?:async )?function run\(/m.test(readFileSync(join(__dirname, file), 'utf8')))
    .map((file) => basename(file, '.ts'));
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) {
    console.error(`there is no benchmark "${unknown}"; choose from ${known.join(', ')}`);
    process.exitCode = 2;
    return;
  }
  console.log(`Node.js ${process.version} on ${cpus().length} x ${cpus()[0].model}`);
  for (const name of names.length > 0 ? names : known) {
    const benchmark = await import(pathToFileURL(join(__dirname, `${name}.ts`)).href);
    await benchmark.run();
  }
}

void main(process.argv.slice(2));
