import fc from 'fast-check';
import { decodeSecret, toQualifiedName } from './fake-cluster';
import { CA, Crash, crashAfter, RunOptions, SHARED_SECRET, SIGNING_KEY, RotationFixture } from './fixture';
import { History } from './history';
import { parseBundle, parseLeaf, toSeconds } from './peers';
import { DAY, HOUR, MINUTE } from '../../src/rotation/config';
import { CredentialDeclaration } from '../../src/rotation/declaration';
import { listOutputs } from '../../src/rotation/outputs';
import { ApiError } from '../../src/rotation/rotator/api';
import { State } from '../../src/rotation/state-machine/state';

const SEED = Number(process.env.ROTATION_SEED ?? 1);
const RUNS = Number(process.env.ROTATION_RUNS ?? 10);

const DELAY = 10 * MINUTE;
const PERIODS = { validity: 12 * HOUR, prepareAt: 0.3, overlap: 30 * MINUTE, propagationDelay: DELAY, interval: 5 * MINUTE };
/** How far each API server's clock may be off. */
const SKEW = 30;

const seconds = fc.oneof(
  { weight: 2, arbitrary: fc.nat(30) },
  { weight: 6, arbitrary: fc.integer({ min: DELAY - 150, max: DELAY + 150 }) },
  { weight: 3, arbitrary: fc.nat(4 * HOUR) },
  { weight: 1, arbitrary: fc.nat(2 * DAY) },
);

/** What happens at one request of a run. `concurrentRuns` are whole runs that overtake it there. */
const failure = fc.record({
  request: fc.nat(24),
  type: fc.constantFrom('crash', 'error', 'lost response', 'pause', 'concurrent runs'),
  concurrentRuns: fc.array(fc.record({ after: seconds, writes: fc.nat(8) }), { minLength: 1, maxLength: 3 }),
});

const event = fc.record({
  after: seconds,
  failures: fc.array(failure, { maxLength: 2 }),
  serverSkew: fc.integer({ min: -SKEW, max: SKEW }),
  nodeSkew: fc.oneof({ weight: 9, arbitrary: fc.integer({ min: -200, max: 200 }) }, { weight: 1, arbitrary: fc.integer({ min: -DAY, max: DAY }) }),
  user: fc.constantFrom('nothing', 'nothing', 'request', 'request', 'request on status', 'prepare', 'complete', 'apply', 'rename', 'delete a Secret', 'change mode', 'toggle a namespace', 'clear a caBundle'),
  choice: fc.nat(99),
});
type Event = typeof event extends fc.Arbitrary<infer T> ? T : never;

const OTHER_NAMESPACES = ['east', 'west'];

const DISTRIBUTED_CA: CredentialDeclaration = {
  ...CA,
  namespace: 'shop',
  certificates: [CA.certificates![0], { name: 'client', namespace: 'east' }],
  trustNamespaces: ['west'],
  caBundleTargets: [{ kind: 'ValidatingWebhookConfiguration', name: 'policy' }, { kind: 'APIService', name: 'v1.example.com' }],
};

function applyCaBundleTargets({ cluster }: RotationFixture): void {
  cluster.patch('ValidatingWebhookConfiguration', 'policy', { webhooks: [{ clientConfig: {} }] });
  cluster.patch('APIService', 'v1.example.com', { spec: { service: {} } });
}

function toggleNamespace(fixture: RotationFixture, history: History, namespace: string): void {
  if (fixture.cluster.get('Namespace', namespace)) {
    fixture.cluster.delete('Namespace', namespace);
    history.endNamespace(namespace);
  } else {
    // Its Role is missing until the next apply.
    fixture.cluster.patch('Namespace', namespace, {});
  }
}

