// `fix` beside `check` on the same manifests. Each run of `fix` starts from a copy, whose cost it includes.
import { notDeepStrictEqual } from 'node:assert';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTokenWorkload } from './check-workloads';
import { createWorkload, writeFleet } from './fleet';
import { createCliCommand, createTempDirectory, measure, printTable, toTableRows } from './measure';

/** One in ten has a decimal mode. */
function createModeWorkload(index: number): object[] {
  const [serviceAccount, deployment] = createTokenWorkload(index);
  if (index % 10 === 5) deployment.spec.template.spec.volumes[0].projected.defaultMode = 440;
  return [serviceAccount, deployment];
}

const REPAIRS = { 'A mode in one workload of ten': createModeWorkload, 'The API token of every workload': createWorkload };

export async function run(): Promise<void> {
  const cases = Object.entries(REPAIRS).flatMap((repair) => [[1000, 9], [10_000, 3]].map(([count, runs]) => ({ repair, count, runs })));
  const rows = await toTableRows(cases, async ({ repair: [description, createObjects], count, runs }) => {
    const path = writeFleet(count, 'file', createObjects);
    const copy = join(createTempDirectory(), 'fleet.yaml');
    const [check, fix] = await measure([
      { ...createCliCommand('check', 'check', path), exitCodes: [0, 1] },
      { name: 'fix', argv: ['bash', '-c', 'cp "$0" "$1" && exec "${@:2}" "$1"', path, copy, ...createCliCommand('fix', 'fix').argv], exitCodes: [0, 1] },
    ], runs);
    notDeepStrictEqual(readFileSync(copy), readFileSync(path));
    return [
      description,
      `${count}`,
      `${check.seconds.toFixed(2)} s, ${check.megabytes.toFixed(0)} MB`,
      `${(fix.seconds / check.seconds).toFixed(2)}x, ${fix.megabytes.toFixed(0)} MB`,
    ];
  });
  printTable('fix against check', ['Repair', 'Workloads', '`check`', '`fix`'], rows);
}
