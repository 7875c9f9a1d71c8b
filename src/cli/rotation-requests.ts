// Requests a phase by annotating status ConfigMaps.
import { catchKubectlError, KubectlError, runKubectl } from './kubectl';
import { mapWithProgress } from './progress';
import { ClusterOptions, Credential } from './rotation-clusters';
import { HealthProblem, ProblemType } from './rotation-health';
import { getStatusName, REQUEST_ANNOTATION } from '../rotation/names';
import { Phase, Request, RotationStatus } from '../rotation/status';
import { formatDuration } from '../rotation/time';

/** docs/rotation-command.md defines each. */
export type Outcome = 'Requested' | 'AlreadyRequested' | 'InProgress' | 'Rejected' | 'Failed' | 'Reached' | 'Blocked' | 'TimedOut';

export interface RequestResult {
  /** As last read. */
  readonly credential: Credential;
  readonly outcome: Outcome;
  readonly message: string;
}

/** The phases in which a request has taken effect and its rotation has not ended. */
const ACTIVE_PHASES: Record<Request, readonly Phase[]> = { prepare: ['Preparing', 'Prepared'], complete: ['Completing'] };

export function findProblem({ problems }: Credential, ...types: ProblemType[]): HealthProblem | undefined {
  return problems.find(({ type }) => types.includes(type));
}

/** Annotates each credential whose status allows `request`. The results are in the order of `credentials`. */
export function sendRequests(request: Request, credentials: readonly Credential[], options: ClusterOptions): Promise<RequestResult[]> {
  return mapWithProgress(`Requesting ${request}`, credentials, async (credential) => {
    return { credential, ...findReasonToSkip(request, credential) ?? await annotateStatus(request, credential, options) };
  });
}

function findReasonToSkip(request: Request, credential: Credential): Omit<RequestResult, 'credential'> | undefined {
  // Without a rotator, the annotation would stay and start a rotation at the next install.
  const problem = findProblem(credential, 'NoRotator', 'NeverRun', 'Unreadable');
  if (problem) return { outcome: 'Rejected', message: problem.message };
  const status = credential.status!;
  if (status.allowedRequest === request) {
    const isPending = status.unreadRequest === request || status.acceptedRequest === request;
    return isPending ? { outcome: 'AlreadyRequested', message: describeNextRun(credential) } : undefined;
  }
  if (ACTIVE_PHASES[request].includes(status.phase)) return { outcome: 'InProgress', message: describeNextStep(credential) };
  // A run that stops early reports no next step, and allows no request.
  const stall = status.nextStep === undefined ? findProblem(credential, 'Stalled') : undefined;
  return { outcome: 'Rejected', message: stall?.message ?? describeRejection(request, status) };
}

function describeRejection(request: Request, { mode, phase, nextStep = 'unknown' }: RotationStatus): string {
  if (request === 'complete' && mode === 'automatic') return '"complete" is for manual rotation; an automatic one completes by itself';
  if (request === 'complete') return `"complete" requires phase Prepared, not ${phase}; run "rotation prepare --wait" first`;
  return `"prepare" is not allowed now; next step: ${nextStep}`;
}

export function describeNextStep(credential: Credential): string {
  return findProblem(credential, 'Suspended', 'NotRunning', 'Stalled')?.message ?? `next step: ${credential.status!.nextStep ?? 'unknown'}`;
}

function describeNextRun(credential: Credential): string {
  const problem = findProblem(credential, 'Suspended', 'NotRunning');
  return problem ? `no run will read the request: ${problem.message}` : `the rotator runs every ${formatDuration(credential.status!.intervalSeconds)}`;
}

async function annotateStatus(request: Request, credential: Credential, options: ClusterOptions): Promise<Omit<RequestResult, 'credential'>> {
  const { context, namespace, name } = credential;
  const args = ['annotate', '--overwrite', '--', 'configmap', getStatusName(name), `${REQUEST_ANNOTATION}=${request}`];
  const result = await catchKubectlError(runKubectl({ context, namespace }, args, { timeoutSeconds: options.requestTimeoutSeconds }));
  if (!(result instanceof KubectlError)) return { outcome: 'Requested', message: describeNextRun(credential) };
  const fix = result.isForbidden ? 'grant get and patch on it' : 'check the status before you retry';
  return { outcome: 'Failed', message: `cannot annotate ConfigMap "${getStatusName(name)}" (${result.message}); ${fix}` };
}
