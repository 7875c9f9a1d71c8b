// The state machine: from a snapshot and the time to the next writes. Any write may be the last before a crash.
import { describeStateSecret, findCreationConflict, findStateConflict, listForeignSecrets, RESET_ADVICE } from './conflicts';
import { BlockingResource, findStalledRollout, listAccessedNamespaces, listBlockingResources, listWritableOutputs } from './delivery';
import { evaluateImportSource, ImportResult } from './import-source';
import { getStoredChecksum, isAtStep, needsIssuing } from './outputs';
import { createProgressAnnotations, describeNextStep, findExpiryStall, getPhase, STEP_DESCRIPTIONS } from './progress';
import { consumeRequest, describeRefusal, getRequest, isRequestRepeated, REFUSED_ANNOTATION } from './requests';
import { Annotations, Snapshot, WorkloadSnapshot } from './snapshot';
import {
  advanceState, Generation, getDeliveryStartTime, getTrustBundle, markSettled, markUnsettled, MAX_FORMAT_VERSION, parseState, State,
} from './state';
import { getAllowedRequest, getDeadline, getNextStep, NextStep, Triggers } from './timing';
import { CaBundleTarget, RolloutTarget, RotatorConfig } from '../config';
import { computeDigest } from '../digest';
import { EventReason, REQUEST_ANNOTATION } from '../names';
import { Output } from '../outputs';
import { Request, REQUESTS, Stall } from '../status';
import { formatTime } from '../time';

/** A line for the log, which is also an Event if it has a `reason`. */
export interface Notice {
  readonly reason?: EventReason;
  readonly message: string;
}

/** Nothing can be written safely. */
export interface StopAction {
  readonly type: 'stop';
  readonly stall: Stall;
}

/** Nothing is due. */
export interface IdleAction {
  readonly type: 'idle';
  readonly state: State;
  readonly nextStep: string;
  readonly nextStepAt?: number;
  readonly allowedRequest?: Request;
  readonly stalls: Stall[];
}

interface StateWrite {
  readonly annotations?: Annotations;
  readonly notice?: Notice;
}

export type WriteAction =
  /** Store a first generation: `imported`, or a new one. */
  | StateWrite & { readonly type: 'create'; readonly reset: boolean; readonly imported?: Generation }
  /** Store a second generation: `imported`, or a new one. */
  | StateWrite & { readonly type: 'prepare'; readonly state: State; readonly imported?: Generation }
  | StateWrite & { readonly type: 'store'; readonly state: State }
  /** Move the request from the status ConfigMap to the state Secret, where one write takes a step and consumes it. */
  | StateWrite & { readonly type: 'transfer'; readonly state: State }
  | { readonly type: 'publish'; readonly state: State; readonly outputs: Output[]; readonly caBundleTargets: CaBundleTarget[] }
  | { readonly type: 'restart'; readonly workloads: { readonly target: RolloutTarget; readonly checksum: string }[] };

export type Action = StopAction | IdleAction | WriteAction;

interface Context {
  readonly config: RotatorConfig;
  readonly snapshot: Snapshot;
  readonly state: State;
  readonly now: number;
  readonly importResult: ImportResult;
  readonly triggers: Triggers;
}

const STEP_REASONS = { trusted: 'Trusted', offered: 'Offered', switched: 'Switched', steady: 'Completed' } as const;

export function planNextAction(config: RotatorConfig, snapshot: Snapshot, now: number): Action {
  const stop = (stall: Stall): Action => ({ type: 'stop', stall });
  const subject = describeStateSecret(config);
  const stored = parseState(snapshot.state.data);
  const request = getRequest(snapshot);
  if (stored.type === 'newer') {
    const message = `${subject} has format ${stored.version} and this rotator reads up to ${MAX_FORMAT_VERSION}; synthesise with the newer release of cdk8s-workload-identity again`;
    return stop({ reason: 'StateIncompatible', message });
  }
  if (request === 'reset') return planCreation(config, snapshot, now, true);
  if (stored.type === 'corrupt') return stop({ reason: 'StateCorrupt', message: `${subject} is corrupt: ${stored.cause}; restore it from a backup ${RESET_ADVICE}` });
  const conflict = stored.type === 'empty' ? findCreationConflict(config, snapshot) : findStateConflict(config, snapshot, stored.state, now);
  if (conflict) return stop(conflict);
  if (stored.type === 'empty') return planCreation(config, snapshot, now, false);

  const { state } = stored;
  const importResult = evaluateImportSource(config, snapshot, state, now);
  const context = { config, snapshot, state, now, importResult, triggers: { request, hasReplacement: importResult.replacement !== undefined } };
  return planRequest(context) ?? planPublish(context) ?? planRestart(context) ?? planStep(context);
}

