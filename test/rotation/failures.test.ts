import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CA, crashAfter, createInitializedFixture, DUE, RunOptions, SHARED_SECRET, SIGNING_KEY, START, RotationFixture } from './fixture';
import { History } from './history';
import { VERIFIERS, parseBundle, parseLeaf } from './peers';
import { DAY, HOUR, MINUTE } from '../../src/rotation/config';
import { ApiError } from '../../src/rotation/rotator/api';

const DELAY = 10 * MINUTE;

const canConnect = (fixture: RotationFixture): boolean => VERIFIERS.CertificateAuthority(fixture.getFiles('server'), fixture.getFiles('client'));

function failRequests(name: string, verbs: string[], status: number): RunOptions {
  return {
    intercept: (serve, verb, ref) => {
      if (ref.name === name && verbs.includes(verb)) throw new ApiError(verb, ref, status, status === 403 ? 'rbac' : undefined);
      return serve();
    },
  };
}

describe('a crash', () => {
  test.each([1, 2, 3, 4, 5, 6])('after write %i of every run loses nothing and skips no wait', async (writes) => {
    const fixture = new RotationFixture(CA);
    const history = new History(fixture);
    for (const time of [START, DUE, DUE + DAY, DUE + 3 * DAY]) {
      // The certificates renew beforehand, so that the crash falls in the step.
      if (time === DUE) await fixture.runAt(DUE - HOUR);
      await fixture.runAt(time, crashAfter(writes));
      const { state } = fixture;
      expect((await fixture.runAfter(2 * MINUTE)).problems).toEqual([]);
      expect([fixture.state.current, fixture.state.next]).toEqual([state.current, state.next]);
      expect(fixture.state.settledAt).toBeGreaterThan(Math.max(...history.versions.map(({ from }) => from)));
    }
    expect(fixture.state).toMatchObject({ step: 'steady', revision: 4 });
    expect(history.findFailures(DELAY)).toEqual([]);
  });

  test('in the middle of a step starts the wait only when a later run has finished it', async () => {
    const fixture = await createInitializedFixture(CA);
    expect((await fixture.runAt(DUE, crashAfter(1))).crashed).toBe(true);
    await fixture.runAfter(DAY);
    expect(fixture.state).toMatchObject({ step: 'trusted', settledAt: DUE + DAY + 1 });
  });
});

describe('two rotators', () => {
  test('that start together make one credential and take each step once', async () => {
    const fixture = new RotationFixture(CA);
    const history = new History(fixture);
    for (const [index, time] of [START, DUE, DUE + HOUR, DUE + 2 * DAY].entries()) {
      const runs = await Promise.all([fixture.runAt(time), fixture.run()]);
      expect(runs.flatMap(({ problems }) => problems)).toEqual([]);
      expect(fixture.state.revision).toBe(index + 1);
    }
    expect(history.findFailures(DELAY)).toEqual([]);
  });

  test.each([...Array(10).keys()])('one that is paused at request %i for a whole rotation undoes nothing', async (request) => {
    const fixture = await createInitializedFixture(CA);
    const history = new History(fixture);
    let count = 0;
    let pause: Promise<void> | undefined;
    const runRotation = async (): Promise<void> => {
      for (const wait of [0, HOUR, 2 * DAY]) await fixture.runAfter(wait);
    };
    const { problems } = await fixture.runAt(DUE, {
      intercept: async (serve) => {
        if (count++ === request) pause = runRotation();
        await pause;
        return serve();
      },
    });
    expect(problems).toEqual([]);
    expect(fixture.state).toMatchObject({ step: 'steady', revision: 4 });
    expect(history.findFailures(DELAY)).toEqual([]);
  });
});

