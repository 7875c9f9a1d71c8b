// The manifests of a rotating credential. They include no Secret: a deployment tool can replace or prune whatever it applies.
import { RotatorConfig } from './config';
import { CredentialDeclaration } from './declaration';
import { computeDigest } from './digest';
import { createCronJobSpec, createSetupJobSpec, SETTINGS_FILE, SETUP_JOB_ANNOTATIONS } from './jobs';
import { CREDENTIAL_LABEL, getProgramName, getRotatorName } from './names';
import { loadRotatorProgram, PROGRAM_FILE } from './program';
import { createRbacObjects, RbacObject } from './rbac';
import { createValidatedConfig } from './validation';
import { ConfigMap, CronJob, Job, ObjectMeta, ServiceAccount } from '../../imports/k8s';
import { throwValidationError } from '../common/errors';
import { omitUndefined } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';

/** `kubectl apply` copies an object into an annotation, and all annotations together may take 256 KiB. */
const MAX_SETTINGS_BYTES = 250_000;

export type RotatorObject = ServiceAccount | RbacObject | ConfigMap | CronJob | Job;

let programDigest: string | undefined;

function serializeSettings(config: RotatorConfig): string {
  const settings = JSON.stringify(config);
  const byteCount = Buffer.byteLength(JSON.stringify(settings));
  if (byteCount > MAX_SETTINGS_BYTES) {
    throwValidationError(
      `the settings of the ${config.certificates.length} certificates take ${byteCount} bytes, and kubectl apply can store ${MAX_SETTINGS_BYTES}`,
      'shorten their names, or share them among several certificate authorities',
      ['certificates'],
    );
  }
  return settings;
}

/**
 * Every object of a credential, in the order to apply them. `sources.ts` has what workloads mount.
 *
 * @param programOwner the credential whose objects include the program. Credentials that are deployed together in one namespace share one copy.
 * @throws ValidationError if the declaration is malformed or unsafe, with field paths in the declaration
 */
export function createCredentialObjects(
  declaration: CredentialDeclaration, cluster: ClusterSettings = {}, programOwner: string = declaration.name,
): RotatorObject[] {
  const config = createValidatedConfig(declaration);
  const { namespace } = declaration;
  const createMetadata = (name: string): ObjectMeta => omitUndefined({ name, namespace, labels: { [CREDENTIAL_LABEL]: config.name } });
  const rotatorName = getRotatorName(config.name);
  const settings = serializeSettings(config);
  const cronJobSpec = createCronJobSpec(declaration, cluster, programOwner);
  const jobSpec = cronJobSpec.jobTemplate.spec!;
  // A Job is immutable and runs once, so its name changes with everything that it runs with.
  const jobName = `${rotatorName}-${computeDigest(settings, jobSpec, programDigest ??= computeDigest(loadRotatorProgram())).slice(0, 8)}`;

  const program: ConfigMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: createMetadata(getProgramName(config.name)), binaryData: { [PROGRAM_FILE]: loadRotatorProgram() } };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: createMetadata(rotatorName), automountServiceAccountToken: false },
    ...createRbacObjects(config, namespace, jobName),
    ...programOwner === config.name ? [program] : [],
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: createMetadata(rotatorName), data: { [SETTINGS_FILE]: settings } },
    { apiVersion: 'batch/v1', kind: 'CronJob', metadata: createMetadata(rotatorName), spec: cronJobSpec },
    { apiVersion: 'batch/v1', kind: 'Job', metadata: { ...createMetadata(jobName), annotations: { ...SETUP_JOB_ANNOTATIONS } }, spec: createSetupJobSpec(jobSpec, jobName) },
  ];
}
