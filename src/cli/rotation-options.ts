// The arguments of `rotation`.
import * as v from 'valibot';
import { parseChoice, parseOptions } from './command';
import { validateKubectlTarget } from './kubectl';
import { ClusterOptions } from './rotation-clusters';
import { DEFAULT_PROCESS_LIMIT } from './subprocess';
import { duration } from '../blueprint/fields';
import { throwValidationError } from '../common/errors';
import { quote } from '../common/values';
import { DAY, HOUR } from '../rotation/config';
import { formatDuration } from '../rotation/time';

const ACTIONS = ['status', 'prepare', 'complete'] as const;
const MAX_CONCURRENCY = 256;
const MAX_TIMEOUT_SECONDS = { 'request-timeout': HOUR, 'timeout': 365 * DAY };

export interface RotationOptions extends ClusterOptions {
  readonly action: typeof ACTIONS[number];
  /** Empty for every credential that the other options select. */
  readonly names: ReadonlySet<string>;
  /** Empty for the current context. */
  readonly contexts: readonly string[];
  readonly format: 'text' | 'json';
  /** Absent without `--wait`. */
  readonly waitTimeoutSeconds?: number;
}

/** @throws ValidationError for bad usage */
export function parseRotationOptions(args: string[]): RotationOptions {
  const { values, positionals: [actionName, ...names] } = parseOptions(args, {
    'context': { type: 'string', multiple: true, default: [] },
    // Multiple, because parseArgs would keep only the last value, and so select other credentials than the user named.
    'namespace': { type: 'string', short: 'n', multiple: true, default: [] },
    'selector': { type: 'string', short: 'l', multiple: true, default: [] },
    'all': { type: 'boolean' },
    'wait': { type: 'boolean' },
    'timeout': { type: 'string' },
    'request-timeout': { type: 'string', default: '60s' },
    'concurrency': { type: 'string', default: String(DEFAULT_PROCESS_LIMIT) },
    'format': { type: 'string', default: 'text' },
  });
  const action = ACTIONS.find((choice) => choice === actionName)
    ?? throwValidationError(actionName === undefined ? 'rotation needs an action' : `rotation has no action ${quote(actionName)}`, `use ${ACTIONS.join(', ')}`);

  const [namespace, ...otherNamespaces] = values.namespace;
  if (otherNamespaces.length > 0) throwValidationError('--namespace is repeated', 'give one namespace, or omit it for all');
  validateKubectlTarget({ namespace });
  for (const context of values.context) validateKubectlTarget({ context });

  // An unset shell variable must not select every credential.
  if (values.selector.some((selector) => selector.trim() === '')) throwValidationError('--selector is empty', 'give labels, such as team=shop');
  const hasSelection = names.length > 0 || values.selector.length > 0;
  if (values.all && hasSelection) throwValidationError('--all cannot be combined with a NAME or --selector', 'remove one of them');
  if (action !== 'status' && !values.all && !hasSelection) {
    throwValidationError(`rotation ${action} needs a NAME or --selector`, 'to act on every credential, use --all');
  }

  if (action === 'status' && values.wait) throwValidationError('--wait does not apply to rotation status', 'use it with prepare or complete');
  if (values.timeout !== undefined && !values.wait) throwValidationError('--timeout limits only --wait', 'use --request-timeout to limit each kubectl call');
  const timeoutSeconds = values.timeout === undefined ? Infinity : parseTimeout('timeout', values.timeout);

  return {
    action,
    names: new Set(names),
    contexts: [...new Set(values.context)],
    namespace,
    selector: values.selector.join(',') || undefined,
    format: parseChoice('format', values.format, ['text', 'json']),
    concurrency: parseConcurrency(values.concurrency),
    requestTimeoutSeconds: parseTimeout('request-timeout', values['request-timeout']),
    waitTimeoutSeconds: values.wait ? timeoutSeconds : undefined,
  };
}

function parseTimeout(option: keyof typeof MAX_TIMEOUT_SECONDS, value: string): number {
  const result = v.safeParse(duration, value);
  if (!result.success) throwValidationError(`--${option} ${quote(value)} is not a duration`, 'write whole numbers with the units s, m, h or d, such as 30s or 1h30m');
  const maxSeconds = MAX_TIMEOUT_SECONDS[option];
  if (result.output < 1 || result.output > maxSeconds) throwValidationError(`--${option} cannot be ${quote(value)}`, `use 1 s to ${formatDuration(maxSeconds)}`);
  return result.output;
}

function parseConcurrency(value: string): number {
  const count = Number(value);
  if (Number.isInteger(count) && count >= 1 && count <= MAX_CONCURRENCY) return count;
  return throwValidationError(`--concurrency cannot be ${quote(value)}`, `use an integer from 1 to ${MAX_CONCURRENCY}`);
}
