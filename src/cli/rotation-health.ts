// The health of a rotating credential, from its status ConfigMap and its CronJob.
import { MINUTE } from '../rotation/config';
import { RotationStatus, StallReason } from '../rotation/status';
import { formatDuration } from '../rotation/time';

export type ProblemType = 'Unreadable' | 'NeverRun' | 'NoRotator' | 'Suspended' | 'NotRunning' | 'Stalled' | 'Overdue';

export interface HealthProblem {
  readonly type: ProblemType;
  /** The cause and the fix. */
  readonly message: string;
}

export interface CronJobSummary {
  readonly name: string;
  readonly isSuspended: boolean;
}

/** The reasons for a credential that is close to its expiry while its rotator works. */
const OVERDUE_REASONS: readonly string[] = ['Overdue', 'ImportExpiring'] satisfies StallReason[];

/** A rotator may miss one run. The next one has until the Job's deadline to write the status. */
function getMaxStatusAge({ intervalSeconds }: RotationStatus): number {
  return 2 * intervalSeconds + 15 * MINUTE;
}

/** @param now in milliseconds since 1970 */
export function* findHealthProblems(
  status: RotationStatus | Error | undefined, cronJob: CronJobSummary | undefined, now: number,
): Generator<HealthProblem> {
  if (!cronJob) yield { type: 'NoRotator', message: 'no CronJob rotates the credential; apply its manifests again, or delete its Secrets and ConfigMaps' };
  else if (cronJob.isSuspended) yield { type: 'Suspended', message: `CronJob "${cronJob.name}" is suspended; set spec.suspend to false` };

  if (status === undefined) {
    yield { type: 'NeverRun', message: `the rotator has never written a status; check the Jobs and pods of CronJob "${cronJob!.name}"` };
  } else if (status instanceof Error) {
    yield { type: 'Unreadable', message: status.message };
  } else {
    if (cronJob && now - Date.parse(status.lastRunAt) > getMaxStatusAge(status) * 1000) {
      const cause = `the rotator last ran at ${status.lastRunAt}, and its interval is ${formatDuration(status.intervalSeconds)}`;
      yield { type: 'NotRunning', message: `${cause}; check CronJob "${cronJob.name}" and its pods` };
    }
    yield* findRotationProblems(status, now);
  }
}

function* findRotationProblems({ reason, message, overdueAt, expiresAt }: RotationStatus, now: number): Generator<HealthProblem> {
  const isReportedOverdue = reason !== undefined && OVERDUE_REASONS.includes(reason);
  if (isReportedOverdue) yield { type: 'Overdue', message: message ?? reason };
  else if (reason !== undefined) yield { type: 'Stalled', message: message === undefined ? reason : `${reason}: ${message}` };

  // A rotator that is stalled or does not run cannot report this itself.
  if (!isReportedOverdue && overdueAt !== undefined && expiresAt !== undefined && now >= Date.parse(overdueAt)) {
    yield { type: 'Overdue', message: `the credential ${now < Date.parse(expiresAt) ? 'expires' : 'expired'} at ${expiresAt} and has not been replaced` };
  }
}