function planCreation(config: RotatorConfig, snapshot: Snapshot, now: number, reset: boolean): Action {
  const { replacement, stall } = evaluateImportSource(config, snapshot, undefined, now);
  if (stall) return { type: 'stop', stall };
  const notice = { reason: reset ? 'Reset' : 'Created', message: `step: ${reset ? 'reset' : 'create'} the credential` } as const;
  return { type: 'create', reset, imported: replacement, annotations: consumeRequest(snapshot), notice };
}

/** Removes a request that the phase does not allow. If it stayed, it would start a later phase that was not requested. */
function planRequest({ config, snapshot, state, now, triggers }: Context): Action | undefined {
  const recordRefusal = (cause: string): StateWrite => ({
    annotations: { [REFUSED_ANNOTATION]: `${formatTime(now)}: ${cause}` },
    notice: { reason: 'Refused', message: `refused: ${cause}` },
  });
  if (isRequestRepeated(snapshot)) {
    const message = 'ignored: the request in the manifest has already been handled; remove it, or add a suffix such as "-2" to repeat it';
    return { type: 'store', state, annotations: { [REQUEST_ANNOTATION]: undefined }, notice: { message } };
  }
  const { request } = triggers;
  if (request !== undefined && request !== getAllowedRequest(config, state, triggers)) {
    const { annotations, notice } = recordRefusal(describeRefusal(config, state, getPhase(config, state), request));
    return { type: 'store', state, annotations: { ...consumeRequest(snapshot), ...annotations }, notice };
  }
  const statusRequest = snapshot.status?.request;
  if (statusRequest === undefined) return undefined;
  if (REQUESTS.some((allowed) => allowed === statusRequest)) return { type: 'transfer', state, annotations: { [REQUEST_ANNOTATION]: statusRequest } };
  return { type: 'transfer', state, ...recordRefusal('a request on the status ConfigMap must be "prepare" or "complete"') };
}

function planPublish({ config, snapshot, state, now }: Context): Action | undefined {
  const namespaces = listAccessedNamespaces(config, snapshot, state);
  if (JSON.stringify(namespaces) !== JSON.stringify(state.namespaces)) return { type: 'store', state: { ...state, namespaces } };

  const writable = listWritableOutputs(snapshot, state);
  const isCurrent = (bundle: string): boolean => bundle === getTrustBundle(state);
  const caBundleTargets = [...snapshot.caBundles].flatMap(([target, bundles]) => bundles.every(isCurrent) ? [] : target);
  const outdated = new Set(writable.filter(([output, secret]) => !isAtStep(state, output, secret)).map(([output]) => output));
  // Pods may have older files from an outdated Secret. Record that before the repair removes the evidence.
  if (outdated.size + caBundleTargets.length > 0 && state.settledAt !== undefined) return { type: 'store', state: markUnsettled(state, now) };
  const outputs = writable.flatMap(([output, secret]) => outdated.has(output) || needsIssuing(config, state, output, secret, now) ? output : []);
  return outputs.length + caBundleTargets.length > 0 ? { type: 'publish', state, outputs, caBundleTargets } : undefined;
}

/** The checksum of the files that the workload should be running with, if they are known. */
function getExpectedChecksum(snapshot: Snapshot, state: State, { outputs }: WorkloadSnapshot): string | undefined {
  if (!outputs.every((output) => snapshot.secrets.has(output))) return undefined;
  // A workload that references none of the Secrets reads them some other way, so it restarts at every step.
  if (outputs.length === 0) return computeDigest([state.lineage, state.revision]);
  return computeDigest(outputs.map((output) => getStoredChecksum(snapshot.secrets.get(output)!)));
}