describe('an API error', () => {
  test.each([['get', 'read'], ['apply', 'write']])('on the %s of one Secret blocks the switch, and the others are still written', async (verb, word) => {
    const fixture = await createInitializedFixture(CA);
    await fixture.runAt(DUE - HOUR);
    const options = failRequests('client', [verb], 403);
    fixture.deleteSecret('server');
    fixture.deleteSecret('client');
    const { problems } = await fixture.runAt(DUE, options);
    expect(problems).toEqual([expect.stringContaining(`cannot ${word} Secret "client": 403 Forbidden; RBAC does not grant it`)]);
    expect(parseLeaf(fixture.getFiles('server')).subject).toBe('CN=server');
    for (const wait of [DAY, DAY, 100 * DAY]) await fixture.runAfter(wait, options);
    expect(fixture.status).toMatchObject({ phase: 'Preparing', nextStep: 'wait for Secret "client"', reason: 'Forbidden' });
    for (const wait of [0, HOUR]) await fixture.runAfter(wait);
    expect(fixture.state.step).toBe('switched');
  });

  test('on the state is never treated as a first run', async () => {
    const fixture = await createInitializedFixture(CA);
    expect(await fixture.run(failRequests('shop-state', ['get'], 500))).toMatchObject({ problems: [expect.stringContaining('cannot read Secret "shop-state"')], writes: [] });
  });

  test.each(['client', 'shop-status'])('on %s blocks the first run', async (name) => {
    const result = await new RotationFixture(CA).run(failRequests(name, ['get'], 500));
    expect(result).toMatchObject({ problems: [expect.stringContaining('cannot be distinguished from lost state'), expect.anything()], writes: [] });
  });

  test('that is always a conflict ends the run', async () => {
    expect((await new RotationFixture(CA).run(failRequests('shop-state', ['apply'], 409))).problems).toEqual([expect.stringContaining('keeps changing')]);
  });

  test('on every Secret ends the run early', async () => {
    const fixture = await createInitializedFixture({ ...SHARED_SECRET, kind: 'CertificateAuthority' });
    fixture.apply({ certificates: Array.from({ length: 500 }, (_, index) => ({ name: `client-${index}` })) });
    const { problems } = await fixture.run({ intercept: (serve, verb, ref) => ref.kind === 'Secret' ? Promise.reject(new ApiError(verb, ref, 503)) : serve() });
    expect(problems).toHaveLength(21);
  });

  test('a server that drops what is written does not keep the run going', async () => {
    const fixture = new RotationFixture(CA);
    const { problems } = await fixture.run({
      intercept: (serve, verb, ref) => verb === 'apply' && ref.name === 'client' ? JSON.parse('{}') : serve(),
    });
    expect(problems).toEqual([expect.stringContaining('did not keep what the rotator wrote')]);
  });
});

describe('time', () => {
  test('a rotator that was suspended past the expiry takes one step at a time, and fails until it has caught up', async () => {
    const fixture = await createInitializedFixture(CA);
    const { problems } = await fixture.runAt(START + 400 * DAY);
    expect(problems).toEqual([expect.stringContaining('expired at 2031-01-01T00:00:00Z')]);
    expect(fixture.state.step).toBe('trusted');
    await fixture.runAfter(30 * DAY);
    expect(fixture.state.step).toBe('switched');
    await fixture.runAfter(HOUR);
    expect(fixture.state.step).toBe('switched');
    expect((await fixture.runAfter(DAY)).problems).toEqual([]);
    expect([fixture.state.step, fixture.getAnnotation('warning'), canConnect(fixture)]).toEqual(['steady', undefined, true]);
  });

  test("a node's clock that is a little ahead shortens no wait", async () => {
    const fixture = await createInitializedFixture(CA);
    await fixture.runAt(DUE);
    expect(await fixture.runAfter(DELAY - 4 * MINUTE, { nodeSkew: 4.5 * MINUTE })).toMatchObject({ problems: [], writes: [] });
  });

  test.each([{ nodeSkew: DAY }, { nodeSkew: -DAY }, { serverSkew: DAY }, { serverSkew: -DAY }])('with %j the run changes nothing, and the next continues', async (skew) => {
    const fixture = await createInitializedFixture(CA);
    await fixture.runAt(DUE);
    expect(await fixture.runAfter(HOUR, skew)).toMatchObject({ problems: [expect.stringContaining('differ by 1 d')], writes: [] });
    await fixture.run();
    expect(fixture.state.step).toBe('switched');
  });

  test('when every clock has gone back, the run changes nothing', async () => {
    const fixture = await createInitializedFixture(CA);
    expect(await fixture.runAt(START - DAY)).toMatchObject({ problems: [expect.stringContaining('in the future')], writes: [] });
  });

  test('a certificate that was issued while every clock was ahead is replaced', async () => {
    const fixture = await createInitializedFixture(CA);
    await fixture.runAt(START + 80 * DAY);
    expect((await fixture.runAt(START + DAY)).writes.sort()).toEqual(['client', 'server']);
  });

  test('a repair during the overlap restarts the propagation delay, and not the overlap', async () => {
    const fixture = await createInitializedFixture(CA);
    for (const time of [DUE, DUE + HOUR]) await fixture.runAt(time);
    fixture.deleteSecret('client');
    await fixture.runAfter(DAY + MINUTE);
    expect(fixture.state.step).toBe('switched');
    await fixture.runAfter(DELAY + 1);
    expect(fixture.state.step).toBe('steady');
  });
});

