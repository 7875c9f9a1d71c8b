// `check` compared with conftest, which evaluates three of the same rules. conftest is installed with micromamba.
import assert from 'node:assert';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { createTokenWorkload } from './check-workloads';
import { writeFleet } from './fleet';
import { createCliCommand, measure, printTable, toTableRows } from './measure';
import { installTool } from '../test/tools/install-tool';

export async function run(): Promise<void> {
  const conftest = join(installTool('conftest=0.68.0'), 'conftest');
  const rows = await toTableRows([[1, 'file'], [1000, 'file'], [1000, 'files']] as const, async ([workloads, layout]) => {
    const path = writeFleet(workloads, layout, createTokenWorkload);
    const argv = [conftest, 'test', '--policy=bench/programs/identity.rego', '--output=json', path];
    // conftest also exits 1 if the policy does not compile.
    const results: { failures?: unknown[] }[] = JSON.parse(spawnSync(argv[0], argv.slice(1), { encoding: 'utf8', maxBuffer: 2 ** 28 }).stdout);
    assert.equal(results.flatMap(({ failures = [] }) => failures).length, Math.ceil(workloads / 10));
    const [checkCost, conftestCost] = await measure([
      { ...createCliCommand('check', 'check', path, '--format=json'), exitCodes: [1] },
      { name: 'conftest', argv, exitCodes: [1] },
    ]);
    return [`${workloads}${layout === 'files' ? ', a file each' : ''}`, `${checkCost.seconds.toFixed(2)} s`, `${conftestCost.seconds.toFixed(2)} s (${(conftestCost.seconds / checkCost.seconds).toFixed(1)}x)`];
  });
  printTable('check against conftest', ['Workloads', '`check`, all rules', 'conftest 0.68.0, three rules'], rows);
}
