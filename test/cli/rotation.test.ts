// `rotation` against a fake kubectl. test/cluster and test/tools have the tests with real clusters.
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { runCommand } from './program';
import { createCredential, createCronJob, createStatus, formatTimeFromNow } from './rotation-fixtures';
import { createTempDirectory } from '../temp-directory';

/** Prints the file CONTEXT.RESOURCE.N for the Nth list of a context, or else CONTEXT.RESOURCE.last. */
const FAKE_KUBECTL = `#!/bin/sh
cd "\${0%/*}"
echo "$*" >>calls
context=\${1#--context=}
for resource; do :; done
case "$*" in
  *current-context) echo east; exit ;;
  --context=hung*) exec sleep 60 ;;
  --context=slow*) echo start >>events; sleep 0.1; echo end >>events; exit ;;
  --context=forbidden* | *annotate*locked-status*) echo 'Error from server (Forbidden): denied' >&2; exit 1 ;;
  *annotate*) exit ;;
esac
file=$context.$resource.$(grep -c -e "^$1 .* $resource$" calls)
[ -e "$file" ] || file=$context.$resource.last
[ -s "$file" ] || { echo 'The connection to the server was refused' >&2; exit 1; }
cat "$file"
`;

/** `clusters` has each context's objects at successive polls. `undefined` is an unreachable cluster. */
function runRotation(args: string[], clusters: Record<string, (any[] | undefined)[]> = {}) {
  const files = Object.entries(clusters).flatMap(([context, polls]) => polls.flatMap((objects, index) => {
    return Object.entries({ 'cronjobs.batch': 'CronJob', 'configmaps': 'ConfigMap' }).map(([resource, kind]) => [
      `${context}.${resource}.${index === polls.length - 1 ? 'last' : index + 1}`, objects ? JSON.stringify({ items: objects.filter((object) => object.kind === kind) }) : '',
    ]);
  }));
  const directory = createTempDirectory({ ...Object.fromEntries(files), kubectl: FAKE_KUBECTL, calls: '', events: '' });
  chmodSync(join(directory, 'kubectl'), 0o755);
  const result = runCommand(['rotation', ...args], { env: { PATH: [directory, process.env.PATH].join(delimiter), KUBECONFIG: join(directory, 'absent') } });
  const [calls, events] = ['calls', 'events'].map((file) => readFileSync(join(directory, file), 'utf8').split('\n').slice(0, -1));
  const report = result.stdout.startsWith('{') ? JSON.parse(result.stdout) : {};
  return { ...result, ...report, calls, events, writes: calls.filter((call) => call.includes(' annotate ')) };
}

const listOutcomes = (credentials: any[]) => Object.fromEntries(credentials.map(({ name, result }) => [name, result.outcome]));
const PREPARED = { phase: 'Prepared', revision: '3', allowedRequest: 'complete', nextStep: 'request complete' } as const;

