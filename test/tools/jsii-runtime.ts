// A minimal client of the jsii kernel. It speaks the protocol of the Python and Go runtimes: one JSON message on each line.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createTempDirectory } from '../temp-directory';

/** Its `webpack` directory is the bundle of `@jsii/kernel` that the Python and Go runtimes embed and start. */
const RUNTIME_PACKAGE = '@jsii/runtime@1.140.0';

/** Packs a directory or a published package, and returns the tarball's path. */
export function packPackage(specification: string) {
  const cwd = createTempDirectory();
  return join(cwd, execFileSync('npm', ['pack', '--silent', '--ignore-scripts', specification], { cwd, encoding: 'utf8' }).trim().split('\n').at(-1)!);
}

export function extractPackage(tarball: string) {
  const cwd = createTempDirectory();
  execFileSync('tar', ['-xzf', tarball], { cwd });
  return join(cwd, 'package');
}

export async function startKernel() {
  const program = join(extractPackage(packPackage(RUNTIME_PACKAGE)), 'webpack/bin/jsii-runtime.js');
  const env = { ...process.env, JSII_RUNTIME_PACKAGE_CACHE: 'disabled', JSII_SILENCE_WARNING_UNTESTED_NODE_VERSION: '1' };
  const child = spawn(process.execPath, [program], { cwd: createTempDirectory(), env, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const readMessage = async () => JSON.parse((await lines.next()).value!);
  await readMessage();

  async function sendRequest(api: string, parameters: object) {
    child.stdin.write(`${JSON.stringify({ api, ...parameters })}\n`);
    const { ok, error } = await readMessage();
    if (error) throw new Error(error);
    return ok;
  }

  return {
    load(directory: string, tarball = packPackage(directory)) {
      const { name, version } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
      return sendRequest('load', { name, version, tarball });
    },
    create: (fqn: string, ...args: unknown[]) => sendRequest('create', { fqn, args }),
    invoke: async (objref: object, method: string, ...args: unknown[]) => (await sendRequest('invoke', { objref, method, args })).result,
    invokeStatic: async (fqn: string, method: string, ...args: unknown[]) => (await sendRequest('sinvoke', { fqn, method, args })).result,
    async stop() {
      child.stdin.end(`${JSON.stringify({ exit: 0 })}\n`);
      await once(child, 'exit');
    },
  };
}

export type Kernel = Awaited<ReturnType<typeof startKernel>>;
