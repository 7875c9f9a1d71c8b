// Runs each scenario's pod before and after each edit. Every container must have the same access, apart from the identity's files.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { API_TOKEN, createScenarioPod, Scenario, SCENARIOS, SHARED_OBJECTS, SIDECAR } from './access-scenarios';
import { apply, decodeClaims, getObject, kubectl, toListJson, useNamespace, waitUntil } from './cluster';
import { startSidecarInjector } from './sidecar-injector';
import { parseObjects } from '../blueprint/support';
import { runCommand } from '../cli/program';
import { createTempDirectory } from '../temp-directory';

const namespace = useNamespace('access');
const IDENTITY_TOKEN = '/mnt/identity/token';
const YEAR_SECONDS = 365 * 86_400;
/** The number of pods that start concurrently. */
const BATCH_SIZE = 11;

interface EditCase {
  readonly name: string;
  /** Edits `pods.json` in `cwd`, and returns the resulting manifests. */
  readonly run: (cwd: string) => string;
  readonly apiTokenSeconds: number;
  readonly attachesIdentity?: boolean;
  /** Whether the edit neither rejects the scenario's pod nor warns about it. */
  readonly appliesTo?: (scenario: Scenario) => boolean;
}

const SUPPRESSIONS = 'suppressions: [{rule: file-unreadable, reason: some scenarios have an unreadable Secret on purpose}]';

function runSynth(blueprint: string, cwd: string) {
  writeFileSync(join(cwd, 'blueprint.yaml'), `${blueprint}\n${SUPPRESSIONS}`);
  const { stdout, ...result } = runCommand(['synth', 'blueprint.yaml', 'pods.json'], { cwd });
  expect(result).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/runAsNonRoot|: error /) });
  return stdout;
}

// The ServiceAccounts are not in the input, so an edit cannot know which of them turns automounting off.
const EDITS: EditCase[] = [
  {
    name: 'attach',
    run: (cwd) => runSynth('identities: [{name: identity, audience: store, mountPath: /mnt/identity, attachTo: [{containers: [app]}]}]', cwd),
    apiTokenSeconds: YEAR_SECONDS,
    attachesIdentity: true,
  },
  { name: 'replace-automount', run: (cwd) => runSynth('replaceAutomount: [{}]', cwd), apiTokenSeconds: 3600 },
  {
    name: 'fix',
    run: (cwd) => {
      writeFileSync(join(cwd, 'suppressions.yaml'), SUPPRESSIONS);
      expect(runCommand(['fix', 'pods.json', '--suppressions=suppressions.yaml'], { cwd }).status).toBe(0);
      return readFileSync(join(cwd, 'pods.json'), 'utf8');
    },
    apiTokenSeconds: 3600,
  },
  {
    name: 'secure',
    run: (cwd) => runSynth('secure: [{}]', cwd),
    apiTokenSeconds: 3600,
    appliesTo: ({ user, volumeType }) => ['non-root', 'uid'].includes(user) && volumeType !== 'host-path',
  },
];

const listScenarios = ({ appliesTo = () => true }: Pick<EditCase, 'appliesTo'>) => SCENARIOS.filter(appliesTo);
const getPodName = (variant: string, { name }: Scenario) => `${variant}-${name}`;

/** Asynchronous, so that the webhook in this process can respond. */
function createPods(pods: object[], ...flags: string[]) {
  const file = join(createTempDirectory({ 'pods.json': toListJson(pods) }), 'pods.json');
  return promisify(execFile)('kubectl', ['create', '-n', namespace, '-f', file, '-o', 'json', ...flags], { maxBuffer: 2 ** 28 });
}

let stopInjector: (() => void) | undefined;
afterAll(() => stopInjector?.());

