import { cdk, cdk8s, javascript, JsonFile, typescript } from 'projen';

const NAME = 'cdk8s-workload-identity';
// Jest needs this flag to load the libraries that are ES modules only.
const JEST = 'node --experimental-vm-modules --disable-warning=ExperimentalWarning node_modules/jest/bin/jest.js';

const project = new cdk8s.ConstructLibraryCdk8s({
  name: NAME,
  description: 'Short-lived, audience-scoped, pod-bound tokens for Kubernetes: cdk8s constructs, a manifest checker and a generator',
  keywords: ['kubernetes', 'workload-identity', 'projected-volume', 'service-account-token'],
  author: `The ${NAME} maintainers`,
  authorAddress: `https://example.com/${NAME}`,
  authorOrganization: true,
  repositoryUrl: `https://example.com/${NAME}.git`,
  defaultReleaseBranch: 'main',
  projenrcTs: true,
  projenrcTsOptions: { runner: typescript.TypeScriptRunner.tsx() },
  projenVersion: '0.105.31',
  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: '26.0.0',
  github: false,
  release: false,
  sampleCode: false,
  docgen: false,
  jsiiVersion: '~6.0.0',
  // jsii, ts-jest and typescript-eslint do not run on TypeScript 7.
  typescriptVersion: '~6.0.0',

  publishToPypi: { distName: NAME, module: NAME.replaceAll('-', '_') },
  publishToGo: { moduleName: `example.com/${NAME}-go` },

  cdk8sVersion: '2.68.12',
  constructsVersion: '10.5.0',
  peerDeps: ['cdk8s-plus-28@^2.5.6'],
  peerDependencyOptions: { pinnedDevDependency: false },
  bundledDeps: ['js-yaml@^5.7.1', 'valibot@^1.6.0', 'fastest-levenshtein@^1.0.16', 'picomatch@^4.0.7', 'p-limit@^7.3.3'],
  devDeps: [
    'cdk8s@^2.70.154',
    'constructs@^10.8.1',
    'cdk8s-plus-28@^2.5.6',
    'cdk8s-plus-34@^2.0.54',
    'cdk8s-cli@^2.207.105',
    'esbuild@^0.28.2',
    'eslint@^10',
    'eslint-import-resolver-typescript@^4',
    'eslint-plugin-import-x@^4',
    '@stylistic/eslint-plugin@^6',
    'typescript-eslint@^8',
    'fast-check@^5',
    'json-schema-to-typescript@^18',
    'tsx@^4',
    '@types/picomatch@^4',
    // For its copy of the SARIF schema.
    '@microsoft/jest-sarif@^1.0.0-beta.0',
    '@jsii/spec@^1.501.2',
    'ajv@^8',
    'ajv-draft-04@^1',
    'ajv-formats@^3',
    '@valibot/to-json-schema@^1',
    // The clouds' own SDKs, for the cluster tests.
    '@aws-sdk/credential-providers@^3',
    '@azure/identity@^4',
    'google-auth-library@^11',
    'jose@^6',
    // For examples/aws-cdk.
    'aws-cdk-lib@^2.281.0',
    // Bundled into the rotator.
    '@peculiar/x509@^3.2.0',
    'reflect-metadata@^0.2.2',
  ],
  bin: { [NAME]: 'lib/bin/cli.js', [`${NAME}-helm`]: 'helm-plugin/post-render.js' },
  autoDetectBin: false,

  jestOptions: {
    jestVersion: '^30',
    updateSnapshot: javascript.UpdateSnapshot.NEVER,
    junitReporting: false,
    jestConfig: {
      collectCoverage: false,
      testTimeout: 60_000,
      // Jest's default leaves one core idle, which is half of a small CI machine.
      maxWorkers: '100%',
      testPathIgnorePatterns: ['/node_modules/', '<rootDir>/test/cluster/', '<rootDir>/test/install/', '<rootDir>/test/tools/'],
      moduleNameMapper: { [`^${NAME}$`]: '<rootDir>/src' },
    },
  },
  // Users' compilers then read only the public types.
  tsconfig: { compilerOptions: { stripInternal: true, module: 'node20', target: 'es2025', lib: ['es2025', 'esnext.collection'] } },
  validateTsconfig: cdk.ValidateTsconfig.MINIMAL,
  tsconfigDev: { compilerOptions: { isolatedModules: true, skipLibCheck: true } },
  // projen's own component configures ESLint 9 only.
  eslint: false,
  gitignore: ['dist/', 'dist-trust/'],
});

