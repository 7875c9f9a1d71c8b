// Rejects declarations that are malformed or unsafe. Each problem's `fieldPath` is a path in the declaration.
import { validateCertificates } from './certificates';
import { validatePodOptions } from './pod-options';
import { createProblem, DNS_SUBDOMAIN, Problems, validateChoice, validateDuration, validateOtherNamespace } from './problems';
import { DNS_LABEL } from '../../common/dns-label';
import { assertNoProblems } from '../../common/errors';
import { quote } from '../../common/values';
import { getMaxRotationDuration, KEY_ALGORITHMS, ROLLOUT_KINDS, RotatorConfig } from '../config';
import { CredentialDeclaration, DEFAULTS, toRotatorConfig } from '../declaration';
import { getStateSecretName, getTrustSecretName, MAX_NAME_LENGTH } from '../names';
import { CA_BUNDLE_KINDS } from '../object-ref';
import { toCronSchedule } from '../schedule';
import { formatDuration } from '../time';

function* validateFields(declaration: CredentialDeclaration, config: RotatorConfig): Problems {
  const { kind, name, prepareAt, importFrom } = config;
  if (!DNS_LABEL.test(name) || name.length > MAX_NAME_LENGTH) {
    yield createProblem(['name'], `the name ${quote(name)} cannot start the name of a CronJob`, `use at most ${MAX_NAME_LENGTH} lower-case letters, digits and inner hyphens`);
  }
  for (const key of ['validity', 'overlap', 'propagationDelay', 'interval', 'kubeletSyncPeriod'] as const) yield* validateDuration(declaration[key], [key]);
  if (!(prepareAt > 0 && prepareAt < 1)) yield createProblem(['prepareAt'], `prepareAt is ${quote(prepareAt)}`, 'give a fraction of the validity between 0 and 1, such as 0.8');
  yield* validateChoice(config.keyAlgorithm, KEY_ALGORITHMS, ['keyAlgorithm'], 'keyAlgorithm');
  if (kind === 'SharedSecret' && declaration.keyAlgorithm) yield createProblem(['keyAlgorithm'], 'a shared secret has no key', 'remove keyAlgorithm');
  for (const key of kind === 'CertificateAuthority' ? [] : ['certificates', 'caBundleTargets', 'importFrom'] as const) {
    if (config[key]?.length) yield createProblem([key], `only a certificate authority takes ${key}`, `remove ${key}`);
  }
  if (importFrom !== undefined && (!DNS_SUBDOMAIN.test(importFrom) || [getStateSecretName(name), getTrustSecretName(name)].includes(importFrom))) {
    yield createProblem(['importFrom'], `importFrom is ${quote(importFrom)}`, "give the name of a TLS Secret in the credential's namespace, other than the credential's own Secrets");
  }
}

function* validateTargets({ kind, namespace, rollouts = [], caBundleTargets = [], trustNamespaces = [] }: CredentialDeclaration): Problems {
  for (const [index, target] of rollouts.entries()) {
    yield* validateChoice(target.kind, ROLLOUT_KINDS, ['rollouts', index], `the kind of ${quote(target.name)}, which is to be rolled out,`);
    if (!DNS_SUBDOMAIN.test(target.name)) yield createProblem(['rollouts', index], `${quote(target.name)} is not the name of a workload`, 'give its metadata.name');
    yield* validateOtherNamespace(target.namespace, namespace, ['rollouts', index, 'namespace']);
  }
  for (const [index, target] of caBundleTargets.entries()) {
    const fieldPath = ['caBundleTargets', index];
    yield* validateChoice(target.kind, CA_BUNDLE_KINDS, fieldPath, `the kind of the caBundle target ${quote(target.name)}`);
    if (!DNS_SUBDOMAIN.test(target.name)) yield createProblem(fieldPath, `${quote(target.name)} is not the name of an object`, 'give its metadata.name');
    if (namespace === undefined) yield createProblem(fieldPath, 'the credential has no namespace, so a ClusterRoleBinding cannot name its rotator', "set the credential's namespace");
  }
  for (const [index, other] of trustNamespaces.entries()) {
    yield* validateOtherNamespace(other, namespace, ['trustNamespaces', index]);
    if (kind === 'SharedSecret') yield createProblem(['trustNamespaces', index], 'a shared secret has no public part, so it stays in its own namespace', 'remove trustNamespaces');
  }
}

function* validateTiming(config: RotatorConfig, kubeletSyncPeriod: number): Problems {
  const { validity, overlap, propagationDelay, interval } = config;
  const describe = (key: 'validity' | 'overlap' | 'propagationDelay' | 'interval'): string => `${key} (${formatDuration(config[key])})`;
  if (!toCronSchedule(interval)) {
    yield createProblem(['interval'], `no cron schedule runs every ${formatDuration(interval)}`, 'use a number of minutes that divides an hour, or of hours that divides a day');
  }
  // A kubelet syncs each pod every 1 to 1.5 periods. The remainder is for the program to reload its files.
  if (propagationDelay < 2 * kubeletSyncPeriod) {
    yield createProblem(
      ['propagationDelay'],
      `${describe('propagationDelay')} can end before a kubelet has delivered the files, so peers would reject each other`,
      `make it at least ${formatDuration(2 * kubeletSyncPeriod)}, or declare the kubeletSyncPeriod of a cluster that syncs faster`,
    );
  }
  if (overlap < propagationDelay) {
    yield createProblem(['overlap'], `${describe('overlap')} is shorter than ${describe('propagationDelay')}, so the old credential would be dropped while pods still use it`, 'lengthen overlap');
  }
  if (interval > overlap) {
    yield createProblem(['interval'], `${describe('interval')} is longer than ${describe('overlap')}, so the rotator cannot complete on time`, 'shorten interval or lengthen overlap');
  }
  const duration = getMaxRotationDuration(config);
  const premise = `a rotation can take ${formatDuration(duration)} with ${describe('overlap')}, ${describe('propagationDelay')} and ${describe('interval')}`;
  const remaining = Math.round((1 - config.prepareAt) * validity);
  if (duration >= remaining) {
    const message = `${premise}, but only ${formatDuration(remaining)} of ${describe('validity')} is left at prepareAt (${config.prepareAt})`;
    yield createProblem(['validity'], message, 'lengthen validity, lower prepareAt or shorten those periods');
  } else if (2 * duration + propagationDelay >= validity) {
    yield createProblem(['validity'], `${premise}, and ${describe('validity')} must cover the one that adds a credential and the one that drops it`, 'lengthen validity or shorten those periods');
  }
}

/**
 * The rotator's settings for `declaration`.
 *
 * @throws ValidationError if a value is malformed or the periods are unsafe
 */
export function createValidatedConfig(declaration: CredentialDeclaration): RotatorConfig {
  const config = toRotatorConfig(declaration);
  assertNoProblems([...validateFields(declaration, config), ...validateTargets(declaration), ...validatePodOptions(declaration)]);
  assertNoProblems([...validateTiming(config, declaration.kubeletSyncPeriod ?? DEFAULTS.kubeletSyncPeriod)]);
  assertNoProblems([...validateCertificates(declaration, config)]);
  return config;
}
