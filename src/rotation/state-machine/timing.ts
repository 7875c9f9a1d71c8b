// Which step comes next, and when.
import { getDeliveryStartTime, State, Step } from './state';
import { getMaxRotationDuration, RotatorConfig } from '../config';
import { Request } from '../status';

/** What can start a step, apart from the schedule. */
export interface Triggers {
  readonly request?: string;
  /** Whether the Secret that `importFrom` names holds a valid CA other than the current one. */
  readonly hasReplacement?: boolean;
}

export interface NextStep {
  readonly step: Step;
  /** What an operator must do first: request a phase, or replace the imported CA. */
  readonly awaits?: Request | 'import';
  /** When the step is due, with or without what it awaits. Absent if the current step is undelivered or the wait has no deadline. */
  readonly dueAt?: number;
}

/** When the current generation should be replaced. A changed validity or overlap can only make that earlier. */
export function getPrepareTime(config: RotatorConfig, { current }: State): number {
  const { createdAt, expiresAt, imported } = current;
  const validity = Math.min(config.validity, expiresAt - (imported?.notBefore ?? createdAt));
  const start = imported ? expiresAt - validity : createdAt;
  return Math.ceil(Math.min(start + config.prepareAt * validity, expiresAt - getMaxRotationDuration(config)));
}

/** When the current generation is overdue: halfway from the prepare time to its expiry, but not before a rotation can have finished. */
export function getOverdueTime(config: RotatorConfig, state: State): number {
  const { createdAt, expiresAt } = state.current;
  const start = getPrepareTime(config, state);
  const duration = getMaxRotationDuration(config);
  const latestEnd = Math.max(start, createdAt + duration + config.propagationDelay) + duration;
  return Math.ceil(Math.min(Math.max((start + expiresAt) / 2, latestEnd), expiresAt - config.interval));
}

/** When the step out of `state` stops waiting for a request or for a blocked target, because the current generation would expire in use. */
export function getDeadline(config: RotatorConfig, state: State): number {
  const { expiresAt } = state.current;
  const window = expiresAt - getPrepareTime(config, state);
  if (state.step === 'switched') return expiresAt;
  if (state.step === 'steady') return Math.floor(expiresAt - Math.max(window / 4, getMaxRotationDuration(config)));
  return Math.floor(expiresAt - Math.max(window / 8, config.overlap + config.propagationDelay + 2 * config.interval));
}

export function getAllowedRequest(config: RotatorConfig, state: State, { hasReplacement }: Triggers): Request | undefined {
  if (state.step === 'steady') return config.importFrom === undefined || hasReplacement ? 'prepare' : undefined;
  return config.manual && state.step !== 'trusted' && !state.completeRequested ? 'complete' : undefined;
}

/** Adding trust is safe whatever files a pod has, so this step does not require the previous one to be delivered. */
function getPrepareStep(config: RotatorConfig, state: State, { request, hasReplacement }: Triggers): NextStep {
  const step = 'trusted';
  const earliest = (state.settledAt ?? getDeliveryStartTime(state)) + config.propagationDelay;
  if (config.importFrom !== undefined) return hasReplacement ? { step, dueAt: earliest } : { step, awaits: 'import' };
  if (request === 'prepare') return { step, dueAt: earliest };
  // Only a request replaces an imported CA with a self-signed one.
  if (state.current.imported) return { step, awaits: 'prepare' };
  if (config.manual) return { step, awaits: 'prepare', dueAt: Math.max(earliest, getDeadline(config, state)) };
  return { step, dueAt: Math.max(earliest, getPrepareTime(config, state)) };
}

/** A request ends the wait for an operator or for the schedule, and never the wait for peers. */
export function getNextStep(config: RotatorConfig, state: State, triggers: Triggers): NextStep {
  if (state.step === 'steady') return getPrepareStep(config, state, triggers);
  const step = ({ trusted: config.manual ? 'offered' : 'switched', offered: 'switched', switched: 'steady' } as const)[state.step];
  const awaits = triggers.request === 'complete' ? undefined : getAllowedRequest(config, state, triggers);
  if (state.settledAt === undefined || state.deliveredAt === undefined) return { step, awaits };
  const times = [state.settledAt + config.propagationDelay];
  if (step === 'steady') times.push(state.deliveredAt + config.overlap);
  if (awaits) times.push(getDeadline(config, state));
  return { step, awaits, dueAt: Math.max(...times) };
}