project.npmrc.addConfig('omit-lockfile-registry-resolved', 'true');

project.package.addVersion('0.1.0');
project.package.addField('allowScripts', { '@parcel/watcher': false, 'unrs-resolver': false, 'esbuild': false });
project.package.addField('exports', {
  '.': { types: './lib/index.d.ts', default: './lib/index.js' },
  './blueprint': { types: './lib/blueprint/schema.d.ts' },
  './blueprint.schema.json': './lib/blueprint.schema.json',
  './package.json': './package.json',
});
// An install from a git URL has no lib/ until this runs.
project.setScript('prepare', 'projen compile');
// The bundles in lib/bin/ hold the code of the other folders, which ship only their types.
for (const path of ['/.ci/', '/.pre-commit-hooks.yaml', '/action.yml', '/eslint.config.mjs', '/hooks/', '/bench/', '/examples/', '/projenrc/', '/dist-trust/', '/lib/*/**/*.js', '!/lib/bin/*.js']) {
  project.addPackageIgnore(path);
}

// Development uses the newest peers; the install test covers the oldest.
project.compileTask.reset('jsii --silence-warnings=reserved-word --silence-warnings=missing-dev-dependency');

// Examples and benchmarks import the package by name. Node.js resolves that to lib/, and jest to src/.
for (const folder of ['examples', 'bench']) {
  new JsonFile(project, `${folder}/tsconfig.json`, {
    obj: { extends: '../tsconfig.json', compilerOptions: { noEmit: true, rootDir: '..' }, include: ['**/*.ts'] },
  });
}

const bundle = project.addTask('bundle', { description: 'Bundle the command and the rotator', exec: 'tsx projenrc/bundle.ts' });
project.compileTask.spawn(bundle);

for (const [task, flag] of [['test', '--ci'], ['test:update', '--updateSnapshot'], ['test:watch', '--watch']]) {
  project.tasks.tryFind(task)!.reset(`${JEST} --globalSetup=./test/global-setup.js ${flag}`, { receiveArgs: true });
}
// Some tests run the compiled command and package, as users do.
project.testTask.prependSpawn(project.compileTask);
project.addTask('eslint', { description: 'Lint all code', exec: 'eslint', receiveArgs: true });
project.addTask('typecheck', { description: 'Type-check the source', exec: 'tsc --noEmit --project tsconfig.json' });
project.addTask('example', { description: 'Synthesise examples/ocr-worker into dist/', exec: 'tsx examples/ocr-worker/main.ts' });
project.addTask('test:cluster', {
  description: 'Start a real cluster, run test/cluster in it and stop it',
  exec: 'test/cluster/run-tests.sh',
  receiveArgs: true,
}).prependSpawn(project.compileTask);
project.addTask('test:cluster:all', { description: 'Run the cluster tests on each supported cluster', exec: 'test/cluster/all-clusters.sh', receiveArgs: true });
project.addTask('test:install', {
  description: 'Install the package from its tarball and from the last commit, and use it',
  exec: `${JEST} --ci --testPathIgnorePatterns=/node_modules/ --testTimeout=900000 --roots=test/install`,
});
project.addTask('test:tools', {
  description: 'Test with third-party programs that need no cluster, which it installs from conda-forge',
  exec: `${JEST} --ci --runInBand --testPathIgnorePatterns=/node_modules/ --testTimeout=900000 --roots=test/tools --`,
  receiveArgs: true,
}).prependSpawn(project.compileTask);
project.addTask('docgen', { description: 'Regenerate docs/api.md', exec: 'tsx projenrc/api-reference.ts' }).prependSpawn(project.compileTask);
project.addTask('bench', { description: 'Run the benchmarks, or those named', exec: 'tsx bench/main.ts', receiveArgs: true });
project.addTask('import', {
  description: 'Regenerate imports/k8s.d.ts from a real API server',
  env: { K8S_FEATURE_GATES: 'MutatingAdmissionPolicy=true', K8S_APISERVER_FLAGS: '--runtime-config=admissionregistration.k8s.io/v1beta1=true' },
  exec: 'test/cluster/with-cluster.sh tsx projenrc/import-k8s.ts',
});

project.synth();
