// The objects that `rotation` reads, for any number of credentials without running their rotators.
import { JsonObject } from '../../src/common/values';
import { DAY } from '../../src/rotation/config';
import { CREDENTIAL_LABEL, getStatusName, REQUEST_ANNOTATION } from '../../src/rotation/names';
import { createCredentialObjects } from '../../src/rotation/objects';
import { NO_REASON, PHASE_LABEL, REASON_LABEL, StatusData } from '../../src/rotation/status';
import { formatTime } from '../../src/rotation/time';

const START_TIME = Date.now() / 1000;

export const formatTimeFromNow = (seconds: number) => formatTime(START_TIME + seconds);

/** The status of a healthy manual CA in phase Steady, with `changes`. `id` is `NAMESPACE/NAME`. */
export function createStatus(id: string, changes: Partial<StatusData> = {}, unreadRequest?: string): JsonObject {
  const [namespace, name] = id.split('/');
  const data: StatusData = {
    version: '1',
    kind: 'CertificateAuthority',
    mode: 'manual',
    intervalSeconds: '600',
    lastRunAt: formatTimeFromNow(0),
    phase: 'Steady',
    revision: '1',
    expiresAt: formatTimeFromNow(300 * DAY),
    overdueAt: formatTimeFromNow(260 * DAY),
    nextStep: 'request prepare',
    allowedRequest: 'prepare',
    ...changes,
  };
  const labels = { [CREDENTIAL_LABEL]: name, [PHASE_LABEL]: data.phase, [REASON_LABEL]: data.reason ?? NO_REASON };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: getStatusName(name), namespace, labels, annotations: { [REQUEST_ANNOTATION]: unreadRequest } }, data };
}

let template: JsonObject | undefined;

/** A rotator's CronJob, with `specChanges`. */
export function createCronJob(id: string, specChanges: object = {}, name = `${id.split('/')[1]}-rotator`): JsonObject {
  const [namespace, credential] = id.split('/');
  template ??= createCredentialObjects({ kind: 'CertificateAuthority', name: 'ca' }).find(({ kind }) => kind === 'CronJob')!;
  return { ...template, metadata: { name, namespace, labels: { [CREDENTIAL_LABEL]: credential } }, spec: { ...template.spec, ...specChanges } };
}

export function createCredential(id: string, changes?: Partial<StatusData>, unreadRequest?: string): JsonObject[] {
  return [createCronJob(id), createStatus(id, changes, unreadRequest)];
}

/** Namespaces `tenant-N` with ten credentials each. Their CronJobs are not suspended, and are not due for 11 hours. */
export function createTenants(namespaceCount: number): JsonObject[] {
  const schedule = `0 ${(new Date().getUTCHours() + 12) % 24} * * *`;
  return Array.from({ length: namespaceCount }, (_, index) => `tenant-${index}`).flatMap((namespace) => [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    ...Array.from({ length: 10 }, (_, index) => `${namespace}/ca-${index}`).flatMap((id) => {
      return [createCronJob(id, { schedule, timeZone: 'Etc/UTC' }), createStatus(id, { intervalSeconds: String(DAY) })];
    }),
  ]);
}