describe('status', () => {
  test('lists the current context in two calls, and exits 0 if every credential is healthy', () => {
    const expiresAt = '2999-01-01T00:00:00Z';
    const { status, stdout, calls } = runRotation(['status'], { east: [[...createCredential('web/ca', { expiresAt }, 'prepare'), ...createCredential('shop/ca', { expiresAt })]] });
    expect([status, ...stdout.split('\n')]).toEqual([
      0,
      'CONTEXT  NAMESPACE  NAME  KIND                  PHASE   HEALTH  EXPIRES               NEXT STEP',
      'east     shop       ca    CertificateAuthority  Steady  OK      2999-01-01T00:00:00Z  request prepare',
      'east     web        ca    CertificateAuthority  Steady  OK      2999-01-01T00:00:00Z  read the request "prepare"',
      '', '2 credentials, 0 unhealthy', '',
    ]);
    expect(calls.slice(1)).toEqual([expect.stringMatching(/^--context=east .*--chunk-size=0 .*cronjobs.batch$/), expect.stringMatching(/--chunk-size=0 .*configmaps$/)]);
  });

  test('classifies each problem and exits 1', () => {
    const { status, credentials } = runRotation(['status', '--format=json'], {
      east: [[
        ...createCredential('a/stalled', { reason: 'RolloutBlocked', message: 'blocked', overdueAt: formatTimeFromNow(-1) }),
        ...createCredential('a/import', { reason: 'ImportExpiring', overdueAt: formatTimeFromNow(-1) }),
        ...createCredential('a/dead', { lastRunAt: formatTimeFromNow(-36 * 60) }),
        ...createCredential('a/late', { lastRunAt: formatTimeFromNow(-21 * 60) }),
        ...createCredential('a/daily', { lastRunAt: formatTimeFromNow(-86_400), intervalSeconds: '86400' }),
        ...createCredential('a/newer', { version: '2' as any }),
        createCronJob('a/suspended', { suspend: true }), createStatus('a/suspended'),
        createCronJob('a/renamed', { suspend: true }), createCronJob('a/renamed', {}, 'prod-renamed-rotator'), createStatus('a/renamed'),
        createCronJob('a/new'),
        createStatus('a/uninstalled'),
      ]],
    });
    const problemTypes = Object.fromEntries(credentials.map(({ name, problems }: any) => [name, problems.map(({ type }: any) => type).join()]));
    expect([status, problemTypes]).toEqual([1, {
      stalled: 'Stalled,Overdue',
      import: 'Overdue',
      dead: 'NotRunning',
      late: '',
      daily: '',
      newer: 'Unreadable',
      suspended: 'Suspended',
      renamed: '',
      new: 'NeverRun',
      uninstalled: 'NoRotator',
    }]);
    expect(credentials.at(-3)).toMatchObject({ context: 'east', namespace: 'a', name: 'stalled', healthy: false, reason: 'RolloutBlocked', revision: 1 });
  });

  test('escapes control characters from the cluster', () => {
    const { stdout } = runRotation(['status'], { east: [createCredential('a/ca', { reason: 'Forbidden', message: 'one\ntwo', nextStep: '\x1b[2J' })] });
    expect(stdout).toContain('\\u001b[2J\n\neast: a/ca: Stalled: Forbidden: one\\u000atwo\n');
  });

  test('reports the other clusters if one is unreachable, forbidden or unresponsive', () => {
    const contexts = ['hung', 'closed', 'forbidden', 'east', 'east'].map((name) => `--context=${name}`);
    const { status, stderr, credentials, errors } = runRotation(['status', ...contexts, '--request-timeout=3s', '--format=json'], { east: [createCredential('a/ca')] });
    expect([status, credentials.length, stderr.trimEnd().split('\n').length]).toEqual([2, 1, 3]);
    expect(errors).toEqual([
      { context: 'hung', message: expect.stringContaining('timed out after 3 s') },
      { context: 'closed', message: expect.stringMatching(/cannot be reached.*refused/) },
      { context: 'forbidden', message: expect.stringContaining('grant list on cronjobs and configmaps, or set --namespace') },
    ]);
  });

  test('runs at most --concurrency processes at once', () => {
    const { events } = runRotation(['status', '--concurrency=2', ...[1, 2, 3, 4].map((index) => `--context=slow-${index}`)]);
    let runningCount = 0;
    expect([events.length, Math.max(...events.map((event: string) => runningCount += event === 'start' ? 1 : -1))]).toEqual([16, 2]);
  });

  test('sends each requirement of the selector to the object that has its label', () => {
    const args = ['status', '--format=json', '-l', 'team in (a,b), cdk8s-workload-identity/phase in (Steady,Prepared)', '-l', '!legacy'];
    const { calls, credentials } = runRotation(args, { east: [[...createCredential('a/both'), createCronJob('a/team-only'), createStatus('a/phase-only')]] });
    expect(calls[1]).toContain('--selector=cdk8s-workload-identity/credential,team in (a,b),!legacy --');
    expect(calls[2]).toContain('--selector=cdk8s-workload-identity/phase, cdk8s-workload-identity/phase in (Steady,Prepared) --');
    expect(credentials).toMatchObject([{ name: 'both' }]);
  });

  test('filters by name, and exits 2 for an unknown one', () => {
    const { status, credentials, errors } = runRotation(['status', 'ca', 'typo', '--format=json'], { east: [[...createCredential('a/ca'), ...createCredential('a/key')]] });
    expect([status, credentials, errors]).toMatchObject([2, [{ name: 'ca' }], [{ message: expect.stringContaining('"typo"') }]]);
  });
});

