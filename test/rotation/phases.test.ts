import { CA, createInitializedFixture, DUE, SHARED_SECRET, SIGNING_KEY, START, RotationFixture } from './fixture';
import { History } from './history';
import { VERIFIERS, parseBundle, Files, parseLeaf } from './peers';
import { DAY, HOUR, MINUTE } from '../../src/rotation/config';
import { formatTime } from '../../src/rotation/time';

const DELAY = 10 * MINUTE;

/** A row of the state table, with A for the first CA and B for the second. */
function describeState(fixture: RotationFixture): string {
  const toLetter = (subject: string): string => subject === getFirstSubject(fixture) ? 'A' : 'B';
  const trusted = parseBundle(fixture.getFiles('shop-trust')).map(({ subject }) => toLetter(subject)).join('');
  return `${fixture.getAnnotation('phase')}: trust ${trusted}, server ${toLetter(parseLeaf(fixture.getFiles('server')).issuer)}, client ${toLetter(parseLeaf(fixture.getFiles('client')).issuer)}`;
}

const firstSubjects = new WeakMap<RotationFixture, string>();
function getFirstSubject(fixture: RotationFixture): string {
  if (!firstSubjects.has(fixture)) firstSubjects.set(fixture, parseBundle(fixture.getFiles('shop-trust'))[0].subject);
  return firstSubjects.get(fixture)!;
}

describe('automatic rotation', () => {
  test('prepares at 80% of the validity and completes 24 hours later', async () => {
    const fixture = await createInitializedFixture(CA);
    await fixture.runAt(DUE - 1);
    expect(describeState(fixture)).toBe('Steady: trust A, server A, client A');
    expect(fixture.getAnnotation('next-step')).toBe(`trust the new credential at ${formatTime(DUE)}`);
    expect(fixture.getAnnotation('expires-at')).toBe(formatTime(START + 365 * DAY));

    await fixture.runAt(DUE);
    expect(describeState(fixture)).toBe('Preparing: trust AB, server A, client A');
    expect(fixture.getAnnotation('prepare-started-at')).toBe(formatTime(DUE));
    await fixture.runAt(DUE + DELAY - 2 * MINUTE);
    expect(describeState(fixture)).toBe('Preparing: trust AB, server A, client A');

    await fixture.runAt(DUE + 2 * DELAY);
    expect(describeState(fixture)).toBe('Prepared: trust AB, server B, client B');
    expect(fixture.getAnnotation('next-step')).toBe(`drop the old credential at ${formatTime(fixture.now + 1 + DAY)}`);
    await fixture.runAfter(DAY - 2 * MINUTE);
    expect(describeState(fixture)).toBe('Prepared: trust AB, server B, client B');

    await fixture.runAfter(DELAY);
    expect(describeState(fixture)).toBe('Steady: trust B, server B, client B');
    expect(fixture.getAnnotation('prepare-started-at')).toBeUndefined();
    expect(fixture.getAnnotation('last-step-at')).toBe(formatTime(fixture.now));
    expect(fixture.state.next).toBeUndefined();
  });

  test('takes its share and its overlap from the settings', async () => {
    const fixture = await createInitializedFixture({ ...SHARED_SECRET, validity: 10 * DAY, prepareAt: 0.5, overlap: HOUR });
    expect(fixture.getAnnotation('next-step')).toContain(formatTime(START + 5 * DAY));
    await fixture.runAt(START + 5 * DAY);
    await fixture.runAfter(2 * DELAY);
    expect(fixture.getAnnotation('next-step')).toContain(formatTime(fixture.now + 1 + HOUR));
  });

  test('waits for a step that is seconds away', async () => {
    const fixture = await createInitializedFixture(CA);
    await fixture.runAt(DUE);
    await fixture.runAt(DUE + DELAY - 5);
    expect(fixture.state).toMatchObject({ step: 'switched', steppedAt: DUE + DELAY + 1 });
  });

  test('starts early on request, and still completes by itself', async () => {
    const fixture = await createInitializedFixture(CA);
    fixture.request('prepare');
    for (const wait of [HOUR, HOUR, 2 * DAY]) await fixture.runAfter(wait);
    expect(fixture.state).toMatchObject({ step: 'steady', revision: 4 });
    expect(fixture.getAnnotation('rotate')).toBeUndefined();
  });

  test.each([
    ['a shorter validity', { validity: 100 * DAY }, START + 80 * DAY],
    ['a longer validity', { validity: 3650 * DAY }, DUE],
    ['an overlap that the stored credential has no room for', { validity: 3650 * DAY, overlap: 100 * DAY }, START + 265 * DAY - 50 * MINUTE],
  ])('after %s, still starts in time', async (_, changes, due) => {
    const fixture = await createInitializedFixture(SHARED_SECRET);
    fixture.apply(changes);
    await fixture.run();
    expect(fixture.getAnnotation('next-step')).toContain(formatTime(due));
  });

  test.each([[SIGNING_KEY, 'shop-signer'], [SHARED_SECRET, 'shop-trust']])('the states of a %j work with their neighbours, and the last rejects the first', async (declaration, sender) => {
    const fixture = await createInitializedFixture(declaration);
    const states: { receiver: Files; sender: Files }[] = [];
    for (const time of [START, DUE, DUE + HOUR, DUE + 2 * DAY]) {
      await fixture.runAt(time);
      states.push({ receiver: fixture.getFiles('shop-trust'), sender: fixture.getFiles(sender) });
    }
    const table = states.map(({ receiver }) => states.map((state) => VERIFIERS[declaration.kind](receiver, state.sender) ? 'y' : 'n').join(''));
    expect(table).toEqual(['yynn', 'yyyy', 'yyyy', 'nnyy']);
  });

  test.each([CA, SIGNING_KEY, SHARED_SECRET])('a run with nothing to do writes nothing, in every phase of a $kind', async (declaration) => {
    const fixture = await createInitializedFixture(declaration);
    for (const time of [START, DUE, DUE + HOUR, DUE + 2 * DAY]) {
      await fixture.runAt(time);
      fixture.apply();
      expect(await fixture.runAfter(MINUTE)).toMatchObject({ problems: [], writes: [] });
    }
    expect(fixture.state.revision).toBe(4);
  });
});

