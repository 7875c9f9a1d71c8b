// The Prometheus rules in docs/rotation-alerts.md, through promtool.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { installDebianTool } from './install-tool';
import { CREDENTIAL_LABEL } from '../../src/rotation/names';
import { NO_REASON, PHASE_LABEL, REASON_LABEL } from '../../src/rotation/status';
import { listCodeBlocks, readProjectFile } from '../markdown';
import { createTempDirectory } from '../temp-directory';

// conda-forge's prometheus package has no promtool.
const PROMTOOL = join(installDebianTool('prometheus'), 'promtool');
const PAGE = readProjectFile('docs/rotation-alerts.md');
const MINUTES = 180;

/** The value of a series at each minute. `undefined` omits the series. */
type Values = ((seconds: number) => number) | undefined;

function runPromtool(args: string[], tests: object[] = []) {
  const cwd = createTempDirectory({ 'rules.yaml': listCodeBlocks(PAGE, 'yaml')[0], 'tests.yaml': JSON.stringify({ rule_files: ['rules.yaml'], tests }) });
  const { status, stdout, stderr } = spawnSync(PROMTOOL, args, { cwd, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

function createSeries(metric: string, labels: Record<string, string>, values: Values) {
  const labelText = Object.entries({ namespace: 'shop', instance: 'exporter', ...labels }).map(([name, value]) => `${name}="${value}"`).join();
  return values ? [{ series: `${metric}{${labelText}}`, values: Array.from({ length: MINUTES + 1 }, (_, minute) => values(minute * 60)).join(' ') }] : [];
}

/** As kube-state-metrics names them. */
const toMetricLabels = (labels: Record<string, string>) => Object.fromEntries(Object.entries(labels).map(([key, value]) => [`label_${key.replace(/\W/g, '_')}`, value]));

function createStatusSeries(reason = NO_REASON, cluster = '') {
  const labels = toMetricLabels({ [CREDENTIAL_LABEL]: 'ca', [PHASE_LABEL]: 'Steady', [REASON_LABEL]: reason });
  return createSeries('kube_configmap_labels', { cluster, configmap: 'ca-status', ...labels }, () => 1);
}

/** A CronJob whose Jobs take a minute. `changes` replaces series by the suffix of their name. */
function createCronJobSeries(changes: Record<string, Values> = {}, { interval = 600, cluster = '', credential = 'ca' } = {}) {
  const getScheduleTime = (seconds: number) => Math.floor(seconds / interval) * interval;
  const series: Record<string, Values> = {
    created: () => -86_400,
    spec_suspend: () => 0,
    status_last_schedule_time: getScheduleTime,
    status_last_successful_time: (seconds) => getScheduleTime(seconds - 60) + 60,
    next_schedule_time: (seconds) => getScheduleTime(seconds) + interval,
    ...changes,
  };
  const labels = { cluster, cronjob: `${credential}-rotator` };
  return [
    ...createSeries('kube_cronjob_labels', { ...labels, ...toMetricLabels({ [CREDENTIAL_LABEL]: credential }) }, () => 1),
    ...Object.entries(series).flatMap(([suffix, values]) => createSeries(`kube_cronjob_${suffix}`, labels, values)),
  ];
}

const STOPPED = { status_last_schedule_time: () => 0, status_last_successful_time: () => 60 };
const SUSPENDED = { ...STOPPED, spec_suspend: () => 1, next_schedule_time: undefined };

test('the rules are valid, and the allowlist has the labels that they read', () => {
  expect(runPromtool(['check', 'rules', 'rules.yaml'])).toEqual({ status: 0, output: expect.stringContaining('9 rules found') });
  expect(listCodeBlocks(PAGE, 'text')[0]).toContain(`configmaps=[${CREDENTIAL_LABEL},${PHASE_LABEL},${REASON_LABEL}],cronjobs=[${CREDENTIAL_LABEL}]`);
});

test.each([
  ...[60, 600, 7200].map((interval) => [`a healthy rotator with an interval of ${interval} s`, [createStatusSeries(), createCronJobSeries({}, { interval })], undefined]),
  ['an unrelated suspended CronJob', [createStatusSeries(), createCronJobSeries(), createCronJobSeries(SUSPENDED, { credential: '' })], undefined],
  ['an overdue credential', [createStatusSeries('Overdue'), createCronJobSeries()], 'CredentialOverdue'],
  ['an expiring imported CA', [createStatusSeries('ImportExpiring'), createCronJobSeries()], 'CredentialOverdue'],
  ['a blocked rollout', [createStatusSeries('RolloutBlocked'), createCronJobSeries()], 'RotationStalled'],
  ['a suspended rotator', [createStatusSeries(), createCronJobSeries(SUSPENDED)], 'RotatorSuspended'],
  ['failing Jobs', [createStatusSeries(), createCronJobSeries({ status_last_successful_time: () => 60 })], 'RotatorFailing'],
  ['Jobs that have never succeeded', [createStatusSeries(), createCronJobSeries({ status_last_successful_time: undefined })], 'RotatorFailing'],
  ['a CronJob that creates no Jobs', [createStatusSeries(), createCronJobSeries({ ...STOPPED, next_schedule_time: () => 600 })], 'RotatorNotScheduled'],
  ['a CronJob in only one of two clusters', [
    createStatusSeries(NO_REASON, 'east'), createStatusSeries(NO_REASON, 'west'), createCronJobSeries({}, { cluster: 'east' }),
  ], 'RotatorMissing'],
  ['no metrics', [], 'RotationMetricsMissing'],
] as [string, object[][], string | undefined][])('%s fires exactly the expected alert', (_, series, alertName) => {
  const expectation = {
    expr: 'count by (alertname) (max_over_time(ALERTS{alertstate="firing"}[3h]))',
    eval_time: `${MINUTES}m`,
    exp_samples: alertName ? [{ labels: `{alertname="${alertName}"}`, value: 1 }] : [],
  };
  const result = runPromtool(['test', 'rules', 'tests.yaml'], [{ interval: '1m', input_series: series.flat(), promql_expr_test: [expectation] }]);
  expect(result).toEqual({ status: 0, output: expect.stringContaining('SUCCESS') });
});