test.each([
  [[], 'needs an action'],
  [['reset', 'ca'], 'no action "reset"'],
  [['prepare'], 'needs a NAME or --selector'],
  [['complete', '-n', 'shop'], 'needs a NAME or --selector'],
  [['prepare', '--selector= '], '--selector is empty'],
  [['prepare', '--all', '--namespace='], 'not a namespace name'],
  [['prepare', '--all', '--context='], '--context is empty'],
  [['prepare', '--all', 'ca'], '--all cannot be combined'],
  [['status', '-n', 'a', '-n', 'b'], '--namespace is repeated'],
  [['status', '--wait'], '--wait does not apply'],
  [['status', '--timeout=5s'], 'use --request-timeout'],
  [['status', '--request-timeout=5'], 'not a duration'],
  [['status', '--request-timeout=0s'], 'use 1 s to 1 h'],
  [['status', '--concurrency=0'], 'from 1 to 256'],
])('%j is bad usage, and does not run kubectl', (args, message) => {
  expect(runRotation(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message), calls: [] });
});

describe('prepare and complete', () => {
  const objects = [
    ...createCredential('a/steady'),
    ...createCredential('a/unread', {}, 'prepare'),
    ...createCredential('a/accepted', { acceptedRequest: 'prepare' }),
    ...createCredential('a/prepared', PREPARED),
    ...createCredential('a/automatic', { ...PREPARED, mode: 'automatic', allowedRequest: undefined }),
    ...createCredential('a/completing', { phase: 'Completing', allowedRequest: undefined }),
    ...createCredential('a/lost', { reason: 'StateLost', allowedRequest: undefined, nextStep: undefined }),
    createCronJob('a/new'),
    createStatus('a/uninstalled'),
  ];
  const rejected = { lost: 'Rejected', new: 'Rejected', uninstalled: 'Rejected' };

  test.each([
    ['prepare', 'steady', { steady: 'Requested', unread: 'AlreadyRequested', accepted: 'AlreadyRequested', prepared: 'InProgress', automatic: 'InProgress', completing: 'Rejected' }],
    ['complete', 'prepared', { steady: 'Rejected', unread: 'Rejected', accepted: 'Rejected', prepared: 'Requested', automatic: 'Rejected', completing: 'InProgress' }],
  ])('%s annotates only a status that allows it', (action, name, outcomes) => {
    const { status, credentials, writes } = runRotation([action, '--all', '--format=json'], { east: [objects] });
    expect([status, listOutcomes(credentials)]).toEqual([1, { ...outcomes, ...rejected }]);
    expect(writes).toEqual([expect.stringMatching(`^--context=east --namespace=a .* configmap ${name}-status cdk8s-workload-identity/rotate=${action}$`)]);
  });

  test.each([
    [['ca'], 'named "ca" in 2 namespaces'],
    [['key', 'typo'], 'no credential named "typo"'],
    [[''], 'no credential named ""'],
    [['--all', '--context=empty'], 'no credential matches'],
  ])('prepare %j changes nothing', (args, message) => {
    const result = runRotation(['prepare', ...args], { east: [['a/ca', 'b/ca', 'a/key'].flatMap((id) => createCredential(id))], empty: [[]] });
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message), writes: [] });
  });

  test('a failed write or an unreachable cluster exits 2, and the other credentials are requested', () => {
    const clusters = { east: [[...createCredential('a/ca'), ...createCredential('a/locked')]], west: [[createCronJob('b/ca', { suspend: true }), createStatus('b/ca')]] };
    const failed = runRotation(['prepare', 'ca', 'locked'], clusters);
    expect([failed.status, failed.stdout]).toEqual([2, expect.stringMatching(/ca +Steady +Requested +the rotator runs every 10 min\n.*locked +Steady +Failed .*grant get and patch/)]);
    const partial = runRotation(['prepare', 'ca', '--context=closed', '--context=east', '--context=west'], clusters);
    expect([partial.status, partial.writes.length, partial.stdout]).toEqual([2, 2, expect.stringMatching(/west .* Requested .* is suspended/)]);
  });
});