describe('manual rotation', () => {
  test('takes each phase on request, and serves a client with the old files until complete', async () => {
    const fixture = await createInitializedFixture({ ...CA, manual: true, overlap: HOUR });
    await fixture.runAt(DUE + DAY);
    expect(describeState(fixture)).toBe('Steady: trust A, server A, client A');
    expect(fixture.getAnnotation('next-step')).toBe(`annotate cdk8s-workload-identity/rotate=prepare, by ${formatTime(DUE)}`);
    const outside = fixture.getFiles('client');

    fixture.request('prepare');
    await fixture.run();
    expect(describeState(fixture)).toBe('Preparing: trust AB, server A, client A');
    for (const wait of [HOUR, 10 * DAY]) await fixture.runAfter(wait);
    expect(describeState(fixture)).toBe('Prepared: trust AB, server A, client B');
    expect(fixture.getAnnotation('next-step')).toBe('update outside clients, then annotate cdk8s-workload-identity/rotate=complete');
    const updated = fixture.getFiles('client');
    const canConnect = (client: typeof outside): boolean => {
      return VERIFIERS.CertificateAuthority(client, fixture.getFiles('server')) && VERIFIERS.CertificateAuthority(fixture.getFiles('server'), client);
    };
    expect([canConnect(outside), canConnect(updated)]).toEqual([true, true]);

    fixture.request('complete');
    await fixture.run();
    expect(describeState(fixture)).toBe('Completing: trust AB, server B, client B');
    await fixture.runAfter(2 * HOUR);
    expect(describeState(fixture)).toBe('Steady: trust B, server B, client B');
    expect([canConnect(outside), canConnect(updated)]).toEqual([false, true]);
    expect((await fixture.runAfter(DAY)).writes).toEqual([]);
  });

  test('a request waits out the propagation delay', async () => {
    const fixture = await createInitializedFixture({ ...CA, manual: true });
    fixture.request('prepare');
    await fixture.runAfter(MINUTE);
    expect([fixture.state.step, fixture.getAnnotation('rotate')]).toEqual(['steady', 'prepare']);
    await fixture.runAfter(DELAY);
    expect([fixture.state.step, fixture.getAnnotation('rotate')]).toEqual(['trusted', undefined]);
  });

  test.each([
    [true, 'complete', '"complete" came in phase Preparing, not Prepared'],
    [false, 'complete', '"complete" is for manual rotation'],
    [true, 'prepare', '"prepare" came while a rotation was under way'],
    [true, 'constructor', 'the request must be "prepare", "complete" or "reset"'],
  ])('with manual %s, %s while preparing is refused and not kept for later', async (manual, request, reason) => {
    const fixture = await createInitializedFixture({ ...SHARED_SECRET, manual });
    fixture.request('prepare');
    await fixture.runAfter(HOUR);
    fixture.request(request);
    await fixture.run();
    expect(fixture.getAnnotation('refused')).toContain(reason);
    expect([fixture.state.step, fixture.getAnnotation('rotate')]).toEqual(['trusted', undefined]);
    await fixture.runAfter(HOUR);
    expect([fixture.getAnnotation('phase'), fixture.getAnnotation('refused')]).toEqual(['Prepared', undefined]);
  });

  test('turning manual on in the middle keeps the old credential until complete is requested', async () => {
    const fixture = await createInitializedFixture(SHARED_SECRET);
    for (const time of [DUE, DUE + HOUR]) await fixture.runAt(time);
    fixture.apply({ manual: true });
    await fixture.runAfter(3 * DAY);
    expect(fixture.state.step).toBe('switched');
    fixture.request('complete');
    await fixture.run();
    expect(fixture.state.step).toBe('steady');
  });

  test.each([[[], 'prepare'], [['prepare'], 'complete']])('left after %j, it fails near the expiry and says to %s', async (requests, missing) => {
    const fixture = await createInitializedFixture({ ...CA, manual: true });
    for (const request of requests) fixture.request(request);
    for (const time of [DUE, DUE + HOUR, START + 328 * DAY]) expect((await fixture.runAt(time)).problems).toEqual([]);
    const { problems } = await fixture.runAt(START + 329 * DAY);
    expect(problems).toEqual([expect.stringMatching(new RegExp(`expires at 2031-01-01T00:00:00Z and has not been replaced; .*rotate=${missing}`))]);
    expect(fixture.getAnnotation('warning')).toContain('expires at 2031-01-01');
    expect(await fixture.runAfter(MINUTE)).toMatchObject({ problems, writes: [] });
  });
});

