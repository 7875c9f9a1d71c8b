import { FieldPath, readInteger, readObject, quote } from '../../common/values';
import { getMinorVersion, LINUX_ONLY, REQUIRED_SCC_ANNOTATION } from '../../kubernetes/cluster';
import { PredictedPod } from '../../prediction/pod';
import { ReportProblem, Rule } from '../rule';

/** OpenShift allocates each namespace a UID range from this value upwards. */
const FIRST_OPENSHIFT_ID = 1_000_000_000;

/** From this minor version, and in 1.29.14 and 1.30.14, the kubelet skips the chown on Windows. */
const WINDOWS_CHOWN_FIX = 31;

interface Setting {
  readonly key: string;
  readonly value: unknown;
  readonly fieldPath: FieldPath;
}

function listSettings(pod: PredictedPod, podKeys: readonly string[], containerKeys: readonly string[]): Setting[] {
  const owners = [
    { fields: pod.workload.spec, fieldPath: pod.fieldPath, keys: podKeys },
    ...pod.containers.map(({ fields, fieldPath }) => ({ fields, fieldPath, keys: containerKeys })),
  ];
  return owners
    .flatMap(({ fields, fieldPath, keys }) => keys.map((key) => ({ key, value: readObject(fields.securityContext)[key], fieldPath: [...fieldPath, 'securityContext', key] })))
    .filter(({ value }) => value !== undefined && value !== null && !(Array.isArray(value) && value.length === 0));
}

function checkWindows(pod: PredictedPod, report: ReportProblem): void {
  if (pod.workload.spec.os?.name === 'windows') {
    for (const { key, fieldPath } of listSettings(pod, LINUX_ONLY.pod, LINUX_ONLY.container)) {
      report({ message: `${key} is set in a pod whose os.name is windows, so the API server rejects it`, fix: `remove ${key}`, fieldPath });
    }
    return;
  }
  if (pod.volumeContext.fsUser === undefined || (getMinorVersion(pod.cluster) ?? WINDOWS_CHOWN_FIX) >= WINDOWS_CHOWN_FIX) return;
  if (!pod.containers.some(({ mounts }) => mounts.some(({ volume }) => volume?.files.some((file) => file.token)))) return;
  report({
    message: `every container of this Windows pod has runAsUser ${pod.volumeContext.fsUser}, so the kubelet fails to chown the token and the pod never starts`,
    fix: 'remove runAsUser, and name the user in windowsOptions.runAsUserName',
    fieldPath: listSettings(pod, ['runAsUser'], ['runAsUser'])[0].fieldPath,
    uncertaintyReason: 'this holds only for a kubelet before 1.29.14, or from 1.30.0 to 1.30.13',
  });
}

/** The CRI requires a runtime to reject a sandbox that has a GID and no UID. The containers' own runAsUser does not apply to it. */
function checkSandboxGroup({ workload, fieldPath, uncertaintyReason }: PredictedPod, report: ReportProblem): void {
  const { runAsUser, runAsGroup } = readObject(workload.spec.securityContext);
  if (workload.live || readInteger(runAsGroup) === undefined || (runAsUser ?? undefined) !== undefined) return;
  report({
    message: `the pod's securityContext has runAsGroup ${runAsGroup} and no runAsUser, so the runtime cannot create the sandbox and the pod never starts`,
    fix: "set runAsUser beside it, or move runAsGroup to each container's securityContext",
    fieldPath: [...fieldPath, 'securityContext', 'runAsGroup'],
    uncertaintyReason,
  });
}

function checkOpenShift(pod: PredictedPod, report: ReportProblem): void {
  // This SCC runs the pod in a user namespace, where it chooses its UID and GID.
  if (pod.workload.metadata.annotations?.[REQUIRED_SCC_ANNOTATION] === 'restricted-v3') return;
  for (const { key, value, fieldPath } of listSettings(pod, ['runAsUser', 'fsGroup'], ['runAsUser'])) {
    report({
      message: `${key} is ${quote(value)}, but OpenShift's restricted SCC admits only IDs from the namespace's range, so the pod is rejected`,
      fix: `remove ${key} so that OpenShift assigns it, or name the SCC that allows it in the pod annotation ${REQUIRED_SCC_ANNOTATION}`,
      fieldPath,
      uncertaintyReason: (readInteger(value) ?? 0) >= FIRST_OPENSHIFT_ID ? 'the ID may be in that range' : undefined,
    });
  }
}

export const platformMismatch: Rule = {
  id: 'platform-mismatch',
  severity: 'error',
  summary: 'A UID, a GID or a Linux-only field keeps the pod from starting on its platform',
  pod(pod, report) {
    if (pod.platform === 'windows') checkWindows(pod, report);
    if (pod.platform === 'kubernetes') checkSandboxGroup(pod, report);
    if (pod.platform === 'openshift') checkOpenShift(pod, report);
  },
  // The API server itself rejects the Linux-only fields of a Windows pod, and OpenShift's SCC admission decides on IDs.
  admission: () => ({
    violations: `variables.spec.?securityContext.?runAsGroup.hasValue() && !has(variables.spec.securityContext.runAsUser) && variables.platform == 'kubernetes'
      ? ["the pod's securityContext has runAsGroup and no runAsUser, so the runtime cannot create the sandbox"] : []`,
    fix: "set runAsUser beside it, or move runAsGroup to each container's securityContext",
  }),
};
