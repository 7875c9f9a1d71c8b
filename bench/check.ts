// `check` and `inventory` compared with a bare js-yaml parse of the same bytes, and compared with Node.js doing nothing.
import { createChartWorkload, createTokenWorkload } from './check-workloads';
import { Layout, writeFleet } from './fleet';
import { createCliCommand, measure, createNodeCommand, printTable, toTableRows } from './measure';

const SHAPES = {
  plain: { label: '', createObjects: (index: number) => createTokenWorkload(index) },
  faulty: { label: ', all with a finding', createObjects: (index: number) => createTokenWorkload(index, true) },
  chart: { label: ', as charts', createObjects: createChartWorkload },
};

const CASES: [workloads: number, layout: Layout, runs: number, shape?: keyof typeof SHAPES][] = [
  [1, 'file', 21],
  [1000, 'file', 9],
  [1000, 'files', 9],
  [10_000, 'file', 15],
  [10_000, 'files', 15],
  [10_000, 'file', 15, 'faulty'],
  [10_000, 'file', 5, 'chart'],
  [10_000, 'files', 5, 'chart'],
];

export async function run(): Promise<void> {
  const rows = await toTableRows(CASES, async ([workloads, layout, runs, shape = 'plain']) => {
    const path = writeFleet(workloads, layout, SHAPES[shape].createObjects);
    const [reference, ...costs] = await measure([
      workloads === 1 ? createNodeCommand('node -e 0', '-e', '0') : createNodeCommand('js-yaml', 'bench/programs/bare-parse.js', path),
      { ...createCliCommand('check', 'check', path), exitCodes: [1] },
      createCliCommand('inventory', 'inventory', path),
    ], runs);
    return [
      `${workloads}${layout === 'files' ? ', a file each' : ''}${SHAPES[shape].label}`,
      `${workloads === 1 ? '`node -e 0`' : 'js-yaml'}: ${reference.seconds.toFixed(3)} s`,
      ...costs.map(({ seconds, megabytes }) => `${(seconds / reference.seconds).toFixed(2)}x, ${megabytes.toFixed(0)} MB`),
    ];
  });
  printTable('check and inventory', ['Workloads', 'Reference', '`check`', '`inventory`'], rows);
}