describe('a manual rotation that nobody requests', () => {
  test.each([[[]], [['prepare']]])('after %j switches before the expiry, says so, and drops the old CA once it has expired', async (requests) => {
    const fixture = new RotationFixture({ ...CA, manual: true });
    const history = new History(fixture);
    await fixture.run();
    describeState(fixture);
    for (const request of requests) fixture.request(request);
    for (let day = 300; day <= 355; day++) await fixture.runAt(START + day * DAY);
    expect(describeState(fixture)).toBe('Prepared: trust AB, server A, client B');
    expect(fixture.status.message).toContain('without a request, the rotator will use the new credential at 2030-12-22T21:00:00Z');

    const { problems } = await fixture.runAt(START + 356 * DAY);
    expect(describeState(fixture)).toBe('Prepared: trust AB, server B, client B');
    expect(problems).toEqual([expect.stringContaining('has switched to the new credential without a "complete" request, because the old one expires at 2031-01-01')]);
    expect(fixture.log).toContain('step: use the new credential, without waiting for a "complete" request, because the old one expires at 2031-01-01T00:00:00Z');
    await fixture.runAt(START + 364 * DAY);
    expect(fixture.state.step).toBe('switched');
    expect((await fixture.runAt(START + 365 * DAY)).problems).toEqual([]);
    expect(describeState(fixture)).toBe('Steady: trust B, server B, client B');
    expect(history.findFailures(DELAY)).toEqual([]);
  });
});

describe('a reset request', () => {
  test.each(['kubectl-client-side-apply', 'helm', 'argocd-controller'])('that %s applies again and again acts once, until its value changes', async (manager) => {
    const fixture = await createInitializedFixture(CA);
    const lineages = [fixture.state.lineage];
    for (const value of ['reset', 'reset', 'reset', 'reset-2', 'reset-2']) {
      fixture.request(value, manager);
      expect((await fixture.runAfter(HOUR)).problems).toEqual([]);
      lineages.push(fixture.state.lineage);
    }
    expect(lineages.map((lineage) => lineages.indexOf(lineage))).toEqual([0, 1, 1, 1, 4, 4]);
  });

  test('in a manifest does not hide the loss of the state', async () => {
    const fixture = await createInitializedFixture(CA);
    fixture.request('reset', 'helm');
    await fixture.run();
    fixture.deleteSecret('shop-state');
    fixture.request('reset', 'helm');
    expect(await fixture.run()).toMatchObject({ problems: [expect.stringContaining('has been lost')], writes: [] });
  });

  test('from kubectl annotate acts every time', async () => {
    const fixture = await createInitializedFixture(CA);
    const lineages = new Set([fixture.state.lineage]);
    for (const manager of ['helm', 'kubectl-annotate', 'kubectl-annotate']) {
      fixture.request('reset', manager);
      await fixture.run();
      lineages.add(fixture.state.lineage);
    }
    expect(lineages.size).toBe(4);
  });
});
