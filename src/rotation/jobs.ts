// The rotator's pod, and the CronJob and the setup Job that run it.
import { CredentialDeclaration, DEFAULTS } from './declaration';
import { getProgramName, getRotatorName } from './names';
import { getRotatorCommand } from './program';
import { toCronSchedule } from './schedule';
import { Container, CronJobSpec, Job, JobSpec } from '../../imports/k8s';
import { omitUndefined } from '../common/values';
import { ClusterSettings, OS_LABEL } from '../kubernetes/cluster';
import { createApiAccess, createProjectedVolume } from '../kubernetes/identity';
import { API_ACCESS_DIRECTORY } from '../kubernetes/token';
import { editWorkload } from '../mutation/edit';

const MOUNT_PATH = '/opt/rotator';
export const SETTINGS_FILE = 'settings.json';

/** Helm and Flux fail or hang if a Job disappears while they wait for the release, by default for up to 5 minutes. */
const SETUP_JOB_TTL_SECONDS = 600;

export const SETUP_JOB_ANNOTATIONS = {
  // A hook does not count toward an Application's health or sync status, and each sync replaces it.
  'argocd.argoproj.io/hook': 'Sync',
  'argocd.argoproj.io/hook-delete-policy': 'BeforeHookCreation,HookSucceeded',
  // Flux recreates the Job when an immutable field, such as the image, changes.
  'kustomize.toolkit.fluxcd.io/force': 'enabled',
};

function createJobSpec(declaration: CredentialDeclaration, cluster: ClusterSettings, programOwner: string): JobSpec {
  const { podLabels, podAnnotations, nodeSelector, tolerations, imagePullSecrets } = declaration;
  const name = getRotatorName(declaration.name);
  const container: Container = {
    name: 'rotator',
    image: declaration.image ?? DEFAULTS.image,
    imagePullPolicy: 'IfNotPresent',
    command: getRotatorCommand(MOUNT_PATH),
    env: [{ name: 'ROTATOR_SETTINGS', value: `${MOUNT_PATH}/${SETTINGS_FILE}` }, { name: 'ROTATOR_API_ACCESS', value: API_ACCESS_DIRECTORY }],
    resources: { requests: { cpu: '50m', memory: '64Mi' }, limits: { cpu: '1', memory: '256Mi' } },
    securityContext: { readOnlyRootFilesystem: true },
    terminationMessagePolicy: 'FallbackToLogsOnError',
  };
  const job: Job = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    spec: {
      backoffLimit: 2,
      // Keeps a hung run from blocking every later one.
      activeDeadlineSeconds: 900,
      template: {
        metadata: omitUndefined({
          labels: { 'app.kubernetes.io/name': name, 'app.kubernetes.io/component': 'rotator', ...podLabels },
          annotations: podAnnotations && { ...podAnnotations },
        }),
        spec: omitUndefined({
          serviceAccountName: name,
          restartPolicy: 'Never' as const,
          enableServiceLinks: false,
          nodeSelector: { [OS_LABEL]: 'linux', ...nodeSelector },
          tolerations: tolerations?.map((toleration) => omitUndefined(toleration)),
          imagePullSecrets: imagePullSecrets?.map((secret) => ({ name: secret })),
          containers: [container],
        }),
      },
    },
  };
  const files = createProjectedVolume('rotator', { mountPath: MOUNT_PATH, sources: [getProgramName(programOwner), name].map((configMap) => ({ configMap: { name: configMap } })) });
  return editWorkload(job, { secure: 'new', attachments: [{ identity: createApiAccess('api-access') }, { identity: files }] }, cluster).spec;
}

/** `programOwner` is the credential whose objects include the program. */
export function createCronJobSpec(declaration: CredentialDeclaration, cluster: ClusterSettings, programOwner: string): CronJobSpec {
  return {
    schedule: toCronSchedule(declaration.interval ?? DEFAULTS.interval)!,
    concurrencyPolicy: 'Forbid',
    successfulJobsHistoryLimit: 1,
    failedJobsHistoryLimit: 3,
    jobTemplate: { spec: createJobSpec(declaration, cluster, programOwner) },
  };
}

export function createSetupJobSpec(jobSpec: JobSpec, jobName: string): JobSpec {
  const { metadata, spec } = jobSpec.template;
  const containers = spec!.containers.map((container) => ({ ...container, env: [...container.env!, { name: 'ROTATOR_SETUP_JOB', value: jobName }] }));
  return {
    ...jobSpec,
    ttlSecondsAfterFinished: SETUP_JOB_TTL_SECONDS,
    // A generated selector is immutable and is not in the manifest, so `kubectl replace` and `helm upgrade --force` would fail on it.
    manualSelector: true,
    selector: { matchLabels: { 'job-name': jobName } },
    template: { metadata: { ...metadata, labels: { ...metadata!.labels, 'job-name': jobName } }, spec: { ...spec, containers } },
  };
}
