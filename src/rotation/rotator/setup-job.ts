// The run that applying the manifests starts, so that pods need not wait for the schedule.
import { ApiError } from './api';
import { isAppliedByKubectl } from './ownership';
import { Host, runRotator } from './run';
import { Job } from '../../../imports/k8s';
import { RotatorConfig } from '../config';

/** Objects in other charts are usually applied within seconds of the Job. */
const RETRY_COUNT = 6;
const RETRY_INTERVAL_SECONDS = 5;

/** Returns the errors that fail the Job. A stalled rotation does not, or it would also fail the deployment that fixes it. */
export async function runSetupJob(config: RotatorConfig, host: Host, jobName: string): Promise<string[]> {
  // The Role names only the latest Job, so a request fails once newer settings have been applied.
  const requestJob = (verb: 'get' | 'delete'): Promise<Job | undefined> => host.api.request<Job>(verb, { kind: 'Job', name: jobName }).catch((error: unknown) => {
    if (!(error instanceof ApiError)) throw error;
    return undefined;
  });

  let result = await runRotator(config, host, -Infinity);
  for (let retry = 0; retry < RETRY_COUNT && result.hasPendingTargets; retry++) {
    await host.sleep(RETRY_INTERVAL_SECONDS);
    if (!await requestJob('get')) break;
    result = await runRotator(config, host, -Infinity);
  }
  if (!result.isComplete) return result.errors;
  for (const error of result.errors) host.log(`warning: ${error}`);

  // A Job is immutable and runs once, and kubectl prunes nothing: one that stayed would reject a new image and ignore a
  // return to these settings. Other tools prune it themselves, and wait for it to exist, so there its TTL deletes it.
  const job = await requestJob('get');
  if (job?.metadata && isAppliedByKubectl(job.metadata)) await requestJob('delete');
  return [];
}
