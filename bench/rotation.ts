// The bundled rotator over many certificates, against an API server in memory. It reports its own cost in its last line.
import { printTable } from './measure';
import { runProgram } from '../test/rotation/api-server';
import { RotationFixture } from '../test/rotation/fixture';

async function measureRun(fixture: RotationFixture): Promise<string[]> {
  const { status, stdout, stderr } = await runProgram(fixture);
  const figures = /(\d+) reads, (\d+) writes, \S+ s, (\S+ s) of CPU, (\d+ MiB)/.exec(stdout);
  if (status !== 0 || !figures) throw new Error(`the rotator failed: ${stderr}`);
  return figures.slice(1);
}

export async function run(): Promise<void> {
  const rows: string[][] = [];
  for (const length of [10, 1000, 2000]) {
    const certificates = Array.from({ length }, (_, index) => ({ name: `service-${index}`, dnsNames: [`service-${index}.shop.svc`] }));
    const fixture = new RotationFixture({ kind: 'CertificateAuthority', name: 'shop', certificates });
    rows.push([String(length), 'issues every certificate', ...await measureRun(fixture)], [String(length), 'has nothing to do', ...await measureRun(fixture)]);
  }
  printTable('One run of the rotator', ['Certificates', 'The run', 'Reads', 'Writes', 'CPU time', 'Peak memory'], rows);
}