function applyUserAction(fixture: RotationFixture, history: History, { user, choice }: Event): void {
  const outputs = listOutputs(fixture.config);
  const expectedRequest = fixture.getAnnotation('phase') === 'Prepared' ? 'complete' : 'prepare';
  if (user === 'request') fixture.request(expectedRequest);
  if (user === 'request on status') fixture.requestOnStatus(expectedRequest);
  if (user === 'toggle a namespace') toggleNamespace(fixture, history, OTHER_NAMESPACES[choice % 2]);
  if (user === 'clear a caBundle') applyCaBundleTargets(fixture);
  if (user === 'prepare' || user === 'complete') fixture.request(user);
  if (user === 'apply') fixture.apply();
  if (user === 'change mode' && choice < 30) fixture.apply({ manual: !fixture.config.manual });
  if (user === 'delete a Secret') fixture.deleteSecret(toQualifiedName(outputs[choice % outputs.length]));
  if (user === 'rename') fixture.apply({ certificates: fixture.declaration.certificates?.map((item) => ({ ...item, commonName: `name ${choice}` })) });
}

function injectFailures(fixture: RotationFixture, { failures, serverSkew, nodeSkew }: Event): RunOptions {
  let count = 0;
  let hasCrashed = false;
  let queue: Promise<unknown> = Promise.resolve();
  const intercept: RunOptions['intercept'] = (serve, verb, ref) => {
    const number = count++;
    const { type, concurrentRuns } = failures.find(({ request }) => request === number) ?? { concurrentRuns: [] };
    const response = queue.then(async () => {
      if (hasCrashed ||= type === 'crash') throw new Crash();
      if (type === 'lost response') serve();
      if (type === 'error' || type === 'lost response') throw new ApiError(verb, ref, 500);
      if (type === 'pause') fixture.now += concurrentRuns[0].after;
      for (const { after, writes } of type === 'concurrent runs' ? concurrentRuns : []) await fixture.runAfter(after, crashAfter(writes));
      return serve();
    });
    queue = response.catch(() => undefined);
    return response;
  };
  return { intercept, serverSkew, nodeSkew };
}

/** Records each step, with the true time at which it was stored. */
function recordSteps(fixture: RotationFixture): { state: State; at: number }[] {
  const steps: { state: State; at: number }[] = [];
  const previousListener = fixture.cluster.onChange;
  fixture.cluster.onChange = (kind, name, object) => {
    previousListener?.(kind, name, object);
    const stored = kind === 'Secret' && decodeSecret(object)['state.json'];
    if (stored && JSON.parse(stored).revision !== steps.at(-1)?.state.revision) steps.push({ state: JSON.parse(stored), at: fixture.now });
  };
  return steps;
}

describe.each([DISTRIBUTED_CA, { ...SIGNING_KEY, namespace: 'shop', trustNamespaces: OTHER_NAMESPACES }, SHARED_SECRET])('a $kind', (declaration: CredentialDeclaration) => {
  function createFixture(manual: boolean): RotationFixture {
    const fixture = new RotationFixture({ ...declaration, ...PERIODS, manual });
    for (const namespace of OTHER_NAMESPACES) fixture.cluster.patch('Namespace', namespace, {});
    applyCaBundleTargets(fixture);
    fixture.apply();
    return fixture;
  }

  test('never has two peers reject each other, loses no key and skips no wait, under any sequence of failures', async () => {
    const totals = { rotations: 0, pairs: 0 };
    await fc.assert(fc.property(fc.boolean(), fc.array(event, { minLength: 25, maxLength: 40 }), async (manual, events) => {
      const fixture = createFixture(manual);
      const history = new History(fixture);
      const steps = recordSteps(fixture);
      for (const item of events) {
        applyUserAction(fixture, history, item);
        await fixture.runAfter(item.after, injectFailures(fixture, item));
      }

      // Without further failures, it finishes the rotation.
      fixture.apply({ manual: false });
      for (let runs = 0; (await fixture.runAfter(DELAY + 2)).problems.length > 0 || fixture.getAnnotation('phase') !== 'Steady'; runs++) expect(runs).toBeLessThan(20);

      // Each version is assumed to stay in use for the maximum lag, which covers every shorter one.
      expect(history.findFailures(DELAY - 2 * SKEW)).toEqual([]);
      steps.slice(1).forEach(({ state, at }, index) => {
        const before = steps[index];
        const dropped = state.step === 'steady';
        expect(state.revision).toBe(before.state.revision + 1);
        expect(at - before.at).toBeGreaterThanOrEqual((dropped ? PERIODS.overlap : DELAY) - 2 * SKEW);
        expect(state.current).toEqual(dropped ? before.state.next : before.state.current);
        if (before.state.next && !dropped) expect(state.next).toEqual(before.state.next);
      });
      const printed = fixture.log.join('\n');
      for (const { state } of steps) expect(printed).not.toContain(state.current.secret.slice(30, 60));
      totals.rotations += steps.filter(({ state }) => state.step === 'steady').length - 1;
      totals.pairs += history.pairCount;
    }), { seed: SEED, numRuns: RUNS });
    expect(totals.rotations).toBeGreaterThan(RUNS);
    if (process.env.ROTATION_RUNS) console.log(declaration.kind, totals);
  }, RUNS * 20_000);

  test('fails verification when pods lag for longer than the propagation delay', async () => {
    const fixture = createFixture(false);
    const history = new History(fixture);
    while (fixture.cluster.get('Secret', fixture.stateName)?.data === undefined || fixture.state.revision < 4) await fixture.runAfter(PERIODS.interval);
    expect(history.findFailures(DELAY)).toEqual([]);
    expect(history.findFailures(DELAY + PERIODS.interval + 1)).not.toEqual([]);
  });
});

