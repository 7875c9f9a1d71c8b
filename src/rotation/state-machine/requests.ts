// The `rotate` annotation on the state Secret.
import { Annotations, Snapshot } from './snapshot';
import { State } from './state';
import { RotatorConfig } from '../config';
import { qualifyKey, REQUEST_ANNOTATION } from '../names';
import { Phase } from '../status';

/** The latest request that came from a manifest and has been removed. */
export const CONSUMED_ANNOTATION = qualifyKey('consumed-request');

/** Stays from a refused request until the next step. */
export const REFUSED_ANNOTATION = qualifyKey('refused');

/** The status has a copy, as a deployment tool that declares the state Secret can also recreate it. */
export function getConsumedRequest({ state, status }: Snapshot): string | undefined {
  return state.annotations[CONSUMED_ANNOTATION] ?? status?.data.consumedRequest;
}

/** Whether an apply has restored a request that was already consumed. */
export function isRequestRepeated(snapshot: Snapshot): boolean {
  return snapshot.state.isRequestDeclared === true && snapshot.state.annotations[REQUEST_ANNOTATION] === getConsumedRequest(snapshot);
}

/** The pending request. A suffix, as in `reset-2`, only makes a request in a manifest differ from the previous one. */
export function getRequest(snapshot: Snapshot): string | undefined {
  return isRequestRepeated(snapshot) ? undefined : snapshot.state.annotations[REQUEST_ANNOTATION]?.replace(/^(prepare|complete|reset)-.+/, '$1');
}

/** The annotations that remove the pending request, and replace the record of a refusal with `refusal`. */
export function consumeRequest({ state }: Snapshot, refusal?: string): Annotations {
  const consumed = state.isRequestDeclared && { [CONSUMED_ANNOTATION]: state.annotations[REQUEST_ANNOTATION] };
  return { [REQUEST_ANNOTATION]: undefined, [REFUSED_ANNOTATION]: refusal, ...consumed };
}

/** Why `request` is not allowed in `state`. */
export function describeRefusal(config: RotatorConfig, state: State, phase: Phase, request: string): string {
  switch (request) {
    case 'prepare':
      return state.step === 'steady'
        ? `"prepare" needs a new CA in Secret "${config.importFrom}"; replace that Secret`
        : '"prepare" came while a rotation was under way';
    case 'complete':
      return config.manual ? `"complete" came in phase ${phase}, not Prepared` : '"complete" is for manual rotation; this one completes by itself';
    default:
      return 'the request must be "prepare", "complete" or "reset"';
  }
}
