// Polls clusters until the credentials reach the phase that was requested.
import { setTimeout as sleep } from 'node:timers/promises';
import { ClusterOptions, Credential, formatCredentialId, listCredentials } from './rotation-clusters';
import { describeNextStep, findProblem, Outcome, RequestResult } from './rotation-requests';
import { Phase, Request, StallReason } from '../rotation/status';

/** The first is the requested phase. A poll can miss it, so the phases that follow count too. */
const TARGET_PHASES: Record<Request, readonly Phase[]> = { prepare: ['Prepared', 'Completing', 'Steady'], complete: ['Steady'] };

const PENDING_OUTCOMES: readonly Outcome[] = ['Requested', 'AlreadyRequested', 'InProgress'];

/** The next run usually succeeds. */
const TRANSIENT_REASONS: readonly (string | undefined)[] = ['ApiError', 'WriteConflict'] satisfies StallReason[];

const MIN_POLL_INTERVAL_MS = 250;
const MAX_POLL_INTERVAL_MS = 30_000;
/** Consecutive failed polls of one cluster. */
const MAX_FAILURE_COUNT = 5;

export function isPending({ outcome }: RequestResult): boolean {
  return PENDING_OUTCOMES.includes(outcome);
}

/** Replaces each pending result with a final one. A poll makes two requests for each cluster that has a pending credential. */
export async function waitForPhase(
  request: Request, results: readonly RequestResult[], options: ClusterOptions, timeoutSeconds: number,
): Promise<RequestResult[]> {
  const startTime = performance.now();
  const getRemainingMs = (): number => startTime + timeoutSeconds * 1000 - performance.now();
  const failureCounts = new Map<string | undefined, number>();
  let latest = results.map((initial) => isPending(initial) ? evaluateProgress(request, initial, initial.credential) : initial);
  while (latest.some(isPending) && getRemainingMs() > 0) {
    // The interval grows with the elapsed time, as a phase takes from seconds to days.
    const intervalMs = Math.min(MIN_POLL_INTERVAL_MS + (performance.now() - startTime) / 4, MAX_POLL_INTERVAL_MS);
    await sleep(Math.max(Math.min(intervalMs, getRemainingMs()), 0));
    const contexts = [...new Set(latest.filter(isPending).map(({ credential }) => credential.context))];
    // A selector on the phase no longer matches after a step.
    const { credentials, errors } = await listCredentials(contexts, { ...options, selector: undefined });
    const credentialsById = new Map(credentials.map((credential) => [formatCredentialId(credential), credential]));
    const errorsByContext = new Map(errors.map(({ context, message }) => [context, message]));
    for (const context of contexts) failureCounts.set(context, errorsByContext.has(context) ? (failureCounts.get(context) ?? 0) + 1 : 0);

    latest = latest.map((result, index) => {
      if (!isPending(result)) return result;
      const { context } = result.credential;
      const message = errorsByContext.get(context);
      if (message === undefined) return evaluateProgress(request, results[index], credentialsById.get(formatCredentialId(result.credential)));
      return { ...result, message, ...failureCounts.get(context)! >= MAX_FAILURE_COUNT && { outcome: 'Failed' } };
    });
  }
  return latest.map((result) => isPending(result) ? { ...result, outcome: 'TimedOut' } : result);
}

/** `initial` has the status from before the request. The outcome stays pending while the credential can still reach the phase. */
function evaluateProgress(request: Request, initial: RequestResult, credential: Credential | undefined): RequestResult {
  if (!credential) return { ...initial, outcome: 'Blocked', message: 'the credential has been deleted' };
  const createResult = (outcome: Outcome, message: string): RequestResult => ({ credential, outcome, message });
  const { status } = credential;
  if (!status) return createResult('Blocked', findProblem(credential, 'NeverRun', 'Unreadable')!.message);

  const before = initial.credential.status!;
  const stepCount = (status.revision ?? 0) - (before.revision ?? 0);
  const hasRequest = initial.outcome !== 'InProgress';
  if (stepCount < 0) return createResult('Blocked', 'the credential has been reset');
  if (TARGET_PHASES[request].includes(status.phase) && (stepCount > 0 || !hasRequest)) return createResult('Reached', describeNextStep(credential));
  if (hasRequest && status.refused !== undefined && status.refused !== before.refused) return createResult('Rejected', `refused at ${status.refused}`);

  // The cause of a stall from before the request may have been fixed, so only a later run counts.
  const isStalled = status.lastRunAt !== before.lastRunAt && !TRANSIENT_REASONS.includes(status.reason);
  const problem = findProblem(credential, 'NoRotator', 'NotRunning') ?? (isStalled ? findProblem(credential, 'Stalled') : undefined);
  if (problem) return createResult('Blocked', problem.message);
  return createResult(initial.outcome, hasRequest && status.lastRunAt === before.lastRunAt ? initial.message : describeNextStep(credential));
}