beforeAll(async () => {
  apply(namespace, SHARED_OBJECTS);
  stopInjector = await startSidecarInjector(namespace, SIDECAR);
  const prepareVariant = (variant: string, scenarios: Scenario[]) => {
    const results = scenarios.map((scenario) => createScenarioPod(scenario, namespace, getPodName(variant, scenario)));
    apply(namespace, results.flatMap(({ objects }) => objects));
    return results.map(({ pod }) => pod);
  };
  const originals = prepareVariant('original', SCENARIOS);
  const edited = EDITS.map((edit) => {
    const pods = prepareVariant(edit.name, listScenarios(edit));
    return parseObjects(edit.run(createTempDirectory({ 'pods.json': toListJson(pods) })));
  });

  const injectedPod = originals[SCENARIOS.findIndex(({ layout }) => layout === 'injected')];
  await waitUntil(async () => expect((await createPods([injectedPod], '--dry-run=server')).stdout).toContain(`"name": "${SIDECAR.name}"`));
  const pods = [...originals, ...edited.flat()];
  for (let start = 0; start < pods.length; start += BATCH_SIZE) {
    await createPods(pods.slice(start, start + BATCH_SIZE));
    await waitUntil(() => expect(kubectl(['get', 'pods', '-n', namespace, '--field-selector=status.phase!=Succeeded', '--no-headers'])).toBe(''), 240);
  }
});

const reportCache = new Map<string, ReturnType<typeof readReport>>();
const getReport = (podName: string) => reportCache.getOrInsertComputed(podName, readReport);

/** Lines such as `app read /mnt/data/key`, and the lifetime of each API token that a container can read. */
function readReport(podName: string) {
  const lines = kubectl(['logs', '-n', namespace, podName, '--all-containers', '--prefix']).trim().split('\n').map((line) => line.replace(/^\[pod\/.*?\/(.*?)\]/, '$1'));
  const claims = lines.filter((line) => line.includes(' claims ')).map((line) => decodeClaims(`.${line.split(' ')[2]}`));
  return { access: lines.filter((line) => !line.includes(' claims ')).sort(), apiTokenLifetimes: claims.map(({ exp, iat }) => exp - iat) };
}

test('the scenarios cover every pair of values', () => {
  const dimensions = ['user', 'volumeType', 'layout', 'automount'] as const;
  const countValues = (...keys: typeof dimensions[number][]) => new Set(SCENARIOS.map((scenario) => keys.map((key) => scenario[key]).join())).size;
  for (const [index, first] of dimensions.entries()) {
    for (const second of dimensions.slice(index + 1)) {
      expect([first, second, countValues(first, second)]).toEqual([first, second, countValues(first) * countValues(second)]);
    }
  }
});

test.each(SCENARIOS)('the original $name has the expected user, containers and API token', (scenario) => {
  const { access } = getReport(getPodName('original', scenario));
  const containerNames = { single: ['app'], several: ['app', 'second', 'writer'], injected: ['app', 'injected'] }[scenario.layout];
  expect(access).toEqual(expect.arrayContaining([`app uid ${scenario.user === 'root' ? 0 : 10001}`, 'app read /mnt/public/key']));
  const expectedReaders = scenario.automount.endsWith('-off') ? [] : containerNames;
  expect(access.filter((line) => line.endsWith(`read ${API_TOKEN}`))).toEqual(expectedReaders.map((name) => `${name} read ${API_TOKEN}`));
});

describe.each(EDITS)('$name', (edit) => {
  test.each(listScenarios(edit))('preserves the access of $name', (scenario) => {
    const before = getReport(getPodName('original', scenario));
    expect(getReport(getPodName(edit.name, scenario))).toEqual({
      access: [...before.access, ...edit.attachesIdentity ? [`app read ${IDENTITY_TOKEN}`] : []].sort(),
      apiTokenLifetimes: before.apiTokenLifetimes.map(() => edit.apiTokenSeconds),
    });
  });
});

test('attach exercises both an added fsGroup and none', () => {
  const attached = getObject(namespace, 'pods').items.filter(({ metadata }: any) => metadata.name.startsWith('attach-'));
  expect(new Set(attached.map(({ spec }: any) => spec.securityContext.fsGroup))).toEqual(new Set([undefined, 65532]));
});
