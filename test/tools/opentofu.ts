// Runs OpenTofu offline: providers come from a local directory, and every version and metadata look-up is off.
import { spawnSync } from 'node:child_process';
import { globSync, mkdirSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { installTool } from './install-tool';
import { createTempDirectory } from '../temp-directory';

const OPENTOFU = 'opentofu=1.11.5';
const PROVIDER_VERSIONS = { aws: '6.46.0', azuread: '3.8.0', azurerm: '4.74.0', google: '7.33.0', vault: '5.9.0' };

/** It replaces the caller's environment, so no credential or configuration of the machine is used. */
const OFFLINE_ENVIRONMENT = {
  CHECKPOINT_DISABLE: '1',
  TF_INPUT: '0',
  TF_CLI_ARGS: '-no-color',
  AWS_EC2_METADATA_DISABLED: 'true',
  ARM_USE_CLI: 'false',
  ARM_USE_MSI: 'false',
  ARM_USE_OIDC: 'false',
  ARM_PROVIDER_ENHANCED_VALIDATION: 'false',
  NO_GCE_CHECK: 'true',
  GOOGLE_OAUTH_ACCESS_TOKEN: 'dummy',
};

/** Initializes a root module of `files`, and returns a function that runs a command in it and returns the standard output. */
export function initRootModule(files: Record<string, string>, providers: (keyof typeof PROVIDER_VERSIONS)[], variables: object = {}) {
  const program = join(installTool(OPENTOFU), 'tofu');
  const env = { ...OFFLINE_ENVIRONMENT, HOME: createTempDirectory(), ...variables };
  const runIn = (cwd: string, args: string[]) => {
    const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
    if (status !== 0) throw new Error(`tofu ${args.join(' ')} exited with ${status}:\n${stderr}${stdout.slice(-4000)}`);
    return stdout;
  };

  // A plugin directory has a subdirectory for each registry host, and the packages use another host than OpenTofu's default.
  const [, defaultHost] = /provider\[([^/]+)\//.exec(runIn(createTempDirectory({ 'main.tf': 'provider "vault" {}' }), ['providers']))!;
  const pluginDirectory = createTempDirectory();
  for (const name of providers) {
    const version = PROVIDER_VERSIONS[name];
    const [source] = globSync(join(installTool(`terraform-provider-${name}=${version}`), '../plugins/*/hashicorp', name, version, '*'));
    const target = join(pluginDirectory, defaultHost, ...source.split('/').slice(-4));
    mkdirSync(dirname(target), { recursive: true });
    symlinkSync(source, target);
  }

  const directory = createTempDirectory(files);
  const runTofu = (...args: string[]) => runIn(directory, args);
  runTofu('init', `-plugin-dir=${pluginDirectory}`);
  return runTofu;
}

/** A module block for a root module of `initRootModule`. OpenTofu reads a relative source in place, and so sees later changes. */
export function formatModuleCall(trustDirectory: string) {
  return `module "trust" {\n  source = "../${relative(tmpdir(), trustDirectory)}"\n}\n`;
}

/** The attributes that a plan in JSON gives to the resources of one type. */
export function listPlannedAttributes(plan: any, type: string) {
  return plan.resource_changes.filter((resource: any) => resource.type === type && resource.mode === 'managed').map(({ change }: any) => change.after);
}
