// How far the rotation is, as the annotations of the state Secret and the status ConfigMap report it.
import { Annotations } from './snapshot';
import { State, Step } from './state';
import { getDeadline, getOverdueTime, getPrepareTime, NextStep } from './timing';
import { RotatorConfig } from '../config';
import { qualifyKey, REQUEST_ANNOTATION } from '../names';
import { Phase, Stall } from '../status';
import { formatOptionalTime, formatTime } from '../time';

export const STEP_DESCRIPTIONS: Record<Step, string> = {
  trusted: 'trust the new credential',
  offered: 'offer the new credential to clients',
  switched: 'use the new credential',
  steady: 'drop the old credential',
};

export function getPhase(config: RotatorConfig, state: State): Phase {
  const isDelivered = state.deliveredAt !== undefined;
  if (state.step === 'steady') {
    if (isDelivered) return 'Steady';
    return state.revision === 1 ? 'Creating' : 'Completing';
  }
  if (state.completeRequested) return 'Completing';
  return isDelivered && (state.step === 'switched' || (state.step === 'offered' && config.manual)) ? 'Prepared' : 'Preparing';
}

/** `blockedBy` describes a target that the current step has not reached. `kubectl describe` truncates at about 140 characters. */
export function describeNextStep(config: RotatorConfig, state: State, { step, awaits, dueAt }: NextStep, blockedBy?: string): string {
  if (blockedBy !== undefined) return `wait for ${blockedBy}`;
  if (state.settledAt === undefined) return 'wait for the Secrets to be written';
  const prepareTime = formatTime(getPrepareTime(config, state));
  if (awaits === 'import') return `replace the CA in Secret "${config.importFrom}", by ${prepareTime}`;
  if (awaits === 'prepare') return `annotate ${REQUEST_ANNOTATION}=prepare, by ${prepareTime}`;
  if (awaits === 'complete') return `update outside clients, then annotate ${REQUEST_ANNOTATION}=complete`;
  return `${STEP_DESCRIPTIONS[step]} at ${formatTime(dueAt!)}`;
}

/** Reports a current generation that is close to its expiry, or past it, and is still accepted. */
export function findExpiryStall(config: RotatorConfig, state: State, { step, awaits, dueAt }: NextStep, now: number): Stall | undefined {
  const { expiresAt, imported } = state.current;
  const expiry = `${now < expiresAt ? 'expires' : 'expired'} at ${formatTime(expiresAt)}`;
  if (awaits === 'complete' && state.step === 'switched' && now >= getDeadline(config, { ...state, step: 'offered' })) {
    return { reason: 'Overdue', message: `the rotator has switched to the new credential without a "complete" request, because the old one ${expiry}` };
  }
  if (now < getOverdueTime(config, state)) return undefined;
  if (imported && state.step === 'steady' && awaits) {
    return { reason: 'ImportExpiring', message: `the imported CA ${expiry} and has not been replaced; it is never replaced by a self-signed one automatically` };
  }
  const fallback = awaits && dueAt !== undefined ? `; without a request, the rotator will ${STEP_DESCRIPTIONS[step]} at ${formatTime(dueAt)}` : '';
  return { reason: 'Overdue', message: `the credential ${expiry} and has not been replaced${fallback}` };
}

/** They do not include the current time, so an idle run does not change them. */
export function createProgressAnnotations(config: RotatorConfig, state: State, nextStep: string, warning?: string): Annotations {
  return {
    [qualifyKey('phase')]: getPhase(config, state),
    [qualifyKey('prepare-started-at')]: formatOptionalTime(state.next?.createdAt),
    [qualifyKey('last-step-at')]: formatTime(state.steppedAt),
    [qualifyKey('expires-at')]: formatTime(state.current.expiresAt),
    [qualifyKey('next-step')]: nextStep,
    [qualifyKey('warning')]: warning,
  };
}