describe('state that cannot be used', () => {
  const edit = (change: (text: string) => string) => (fixture: RotationFixture) => fixture.setFile('shop-state', 'state.json', change(fixture.getFiles('shop-state')['state.json']));
  const cases: [string, (fixture: RotationFixture) => unknown, RegExp][] = [
    ['deleted', (fixture) => fixture.deleteSecret('shop-state'), /is missing or empty but Secret "shop-trust" has been filled, so the state has been lost; restore it from a backup or/],
    ['deleted with every other Secret', (fixture) => ['shop-state', 'shop-trust', 'server', 'client'].forEach((name) => fixture.deleteSecret(name)), /ConfigMap "shop-status" records an earlier credential/],
    ['truncated', edit((text) => text.slice(0, 400)), /is corrupt: state.json is absent, or is not JSON/],
    ['under another key', (fixture) => fixture.cluster.patch('Secret', 'shop-state', { data: { 'state.json': null, 'other': 'e30=' } }), /is corrupt/],
    ['with a changed key', edit((text) => text.replace('KEY-----\\nM', 'KEY-----\\nN')), /is corrupt: "current" in state.json is not valid/],
    ['with a key for a time', edit((text) => JSON.stringify({ ...JSON.parse(text), steppedAt: JSON.parse(text).current.secret })), /"steppedAt"/],
    ['in a step without its new key', edit((text) => text.replace('"steady"', '"switched"')), /"next" in state.json is not valid/],
    ['of another kind', edit((text) => text.replace('CertificateAuthority', 'SigningKey')), /holds a SigningKey, not a CertificateAuthority/],
    ['from an old backup', async (fixture) => {
      const backup = fixture.getSecret('shop-state');
      await fixture.runAt(DUE);
      fixture.cluster.replace(backup);
    }, /holds data that is newer than the state/],
  ];

  test.each(cases)('%s: the run writes nothing and says what to do, and a reset starts again', async (_, corrupt, message) => {
    const fixture = await createInitializedFixture(CA);
    const { secret, certificate } = fixture.state.current;
    await corrupt(fixture);
    const run = await fixture.runAfter(HOUR);
    expect(run).toMatchObject({ problems: [expect.stringMatching(message)], writes: [] });
    expect(run.problems[0]).toContain('cdk8s-workload-identity/rotate=reset');
    expect(fixture.log.join()).not.toMatch(new RegExp(`PRIVATE|${secret.split('\n')[2].replaceAll('+', '\\+')}`));

    fixture.request('reset');
    await fixture.run(crashAfter(2));
    expect((await fixture.run()).problems).toEqual([]);
    expect(fixture.getFiles('client')['ca.crt']).not.toContain(certificate);
    expect([parseBundle(fixture.getFiles('client')).length, canConnect(fixture), fixture.state.resetting]).toEqual([1, true, undefined]);
  });

  test('restored from a backup, it continues with the same CA', async () => {
    const fixture = await createInitializedFixture(CA);
    const [backup, bundle] = [fixture.getSecret('shop-state'), fixture.getFiles('shop-trust')];
    for (const name of ['shop-state', 'shop-trust', 'server']) fixture.deleteSecret(name);
    fixture.cluster.replace(backup);
    expect((await fixture.run()).problems).toEqual([]);
    expect([fixture.getFiles('shop-trust'), canConnect(fixture)]).toEqual([bundle, true]);
  });

  test('from a newer release: not even a reset overwrites it', async () => {
    const fixture = await createInitializedFixture(CA);
    edit((text) => text.replace('"version":1', '"version":3'))(fixture);
    fixture.request('reset');
    expect(await fixture.run()).toMatchObject({ problems: [expect.stringContaining('has format 3 and this rotator reads up to 2; synthesise with the newer release')], writes: [] });
  });

  test('a Secret that someone else has filled is not overwritten', async () => {
    const fixture = await createInitializedFixture(CA);
    fixture.setFile('theirs', 'tls.key', 'their key');
    fixture.apply({ certificates: [{ name: 'theirs' }] });
    expect(await fixture.run()).toMatchObject({ problems: [expect.stringContaining('Secret "theirs" holds data that no rotator wrote')], writes: [] });
  });

  test('from another cluster: the run says which Secret to delete, and then uses the restored key', async () => {
    const [fixture, other] = [await createInitializedFixture(CA), await createInitializedFixture(CA)];
    fixture.cluster.replace(other.getSecret('shop-state'));
    expect(await fixture.run()).toMatchObject({ problems: [expect.stringContaining('if that is the key to keep, delete Secret "shop-trust"')], writes: [] });
    for (const name of ['shop-trust', 'server', 'client']) fixture.deleteSecret(name);
    expect((await fixture.run()).problems).toEqual([]);
    expect(fixture.getFiles('shop-trust')).toEqual(other.getFiles('shop-trust'));
  });

  test('deleted during an upgrade from 0.1.0: its marker prevents a new CA', async () => {
    const fixture = new RotationFixture(CA);
    fixture.cluster.patch('ConfigMap', 'shop-created', {});
    expect(await fixture.run()).toMatchObject({ problems: [expect.stringContaining('ConfigMap "shop-created" records an earlier credential')], writes: [] });
  });

  test('a renamed CA is told whose Secret it is, and keeps the key once the state is copied', async () => {
    const fixture = await createInitializedFixture(CA);
    const [state, bundle] = [fixture.getFiles('shop-state')['state.json'], fixture.getFiles('shop-trust')];
    fixture.apply({ name: 'store' });
    const { problems, writes } = await fixture.run();
    expect([problems, writes]).toEqual([[expect.stringContaining('belongs to the credential "shop/shop"; if that was renamed')], []]);
    expect(problems[0]).not.toMatch(/lost|backup/);
    fixture.setFile('store-state', 'state.json', state);
    expect((await fixture.run()).problems).toEqual([]);
    expect(fixture.getFiles('store-trust')).toEqual(bundle);
  });
});

// The keys in these samples were made for this test and protect nothing. Never regenerate them: clusters hold state like it.
describe.each([CA, SIGNING_KEY, SHARED_SECRET])('the Secrets that format 1 stored for a $kind in mid-rotation', (declaration) => {
  test('are read without a change, and the rotation finishes from them', async () => {
    const sample = JSON.parse(readFileSync(join(__dirname, 'stored', `format-1-${declaration.kind}.json`), 'utf8'));
    const fixture = new RotationFixture(declaration);
    for (const [name, { annotations, files }] of Object.entries<{ annotations: object; files: Record<string, string> }>(sample)) {
      fixture.cluster.patch('Secret', name, { metadata: { annotations } });
      for (const [file, content] of Object.entries(files)) fixture.setFile(name, file, content);
    }
    const { next } = fixture.state;
    expect((await fixture.runAt(DUE + MINUTE)).problems).toEqual([]);
    for (const [name, { files }] of Object.entries<{ files: object }>(sample)) expect(fixture.getFiles(name)).toEqual(files);
    for (const wait of [HOUR, 2 * DAY]) await fixture.runAfter(wait);
    expect(fixture.state).toMatchObject({ step: 'steady', current: next });
  });
});
