import { CA, crashAfter, createInitializedFixture, DUE, RotationFixture, SHARED_SECRET, START } from './fixture';
import { DAY, HOUR } from '../../src/rotation/config';
import { parseStatus } from '../../src/rotation/status';
import { formatTime } from '../../src/rotation/time';

const getStatusLabels = ({ cluster }: RotationFixture) => cluster.get('ConfigMap', 'shop-status')!.metadata.labels;
const listEvents = ({ cluster }: RotationFixture) => cluster.list('Event').map(({ type, reason }) => `${type} ${reason}`);

test('the status gives the phase, the expiry, the next step and the latest run', async () => {
  const fixture = await createInitializedFixture(CA);
  await fixture.runAfter(HOUR);
  expect(fixture.status).toEqual({
    version: '1',
    name: 'shop',
    namespace: 'shop',
    kind: 'CertificateAuthority',
    mode: 'automatic',
    intervalSeconds: 600,
    lastRunAt: '2030-01-01T01:00:00Z',
    phase: 'Steady',
    revision: 1,
    lastStepAt: '2030-01-01T00:00:00Z',
    expiresAt: '2031-01-01T00:00:00Z',
    overdueAt: '2030-11-25T12:00:00Z',
    nextStep: `trust the new credential at ${formatTime(DUE)}`,
    nextStepAt: formatTime(DUE),
    allowedRequest: 'prepare',
  });
  expect(getStatusLabels(fixture)).toMatchObject({ 'cdk8s-workload-identity/phase': 'Steady', 'cdk8s-workload-identity/reason': 'None' });
});

test('each step is an Event on the status, and neither holds a secret', async () => {
  const fixture = await createInitializedFixture(SHARED_SECRET);
  const secrets = [fixture.state.current.secret];
  for (const time of [DUE, DUE + HOUR, DUE + 2 * DAY]) await fixture.runAt(time);
  expect(listEvents(fixture)).toEqual(['Normal Created', 'Normal Trusted', 'Normal Switched', 'Normal Completed']);
  const status = fixture.cluster.get('ConfigMap', 'shop-status')!;
  for (const { involvedObject } of fixture.cluster.list('Event')) expect(involvedObject).toMatchObject({ name: 'shop-status', uid: status.metadata.uid });
  for (const secret of [...secrets, fixture.state.current.secret]) expect(JSON.stringify([status, fixture.cluster.list('Event')])).not.toContain(secret);
});

test('a stall has a reason until a run succeeds, and the last known expiry stays', async () => {
  const fixture = await createInitializedFixture(CA);
  const backup = fixture.getSecret('shop-state');
  fixture.deleteSecret('shop-state');
  for (const wait of [HOUR, HOUR]) await fixture.runAfter(wait);
  expect(fixture.status).toMatchObject({ reason: 'StateLost', message: expect.stringContaining('backup'), expiresAt: '2031-01-01T00:00:00Z', lastRunAt: formatTime(fixture.now) });
  expect([getStatusLabels(fixture)['cdk8s-workload-identity/reason'], listEvents(fixture).at(-1)]).toEqual(['StateLost', 'Warning Stalled']);
  fixture.cluster.replace(backup);
  await fixture.run();
  expect([fixture.status.reason, fixture.status.message]).toEqual([undefined, undefined]);
});

test('requests on the status take a manual rotation through both phases', async () => {
  const fixture = await createInitializedFixture({ ...CA, manual: true });
  fixture.requestOnStatus('prepare');
  expect(fixture.status.unreadRequest).toBe('prepare');
  await fixture.run();
  expect(fixture.status).toMatchObject({ phase: 'Steady', unreadRequest: undefined, acceptedRequest: 'prepare' });
  for (const wait of [HOUR, HOUR]) await fixture.runAfter(wait);
  expect(fixture.status).toMatchObject({ phase: 'Prepared', allowedRequest: 'complete' });
  fixture.requestOnStatus('complete');
  for (const wait of [HOUR, 2 * DAY]) await fixture.runAfter(wait);
  expect(fixture.status).toMatchObject({ phase: 'Steady', revision: 5 });
});

test.each([0, 1, 2, 3])('a request on the status acts exactly once after a crash at write %i', async (writeCount) => {
  const fixture = await createInitializedFixture(SHARED_SECRET);
  fixture.requestOnStatus('prepare');
  await fixture.runAt(START + HOUR, crashAfter(writeCount));
  for (const wait of [0, HOUR, 2 * DAY, HOUR]) await fixture.runAfter(wait);
  expect(fixture.status).toMatchObject({ phase: 'Steady', revision: 4 });
  expect(listEvents(fixture)).not.toContain('Warning Refused');
});

test.each(['reset', 'reset-2', 'complete'])('the request %s on the status is refused', async (request) => {
  const fixture = await createInitializedFixture(CA);
  const { current } = fixture.state;
  fixture.requestOnStatus(request);
  await fixture.runAfter(HOUR);
  expect(fixture.state).toMatchObject({ step: 'steady', current });
  expect(fixture.status).toMatchObject({ unreadRequest: undefined, refused: expect.stringContaining('"complete"') });
  expect(listEvents(fixture).at(-1)).toBe('Warning Refused');
});

test.each([[{ version: '2' }, 'upgrade cdk8s-workload-identity'], [{ version: '1' }, 'data.kind of the status ConfigMap is missing']])('the data %j is not read as a status', (data, message) => {
  expect(() => parseStatus({ metadata: {}, data })).toThrow(message);
});