describe('--wait', () => {
  const lastRunAt = formatTimeFromNow(1);

  test('outlasts a failed poll, a transient stall and an earlier refusal', () => {
    const refused = 'earlier';
    const { status, stdout } = runRotation(['prepare', 'ca', '--wait'], {
      east: [createCredential('a/ca', { refused }), createCredential('a/ca', { refused, lastRunAt, reason: 'ApiError' }), undefined, createCredential('a/ca', PREPARED)],
    });
    expect([status, stdout]).toEqual([0, expect.stringMatching(/Steady +Requested[^]*Waiting for 1 credential\n[^]*Prepared +Reached/)]);
  });

  test('gives each credential its own outcome', () => {
    const names = ['finished', 'refused', 'stalled', 'deleted', 'reset', 'dead'];
    const { status, credentials } = runRotation(['prepare', '--all', '--wait', '--format=json'], {
      east: [[...names.flatMap((name) => createCredential(`a/${name}`, { revision: '4' })), ...createCredential('a/prepared', PREPARED)], [
        ...createCredential('a/finished', { revision: '7' }),
        ...createCredential('a/refused', { revision: '4', refused: 'now: cause' }),
        ...createCredential('a/stalled', { revision: '5', phase: 'Preparing', lastRunAt, reason: 'RolloutBlocked' }),
        ...createCredential('a/reset'),
        ...createCredential('a/dead', { revision: '4', lastRunAt: formatTimeFromNow(-3600) }),
      ]],
    });
    expect([status, listOutcomes(credentials)]).toEqual([1, {
      finished: 'Reached', prepared: 'Reached', refused: 'Rejected', stalled: 'Blocked', deleted: 'Blocked', reset: 'Blocked', dead: 'Blocked',
    }]);
  });

  test('polls without the selector, which a step can stop matching', () => {
    const { status, calls, credentials } = runRotation(['complete', '-l', 'cdk8s-workload-identity/phase=Prepared', '--wait', '--format=json'], {
      east: [createCredential('a/ca', PREPARED), createCredential('a/ca', { revision: '5' })],
    });
    expect([status, credentials]).toMatchObject([0, [{ phase: 'Steady', result: { outcome: 'Reached' } }]]);
    expect(calls.at(-1)).not.toContain('Prepared');
  });

  test('times out if no step follows the request', () => {
    const { status, credentials } = runRotation(['prepare', 'ca', '--wait', '--timeout=1s', '--format=json'], { east: [createCredential('a/ca')] });
    expect([status, listOutcomes(credentials)]).toEqual([1, { ca: 'TimedOut' }]);
  });

  test('fails if the cluster stays unreachable', () => {
    const { status, credentials } = runRotation(['prepare', 'ca', '--wait', '--format=json'], { east: [createCredential('a/ca'), undefined] });
    expect([status, credentials[0].result]).toEqual([2, { outcome: 'Failed', message: expect.stringContaining('cannot be reached') }]);
  });
});
