import { CA, crashAfter, DUE, START, RotationFixture } from './fixture';
import { parseLeaf, toSeconds } from './peers';
import { JsonObject } from '../../src/common/values';
import { DAY, HOUR, MINUTE, RolloutTarget } from '../../src/rotation/config';
import { toWorkloadSnapshot } from '../../src/rotation/rotator/workloads';
import { createCertificateSource } from '../../src/rotation/sources';

const API: RolloutTarget = { kind: 'Deployment', name: 'api' };

function finishRollout({ cluster }: RotationFixture): void {
  const observedGeneration = cluster.get('Deployment', 'api')!.metadata.generation;
  cluster.patch('Deployment', 'api', { status: { observedGeneration, replicas: 1, updatedReplicas: 1, availableReplicas: 1 } });
}

async function createFixture(spec: JsonObject = { volumes: [{ projected: { sources: [createCertificateSource('server')] } }] }): Promise<RotationFixture> {
  const fixture = new RotationFixture({ ...CA, rollouts: [API] });
  fixture.cluster.patch('Deployment', 'api', { spec: { template: { spec } } });
  await fixture.run();
  finishRollout(fixture);
  await fixture.run();
  return fixture;
}

/** Runs until there is no rollout left to wait for, and says whether there was one. */
async function runAndDetectRestart(fixture: RotationFixture, time: number): Promise<boolean> {
  const { writes } = await fixture.runAt(time);
  finishRollout(fixture);
  await fixture.run();
  return writes.includes('api');
}

test('each step restarts the workload after its files are written, and the next waits from the end of the rollout', async () => {
  const fixture = await createFixture();
  await runAndDetectRestart(fixture, DUE - HOUR);
  for (const [step, wait] of [['trusted', HOUR], ['switched', HOUR], ['steady', DAY]] as const) {
    const { writes } = await fixture.runAfter(wait);
    expect(writes.indexOf('api')).toBeGreaterThan(writes.indexOf('server'));
    const { problems } = await fixture.runAfter(2 * DAY);
    expect(problems).toEqual(step === 'steady' ? [] : [expect.stringContaining('is blocked by the rollout of Deployment "api"; find out why')]);
    expect([fixture.state.step, fixture.getAnnotation('next-step')]).toEqual([step, 'wait for the rollout of Deployment "api"']);
    finishRollout(fixture);
    await fixture.run();
    expect(fixture.state).toMatchObject({ step, deliveredAt: fixture.now + 1 });
  }
});

test('a crash before the restart does not lose it', async () => {
  const fixture = await createFixture();
  fixture.request('prepare');
  expect((await fixture.runAfter(HOUR, crashAfter(4))).writes).not.toContain('api');
  expect(await runAndDetectRestart(fixture, fixture.now + DAY)).toBe(true);
  expect(fixture.state.step).toBe('trusted');
});

test('a renewal restarts only the workloads that mount the certificate', async () => {
  const fixture = await createFixture({ containers: [{ envFrom: [{ secretRef: { name: 'server' } }] }] });
  fixture.apply({ certificates: [CA.certificates![0], { name: 'client', commonName: 'other' }] });
  expect(await runAndDetectRestart(fixture, START + HOUR)).toBe(false);
  expect(await runAndDetectRestart(fixture, START + 72 * DAY)).toBe(true);
});

test('a rollout that stalls after a renewal fails the run before the old certificate expires', async () => {
  const fixture = await createFixture();
  for (const day of [72, 80]) expect((await fixture.runAt(START + day * DAY)).problems).toEqual([]);
  expect((await fixture.runAt(START + 81 * DAY)).problems).toEqual([expect.stringMatching(/unfinished since 2030-03-14.*Deployment "api"/)]);
  finishRollout(fixture);
  expect([(await fixture.run()).problems, fixture.getAnnotation('warning')]).toEqual([[], undefined]);
});

test('a workload that is listed in mid-rotation is restarted, and the propagation delay starts again', async () => {
  const fixture = await createFixture();
  fixture.apply({ rollouts: [] });
  await fixture.runAt(DUE);
  fixture.apply({ rollouts: [API] });
  expect(await runAndDetectRestart(fixture, DUE + HOUR)).toBe(true);
  expect(fixture.state).toMatchObject({ step: 'trusted', settledAt: DUE + HOUR + 1 });
});

