// Gives the run its own temporary directory, as cdk8s creates an output directory for each test app and never removes it.
const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

module.exports = () => {
  const directory = process.env.TMPDIR = mkdtempSync(join(tmpdir(), 'workload-identity-tests-'));
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
};
