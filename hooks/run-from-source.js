#!/usr/bin/env node
// Runs the command from a fresh clone, for the pre-commit hook and the GitHub Action. The first run builds it.
// pre-commit's `language: node` cannot: `npm install --global GIT_URL` omits the development dependencies that `prepare` needs.
const { spawnSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const ROOT = join(__dirname, '..');
const CLI = join(ROOT, 'lib/bin/cli.js');
const BUILD_COMMAND = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm exec --no -- tsx projenrc/bundle.ts';

function exitWithError(message) {
  console.error(`cdk8s-workload-identity: ${message}`);
  process.exit(2);
}

if (parseInt(process.versions.node) < 26) exitWithError(`Node.js ${process.versions.node} is too old; put Node.js 26 or later on PATH`);
if (!existsSync(CLI)) {
  const { status, stderr } = spawnSync(BUILD_COMMAND, { cwd: ROOT, shell: true, encoding: 'utf8', stdio: ['ignore', 'ignore', 'pipe'] });
  if (status !== 0) exitWithError(`the build in ${ROOT} failed; check that npm can reach its registry\n${stderr}`);
}
require(CLI);