test('a workload that names none of the Secrets restarts at each step', async () => {
  const fixture = await createFixture({});
  expect([await runAndDetectRestart(fixture, DUE - MINUTE), await runAndDetectRestart(fixture, DUE + HOUR)]).toEqual([false, true]);
});

describe.each([
  ['unhealthy', 'find out why its new pods are not available', (fixture: RotationFixture) => fixture.cluster.patch('Deployment', 'api', { status: { availableReplicas: 0 } })],
  ['deleted', 'it does not exist', (fixture: RotationFixture) => fixture.cluster.delete('Deployment', 'api')],
])('a workload that is %s', (_, fix, breakWorkload) => {
  test.each(['schedule', 'request'])('does not block a prepare by %s, and fails the run once it blocks the switch', async (trigger) => {
    const fixture = await createFixture();
    await runAndDetectRestart(fixture, DUE - DAY);
    breakWorkload(fixture);
    if (trigger === 'request') fixture.request('prepare');
    expect((await fixture.runAt(trigger === 'request' ? DUE - HOUR : DUE)).problems).toEqual([]);
    expect(fixture.state.step).toBe('trusted');
    expect((await fixture.runAfter(10 * MINUTE)).problems).toEqual([expect.stringContaining(`"use the new credential" is blocked by the rollout of Deployment "api"; ${fix}`)]);
    expect(fixture.status).toMatchObject({ phase: 'Preparing', reason: 'RolloutBlocked' });
  });

  test('fails the run when it blocks a complete request', async () => {
    const fixture = await createFixture();
    fixture.apply({ manual: true });
    fixture.request('prepare');
    for (const hour of [1, 2, 3]) await runAndDetectRestart(fixture, START + hour * HOUR);
    breakWorkload(fixture);
    expect((await fixture.runAfter(HOUR)).problems).toEqual([]);
    fixture.request('complete');
    expect((await fixture.run()).problems).toEqual([expect.stringContaining('is blocked by the rollout of Deployment "api"')]);
    expect(fixture.status).toMatchObject({ phase: 'Prepared', acceptedRequest: 'complete' });
  });

  test('does not make every other certificate expire', async () => {
    const fixture = await createFixture();
    breakWorkload(fixture);
    for (const day of [292, 293, 355]) await fixture.runAt(START + day * DAY);
    expect(fixture.state.step).toBe('trusted');
    for (const day of [356, 357]) await fixture.runAt(START + day * DAY);
    expect(fixture.log).toContainEqual(expect.stringContaining('step: use the new credential, without waiting for the rollout of Deployment "api"'));
    expect(toSeconds(parseLeaf(fixture.getFiles('client')).validTo)).toBeGreaterThan(START + 400 * DAY);
  });
});

const ALL = { observedGeneration: 2, replicas: 3, updatedReplicas: 3, availableReplicas: 3 };
const NODES = { observedGeneration: 2, desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 3 };
test.each<[RolloutTarget['kind'], string, JsonObject, boolean]>([
  ['Deployment', 'done', ALL, true],
  ['Deployment', 'not yet seen by its controller', { ...ALL, observedGeneration: 1 }, false],
  ['Deployment', 'with an old pod left', { ...ALL, replicas: 4 }, false],
  ['Deployment', 'with a new pod that is not available', { ...ALL, availableReplicas: 2 }, false],
  ['StatefulSet', 'done', ALL, true],
  ['StatefulSet', 'limited by a partition', { ...ALL, updatedReplicas: 1 }, false],
  ['DaemonSet', 'done', NODES, true],
  ['DaemonSet', 'with a node to go', { ...NODES, updatedNumberScheduled: 2 }, false],
])('a %s %s', (kind, _, status, rolledOut) => {
  const workload = { metadata: { name: 'api', generation: 2 }, spec: { replicas: 3, selector: {}, template: {} }, status };
  expect(toWorkloadSnapshot({ kind, name: 'api' }, workload, 'checksum', []).rolledOut).toBe(rolledOut);
});