function isPastDeadline({ config, state, now }: Context): boolean {
  return state.step !== 'steady' && now >= getDeadline(config, state);
}

function planRestart(context: Context): Action | undefined {
  const { snapshot, state, now } = context;
  const workloads = [...snapshot.workloads].flatMap(([target, workload]) => {
    const checksum = getExpectedChecksum(snapshot, state, workload);
    return checksum === undefined || checksum === workload.checksum ? [] : [{ target, checksum }];
  });
  if (workloads.length === 0) return undefined;
  // As with a repair, the old pods may have older files. Past the deadline, a patch that always fails must not restart the delay.
  if (state.settledAt !== undefined && !isPastDeadline(context)) return { type: 'store', state: markUnsettled(state, now) };
  return { type: 'restart', workloads };
}

function planStep(context: Context): Action {
  const { config, snapshot, state, now, triggers, importResult } = context;
  const undelivered = listBlockingResources(config, snapshot, state);
  const blocking = isPastDeadline(context) ? undelivered.filter(({ canOverride }) => !canOverride) : undelivered;
  if (blocking.length === 0 && (state.settledAt === undefined || state.deliveredAt === undefined)) return { type: 'store', state: markSettled(state, now) };

  const next = getNextStep(config, state, triggers);
  const dueAt = blocking.length > 0 && state.step !== 'steady' ? undefined : next.dueAt;
  if (dueAt !== undefined && now >= dueAt) return takeStep(context, next, undelivered);

  const nextStep = describeNextStep(config, state, next, blocking.at(0)?.description);
  const expiryStall = findExpiryStall(config, state, next, now);
  const stalls = [
    ...listBlockedStalls(context, next, blocking),
    findStalledRollout(config, snapshot, state, now),
    importResult.stall,
    ...listForeignSecrets(config, snapshot, state),
    expiryStall && { ...expiryStall, message: `${expiryStall.message}; next step: ${nextStep}` },
  ].filter((stall) => stall !== undefined);
  const annotations = createProgressAnnotations(config, state, nextStep, (expiryStall ?? stalls.at(0))?.message);
  if (Object.entries(annotations).some(([key, value]) => snapshot.state.annotations[key] !== value)) return { type: 'store', state, annotations };
  return { type: 'idle', state, nextStep, nextStepAt: dueAt, allowedRequest: getAllowedRequest(config, state, triggers), stalls };
}

function takeStep({ snapshot, state, now, triggers, importResult }: Context, { step, awaits }: NextStep, undelivered: BlockingResource[]): Action {
  const overridden = [...awaits ? [`a "${awaits}" request`] : [], ...step === 'trusted' ? [] : undelivered.map(({ description }) => description)];
  const cause = overridden.length > 0 ? `, without waiting for ${overridden.join(' or ')}, because the old one expires at ${formatTime(state.current.expiresAt)}` : '';
  const write = { annotations: consumeRequest(snapshot), notice: { reason: STEP_REASONS[step], message: `step: ${STEP_DESCRIPTIONS[step]}${cause}` } };
  if (step === 'trusted') return { type: 'prepare', state, imported: importResult.replacement, ...write };
  const completeRequested = state.completeRequested || triggers.request === 'complete' || undefined;
  return { type: 'store', state: advanceState({ ...state, completeRequested }, step, now), ...write };
}

/** A step is blocked once it is due, or once its delivery has taken longer than the propagation delay. */
function listBlockedStalls({ config, state, now }: Context, { step, dueAt }: NextStep, blocking: BlockingResource[]): Stall[] {
  if (state.step === 'steady' || now < (dueAt ?? getDeliveryStartTime(state) + config.propagationDelay)) return [];
  return blocking.map(({ reason, description, fix }) => {
    return { reason, message: `the step "${STEP_DESCRIPTIONS[step]}" is blocked by ${description}${fix ? `; ${fix}` : ''}` };
  });
}
