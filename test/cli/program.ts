import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

/** The bundle that `npx projen compile` writes, which is what users run. */
export const CLI = join(__dirname, '../../lib/bin/cli.js');

export function runCommand(args: string[], options: { input?: string | Buffer; cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], { encoding: 'utf8', maxBuffer: 2 ** 28, ...options });
  return { status, stdout, stderr };
}