test.each([...Array(10).keys()])('a CA with other namespaces and caBundle targets loses nothing when each step crashes after write %i', async (writeCount) => {
  const fixture = new RotationFixture({ ...DISTRIBUTED_CA, ...PERIODS, prepareAt: 0.01 });
  for (const namespace of OTHER_NAMESPACES) fixture.cluster.patch('Namespace', namespace, {});
  applyCaBundleTargets(fixture);
  fixture.apply();
  const history = new History(fixture);
  for (let step = 0; step < 4; step++) {
    await fixture.runAfter(PERIODS.overlap + 2, crashAfter(writeCount));
    expect((await fixture.runAfter(MINUTE)).problems).toEqual([]);
  }
  expect(fixture.status).toMatchObject({ phase: 'Steady', revision: 4 });
  expect(history.findFailures(DELAY)).toEqual([]);
});

test('under any settings that synthesis accepts, no pod holds an expired certificate and no run fails, though single runs are missed', async () => {
  const settings = fc.record({
    interval: fc.constantFrom(5 * MINUTE, 10 * MINUTE, 20 * MINUTE),
    propagationDelay: fc.integer({ min: 2 * MINUTE, max: 20 * MINUTE }),
    overlap: fc.integer({ min: 20 * MINUTE, max: HOUR }),
    prepareAt: fc.integer({ min: 5, max: 80 }).map((percent) => percent / 100),
  });
  /** The smallest value for which the declaration is accepted. */
  const findMinimum = (declaration: (value: number) => CredentialDeclaration): number => {
    for (let value = HOUR; ; value += MINUTE) {
      try {
        new RotationFixture(declaration(value));
        return value;
      } catch (error) {
        if (value > DAY) throw error;
      }
    }
  };
  await fc.assert(fc.property(settings, fc.integer({ min: 30, max: 60 }), async (periods, missEvery) => {
    const validity = findMinimum((value) => ({ ...CA, ...periods, validity: value }));
    const declare = (value: number): CredentialDeclaration => ({ ...CA, ...periods, validity, certificates: [{ name: 'client', validity: Math.min(value, validity) }] });
    const fixture = new RotationFixture(declare(findMinimum(declare)));
    const history = new History(fixture);
    const start = fixture.now;
    for (let tick = 0; tick * periods.interval < 2 * validity; tick++) {
      if (tick % missEvery !== missEvery - 1) expect((await fixture.runAt(start + tick * periods.interval)).problems).toEqual([]);
    }
    expect(fixture.state.revision).toBeGreaterThanOrEqual(7);
    for (const { files, until } of history.versions.filter(({ name }) => name === 'client')) {
      const leaf = parseLeaf(files);
      const ca = parseBundle(files).find((candidate) => leaf.checkIssued(candidate))!;
      expect(toSeconds(leaf.validTo)).toBeLessThanOrEqual(toSeconds(ca.validTo));
      expect(toSeconds(leaf.validTo)).toBeGreaterThanOrEqual(Math.min(until + periods.propagationDelay, fixture.now));
    }
  }), { seed: SEED, numRuns: RUNS });
}, RUNS * 20_000);
