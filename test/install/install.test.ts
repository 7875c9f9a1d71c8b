// The package as users get it, in directories outside the checkout. It needs the npm registry.
import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { brotliCompressSync } from 'node:zlib';
import { listCodeBlocks, readProjectFile, ROOT } from '../markdown';
import { createTempDirectory } from '../temp-directory';

const { name: NAME, version, peerDependencies } = JSON.parse(readProjectFile('package.json'));

// Nothing of the checkout may stand in for what the package lacks.
const ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^npm_|^INIT_CWD$|^NODE_ENV$/.test(key))),
  PATH: process.env.PATH!.split(':').filter((directory) => !directory.includes('node_modules')).join(':'),
};

function runShell(cwd: string, script: string, env: object = {}) {
  const { status, stdout, stderr } = spawnSync('bash', ['-euo', 'pipefail', '-c', script], { cwd, encoding: 'utf8', env: { ...ENV, ...env } });
  if (status !== 0) throw new Error(`${script} failed with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

let tarball: string;
beforeAll(() => {
  const directory = createTempDirectory();
  runShell(ROOT, `npm pack --pack-destination ${directory}`);
  tarball = join(directory, `${NAME}-${version}.tgz`);
});

const NAMES = 'AwsIdentity, Blueprint, FastWriter, IdentityPolicy, ProjectedVolume, RotatingSharedSecret, SecureDeployment';
const APP = `
const app = new App();
const chart = new Chart(app, 'shop', { namespace: 'shop' });
const aws = new AwsIdentity(chart, 'uploads', { roleArn: 'arn:aws:iam::111122223333:role/uploader' });
const secret = new ProjectedVolume(chart, 'secret', { sources: [new RotatingSharedSecret(chart, 'webhook')] });
new SecureDeployment(chart, 'web', { metadata: { name: 'web' }, containers: [{ image: 'example.com/web:1' }], identities: [aws, secret] });
Blueprint.fromFile('identities.yaml').applyTo(chart);
new IdentityPolicy(app);
FastWriter.synth(app);
`;
const IMPORTS = `import { App, Chart } from 'cdk8s';\nimport { ${NAMES} } from '${NAME}';`;
const FILES = {
  'package.json': '{"private": true}',
  'strict.ts': IMPORTS + APP,
  'module.mjs': IMPORTS + APP,
  'common.cjs': `const { App, Chart } = require('cdk8s');\nconst { ${NAMES} } = require('${NAME}');${APP}`,
  'identities.yaml': 'identities:\n- {name: store, audience: store, attachTo: [{name: web}]}\n',
  'blueprint.yaml': 'extends: [./identities.yaml]\nresources: [web.yaml]\nsecure: [{}]\n',
  'web.yaml': 'apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: app, image: app}]}\n',
};

const formatPeerDependencies = (pick: (range: string) => string) => Object.entries<string>(peerDependencies).map(([peer, range]) => `'${peer}@${pick(range)}'`).join(' ');

describe.each([
  ['the tarball, with the oldest peers', () => tarball, formatPeerDependencies((range) => range.slice(1))],
  ['a git URL, with the newest peers', () => `git+${pathToFileURL(ROOT)}`, formatPeerDependencies((range) => range)],
])('from %s', (_, source, versions) => {
  const project = createTempDirectory(FILES);
  beforeAll(() => void runShell(project, `npm install ${source()} ${versions} typescript@7 @types/node@26`));

  test.each([
    ['a strict TypeScript app', 'npx tsc --strict --module node20 --target es2025 strict.ts && node strict.js'],
    ['a CommonJS script', 'node common.cjs'],
    ['an ES module script', 'node module.mjs'],
  ])('%s synthesises', (_title, script) => {
    const yaml = runShell(project, `rm -rf dist; ${script}; cat dist/*`);
    expect(yaml).toMatch(/kind: CronJob[^]*audience: sts.amazonaws.com[^]*audience: store/);
    expect(runShell(project, `npx ${NAME} check dist`)).toMatch(/^0 errors, 0 warnings/m);
  });

  test('the command runs', () => {
    expect(runShell(project, `npx ${NAME} --version`)).toBe(`${version}\n`);
    expect(runShell(project, `npx ${NAME} synth blueprint.yaml | npx ${NAME} inventory`)).toMatch(/Pod\/web +app +default +store +1h/);
    expect(runShell(project, `npx ${NAME}-helm identities.yaml <web.yaml`)).toContain('audience: store');
  });

  test('an app and the command print no complaint', () => {
    const script = `rm -rf dist; node common.cjs; node_modules/.bin/${NAME} check dist`;
    expect(runShell(project, `exec 2>&1; ${script}`)).toMatch(/^0 errors, 0 warnings, .*\n$/);
  });

  test("the schema resolves, and the manifests carry the rotator's whole program", () => {
    expect(runShell(project, `node -p "Object.keys(require('${NAME}/blueprint.schema.json').properties)"`)).toContain('identities');
    const shipped = join(project, 'node_modules', NAME, 'lib/bin/rotator.js');
    runShell(project, `node --check ${shipped} && node common.cjs`);
    expect(runShell(project, 'cat dist/*')).toContain(brotliCompressSync(readFileSync(shipped)).toString('base64'));
  });
});

test('a project that cdk8s-cli starts can follow the README', () => {
  // The template's `cdk8s import` downloads Kubernetes' schema from the web. Nothing here needs it, so npm's shell skips it.
  const shell = join(createTempDirectory({ shell: '#!/bin/sh\ncase "$2" in "cdk8s import"*) exit 0 ;; esac\nexec sh "$@"\n' }), 'shell');
  chmodSync(shell, 0o755);
  const project = createTempDirectory();
  const env = { npm_config_script_shell: shell, CDK8S_CHECK_UPGRADE: 'false' };
  runShell(project, `node ${ROOT}/node_modules/cdk8s-cli/bin/cdk8s init typescript-app --no-check-upgrade`, env);

  const guide = readProjectFile('README.md').split('## In your project')[1];
  const [install, use] = listCodeBlocks(guide, 'sh');
  runShell(project, install.replace(/\S*\.tgz/, tarball), env);
  writeFileSync(join(project, 'main.ts'), listCodeBlocks(guide, 'ts')[0]);
  expect(runShell(project, `rm main.test.ts; npm run compile; ${use}`, env)).toMatch(/^0 errors, 0 warnings/m);
  expect(runShell(project, 'cat dist/*')).toContain('serviceAccountToken');
});
