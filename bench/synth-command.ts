import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createCliCommand, Command, createTempDirectory } from './measure';
import { InputError } from '../src/manifests/input-error';
import { readManifests } from '../src/manifests/read';
import { toYaml } from '../src/manifests/write';

interface SynthOptions {
  readonly attachTo?: object[];
  readonly secure?: object[];
  readonly outputDirectory?: string;
}

/** Gives every Deployment one identity, with every rule on. */
export function createSynthCommand(name: string, resources: string, options: SynthOptions): Command {
  const { attachTo = [{ kind: 'Deployment' }], secure, outputDirectory = createTempDirectory() } = options;
  const blueprint = join(createTempDirectory(), 'blueprint.yaml');
  const identity = { name: 'orders', audience: 'orders', mountPath: '/var/run/orders', attachTo };
  writeFileSync(blueprint, toYaml({ resources: [resources], identities: [identity], secure }));
  return createCliCommand(name, 'synth', blueprint, '--output', outputDirectory);
}

export function readObjects(path: string): object[] {
  return [...readManifests([path])].map((manifest) => {
    if (manifest instanceof InputError) throw manifest;
    return manifest.object;
  });
}
