// `check` compared with Checkov and Trivy, both offline and limited to Kubernetes checks. They are installed with micromamba.
import { join } from 'node:path';
import { createTokenWorkload } from './check-workloads';
import { writeFleet } from './fleet';
import { createCliCommand, measure, printTable, toTableRows, createTempDirectory } from './measure';
import { installTool } from '../test/tools/install-tool';

export async function run(): Promise<void> {
  const [checkov, trivy] = [join(installTool('checkov=3.2.489'), 'checkov'), join(installTool('trivy=0.70.0'), 'trivy')];
  const rows = await toTableRows([[1, 'file'], [1000, 'file'], [1000, 'files']] as const, async ([workloads, layout]) => {
    const path = writeFleet(workloads, layout, createTokenWorkload);
    const [checkCost, ...scannerCosts] = await measure([
      { ...createCliCommand('check', 'check', path, '--format=json'), exitCodes: [1] },
      {
        name: 'Checkov',
        argv: [checkov, layout === 'file' ? '--file' : '--directory', path, '--framework=kubernetes', '--skip-download', '--quiet', '--compact', '--output=json'],
        env: { CKV_SKIP_PACKAGE_UPDATE_CHECK: 'true' },
        exitCodes: [1],
      },
      {
        name: 'Trivy',
        argv: [
          trivy, 'config', path, '--misconfig-scanners=kubernetes', '--skip-check-update', '--skip-version-check', '--disable-telemetry',
          `--cache-dir=${createTempDirectory()}`, '--cache-backend=memory', '--timeout=30m', '--quiet', '--format=json', '--exit-code=1',
        ],
        exitCodes: [1],
      },
    ], 1);
    return [
      `${workloads}${layout === 'files' ? ', a file each' : ''}`,
      `${checkCost.seconds.toFixed(2)} s`,
      ...scannerCosts.map(({ seconds }) => `${seconds.toFixed(1)} s (${(seconds / checkCost.seconds).toFixed(0)}x)`),
    ];
  });
  printTable('check against other scanners', ['Workloads', '`check`', 'Checkov 3.2.489', 'Trivy 0.70.0'], rows);
}
