// Measures whole processes side by side. It needs bash, GNU time and taskset, and lib/ from `npx projen compile`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

const ROOT = join(__dirname, '..');

export interface Command {
  readonly name: string;
  /** The program and its arguments. It runs in the project's root, and its standard output is dropped. */
  readonly argv: readonly string[];
  /** The exit codes that count as success. Default: 0 only. */
  readonly exitCodes?: readonly number[];
  readonly env?: Record<string, string>;
}

export interface Cost {
  /** User and system time of all threads and child processes. */
  readonly seconds: number;
  /** Peak resident memory. */
  readonly megabytes: number;
}

/** A command that runs Node.js. */
export function createNodeCommand(name: string, ...args: string[]): Command {
  return { name, argv: [process.execPath, ...args] };
}

/** A command that runs the package's own program. */
export function createCliCommand(name: string, ...args: string[]): Command {
  return createNodeCommand(name, join(ROOT, 'lib/bin/cli.js'), ...args);
}

/** A new directory, removed when the benchmarks end. */
export function createTempDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'workload-identity-bench-'));
  if (tempDirectories.push(directory) === 1) process.on('exit', () => tempDirectories.forEach((path) => rmSync(path, { recursive: true })));
  return directory;
}

const tempDirectories: string[] = [];

/** The median cost of each command. They take turns, so that a busy spell falls on all of them. */
export async function measure(commands: readonly Command[], runs = 5): Promise<Cost[]> {
  const rounds = await repeatRounds(runs, async () => {
    const costs: Cost[] = [];
    for (const command of commands) costs.push(await measureOnce(command));
    return costs;
  });
  return commands.map((_, i) => computeMedianCost(rounds.map((round) => round[i])));
}

/**
 * The median cost of the first command, and then each other's median ratio to it. They run at once on one core, so that
 * any change in the machine's speed falls on them alike: taking turns cannot tell apart costs that lie within a fifth.
 */
export async function measureRatios(commands: readonly Command[], runs: number): Promise<Cost[]> {
  const pinned = commands.map((command) => ({ ...command, argv: ['taskset', '--cpu-list', '0', ...command.argv] }));
  const rounds = await repeatRounds(runs, () => Promise.all(pinned.map(measureOnce)));
  return commands.map((_, i) => computeMedianCost(rounds.map((round) => {
    return i === 0 ? round[0] : { seconds: round[i].seconds / round[0].seconds, megabytes: round[i].megabytes / round[0].megabytes };
  })));
}

/** BENCH_RUNS overrides `runs`. */
async function repeatRounds(runs: number, round: () => Promise<Cost[]>): Promise<Cost[][]> {
  const rounds: Cost[][] = [];
  while (rounds.length < Number(process.env.BENCH_RUNS ?? runs)) rounds.push(await round());
  return rounds;
}

function computeMedianCost(costs: readonly Cost[]): Cost {
  return { seconds: computeMedian(costs.map(({ seconds }) => seconds)), megabytes: computeMedian(costs.map(({ megabytes }) => megabytes)) };
}

/** Measures the commands and prints a table that holds each against the first. */
export async function compare(title: string, commands: readonly Command[], runs?: number): Promise<void> {
  const costs = await measure(commands, runs);
  printTable(title, ['', 'CPU time', 'Peak memory', `Time against ${commands[0].name}`], costs.map(({ seconds, megabytes }, i) => [
    commands[i].name,
    `${seconds.toFixed(3)} s`,
    `${megabytes.toFixed(0)} MB`,
    i === 0 ? '' : formatRatio(seconds, costs[0].seconds),
  ]));
}

export function printTable(title: string, header: readonly string[], rows: readonly (readonly string[])[]): void {
  console.log(`\n### ${title}\n\n${[header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}

/** The row for each case, worked out one after another. */
export async function toTableRows<Case>(cases: readonly Case[], row: (of: Case) => Promise<string[]>): Promise<string[][]> {
  const rows: string[][] = [];
  for (const each of cases) rows.push(await row(each));
  return rows;
}

function formatRatio(seconds: number, reference: number): string {
  return seconds < reference ? `${(reference / seconds).toFixed(2)}x faster` : `${(seconds / reference).toFixed(2)}x as long`;
}

// GNU time knows the peak memory, and the shell's own `time` counts milliseconds.
const TIMED = 'TIMEFORMAT="%3U %3S"; { time command time -q -f %M -o "$0/memory" "$@" 2>&3; } 3>&2 2>"$0/cpu"';

async function measureOnce({ name, argv, exitCodes = [0], env }: Command): Promise<Cost> {
  const directory = createTempDirectory();
  const child = spawn('bash', ['-c', TIMED, directory, ...argv], { cwd: ROOT, env: { ...process.env, LC_NUMERIC: 'C', ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  if (!exitCodes.includes(status)) throw new Error(`"${name}" failed with status ${status}: ${stderr.slice(-2000)}`);
  const [user, system] = readFileSync(join(directory, 'cpu'), 'utf8').split(' ').map(Number);
  return { seconds: user + system, megabytes: Number(readFileSync(join(directory, 'memory'), 'utf8')) * 1024 / 1e6 };
}

export function computeMedian(values: number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
