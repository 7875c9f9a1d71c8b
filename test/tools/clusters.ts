// Starts disposable clusters for a program that runs outside them. `cluster.sh run` enters one cluster only.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLUSTER_SCRIPT } from './install-tool';

async function runScript(home: string | undefined, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(CLUSTER_SCRIPT, args, { env: { ...process.env, K8S_FIXTURE_HOME: home }, maxBuffer: 2 ** 28 })).stdout;
}

export class DisposableCluster {
  /** Creates a home of its own that links to the programs and images of the default home. */
  public static async create(): Promise<DisposableCluster> {
    await runScript(process.env.K8S_FIXTURE_HOME, 'install');
    const defaultHome = (await runScript(process.env.K8S_FIXTURE_HOME, 'home')).trim();
    mkdirSync(join(defaultHome, 'disposable'), { recursive: true });
    const home = mkdtempSync(join(defaultHome, 'disposable/cluster-'));
    for (const name of readdirSync(defaultHome).filter((entry) => /^(kubernetes-.*|debian|images)$/.test(entry))) symlinkSync(join(defaultHome, name), join(home, name));
    return new DisposableCluster(home);
  }

  private constructor(public readonly home: string) {}

  public async start(): Promise<void> {
    await runScript(this.home, 'up');
  }

  public runKubectl(...args: string[]): Promise<string> {
    return runScript(this.home, 'run', 'kubectl', ...args);
  }

  public async createObjects(items: object[]): Promise<void> {
    const file = join(this.home, 'objects.json');
    writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    await this.runKubectl('create', '--save-config', '--validate=false', '-f', file);
  }

  public async [Symbol.asyncDispose](): Promise<void> {
    await runScript(this.home, 'down');
    rmSync(this.home, { recursive: true });
  }
}
