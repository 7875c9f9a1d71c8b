// Validates an identity independently of any pod. It is stricter than the rules, which must tolerate third-party manifests.
import { RULES } from './rules/index';
import { validateSourceSupport } from './rules/source-unsupported';
import { PodCertificateProjection, VolumeProjection } from '../../imports/k8s';
import { DNS_LABEL } from '../common/dns-label';
import { Problem } from '../common/errors';
import { isAbsolute, isWithin, resolveRealPath } from '../common/paths';
import { FieldPath, quote } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';
import { Identity, MAX_VOLUME_NAME, toVolume } from '../kubernetes/identity';
import { EMPTY_LOOKUP, addBuiltInObjects } from '../kubernetes/referenced-objects';
import { LIFETIME } from '../kubernetes/token';
import { AZURE_DIRECTORY, AZURE_RESERVED, RELYING_PARTIES } from '../kubernetes/vendors';
import { ADMISSION_VOLUME_PREFIX } from '../prediction/admission';
import { predictVolume, SOURCE_KINDS } from '../prediction/volumes';

type Report = (message: string, fix: string) => void;

export const VOLUME_FIELD = /^metadata\.(name|namespace|uid|labels|annotations|(labels|annotations)\['([a-z0-9.-]+\/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?'\])$/;
export const VOLUME_RESOURCE = /^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-\d+[A-Za-z]*)$/;
const VARIABLE_NAME = /^[A-Za-z_][\w.-]*$/;
const UNSAFE_IN_PATH = /(^|[/\\])\.\.([/\\]|$)|..:|[\0-\x1f]/;
const SYSTEM_DIRECTORY = /^\/(run(\/secrets)?|var|etc|usr|bin|(proc|sys|dev)(\/.*)?)?$/;
const POD_CERTIFICATE_SECONDS = { minimum: 3600, maximum: 91 * LIFETIME.day, kubernetesSignerMaximum: LIFETIME.day };
const KUBERNETES_SIGNER = /^([^/]+\.)?kubernetes\.io\//;
const RELYING_PARTY_BY_VOLUME = new Map(RELYING_PARTIES.map((relyingParty) => [relyingParty.layout?.volumeName, relyingParty]));
const VOLUME_CONTEXT = { lookup: addBuiltInObjects(EMPTY_LOOKUP) };

/** Each problem's `fieldPath` is in the identity's options, such as `['mountPath']` or `['sources', 0]`. */
export function validateIdentity(identity: Identity): Problem[] {
  const problems: Problem[] = [];
  const reportAt = (...fieldPath: FieldPath): Report => (message, fix) => void problems.push({ message, fix, fieldPath });
  const { token, mountPath } = identity;
  checkVolumeName(identity, reportAt('volumeName'));
  checkMountPath(mountPath, reportAt('mountPath'));
  if (token) {
    checkAudience(token.audience, reportAt('audience'));
    checkExpiration(token.expirationSeconds, reportAt('expiration'));
  } else if (identity.sources.length === 0) {
    reportAt('sources')('the volume has no sources', 'give it at least one');
  }
  identity.sources.forEach((source, index) => checkSource(source, reportAt(...getSourceOptionPath(identity, index))));
  for (const name in identity.env) checkVariableName(name, reportAt('tokenEnv'));
  // The rules check every volume in each pod. Checking the user's files here too reports an error at the option that causes it.
  return problems.length === 0 && hasFileOptions(identity) ? validateFiles(identity) : problems;
}

function hasFileOptions({ sources, stockSources = 0, mode, token, relyingParty }: Identity): boolean {
  const defaultTokenPath = relyingParty?.layout?.tokenPath ?? 'token';
  return sources.length > stockSources || mode !== undefined || (token !== undefined && token.path !== defaultTokenPath);
}

/** An undeclared Kubernetes version is an error here, while the checker reports it as `info`. */
export function validateGatedSources(identity: Identity, cluster: ClusterSettings): Problem[] {
  return SOURCE_KINDS.flatMap((kind) => {
    const index = identity.sources.findIndex((source) => source[kind]);
    const problem = index >= 0 && validateSourceSupport(kind, cluster);
    if (!problem) return [];
    return { message: `the ${kind} source of volume ${quote(identity.volumeName)} ${problem.message}`, fix: problem.fix, fieldPath: getSourceOptionPath(identity, index) };
  });
}

/** The option from which `identity.sources[index]` derives. A built-in source can only be invalid through the volume name. */
function getSourceOptionPath({ stockSources = 0 }: Identity, index: number): FieldPath {
  return index < stockSources ? ['volumeName'] : ['sources', index - stockSources];
}

function validateFiles(identity: Identity): Problem[] {
  const problems: Problem[] = [];
  const volume = predictVolume(toVolume(identity, 0o440, LIFETIME.default), [], VOLUME_CONTEXT);
  for (const rule of RULES) {
    rule.volume?.(volume, ({ message, fix, fieldPath = [] }) => void problems.push({ message, fix, fieldPath: toOptionPath(identity, fieldPath) }));
  }
  return problems;
}

/** Maps a path in the volume, `projected.defaultMode` or `projected.sources[index]`, to the option from which it derives. */
function toOptionPath(identity: Identity, [, field, index]: FieldPath): FieldPath {
  if (typeof index !== 'number') return [field === 'defaultMode' ? 'mode' : 'sources'];
  // The token precedes `identity.sources` in the volume.
  const sourceIndex = identity.token ? index - 1 : index;
  return sourceIndex < (identity.stockSources ?? 0) ? ['tokenPath'] : getSourceOptionPath(identity, sourceIndex);
}

function checkVariableName(name: string, report: Report): void {
  if (!VARIABLE_NAME.test(name)) report(`${quote(name)} is not a name for an environment variable`, 'use letters, digits and underscores, like TOKEN_FILE');
}

function checkVolumeName({ volumeName, relyingParty }: Identity, report: Report): void {
  if (typeof volumeName !== 'string' || !DNS_LABEL.test(volumeName)) {
    report(`the volume name ${quote(volumeName)} is invalid`, `set volumeName to at most ${MAX_VOLUME_NAME} lower-case letters, digits and inner dashes`);
    return;
  }
  const reservedBy = RELYING_PARTY_BY_VOLUME.get(volumeName);
  let owner = reservedBy === relyingParty ? undefined : reservedBy?.title;
  if (volumeName.startsWith(ADMISSION_VOLUME_PREFIX)) owner = 'ServiceAccount admission';
  if (volumeName.startsWith(AZURE_RESERVED.volumePrefix)) owner = 'the Azure webhook';
  if (owner) report(`the volume name ${quote(volumeName)} is reserved: ${owner} treats such a volume as its own`, 'set another volumeName');
}

function checkMountPath(mountPath: string, report: Report): void {
  const error = getMountPathError(mountPath);
  if (error) report(`the mount path ${quote(mountPath)} ${error}`, 'set mountPath to a dedicated absolute directory, such as "/var/run/identity"');
}

function getMountPathError(mountPath: string): string | undefined {
  if (typeof mountPath !== 'string' || !isAbsolute(mountPath)) return 'is not absolute';
  if (UNSAFE_IN_PATH.test(mountPath)) return 'has a "..", a colon or a control character in it';
  const realPath = resolveRealPath(mountPath);
  if (SYSTEM_DIRECTORY.test(realPath)) return 'would hide a directory that the container needs';
  return isWithin(realPath, AZURE_DIRECTORY) ? 'is reserved for the Azure webhook' : undefined;
}

function checkAudience(audience: string | undefined, report: Report): void {
  if (audience === undefined) return;
  if (typeof audience !== 'string' || audience.trim() === '') {
    report('the audience is empty, so the token would be valid for the API server', 'set audience to the service that accepts the token, or use API access for the API server');
  } else if (audience !== audience.trim()) {
    report(`the audience ${quote(audience)} starts or ends with white space, so no receiver will match it`, 'remove the white space');
  }
}

function checkExpiration(seconds: number | undefined, report: Report): void {
  if (seconds === LIFETIME.extended) {
    report(`the expiration is ${seconds} s, the value for which the API server issues its own tokens for a year`, `use ${LIFETIME.default} s`);
  } else if (seconds !== undefined && !isIntegerInRange(seconds, LIFETIME.minimum, LIFETIME.day)) {
    report(`the expiration is ${quote(seconds)} s`, `use whole seconds from ${LIFETIME.minimum} s (10 minutes) to ${LIFETIME.day} s (24 hours)`);
  }
}

function isIntegerInRange(value: number, minimum: number, maximum: number): boolean {
  return Number.isInteger(value) && value >= minimum && value <= maximum;
}

function checkSource(source: VolumeProjection, report: Report): void {
  const { secret, configMap, downwardAPI, serviceAccountToken, clusterTrustBundle: bundle, podCertificate: certificate } = source;
  const object = secret ?? configMap;
  if (object && !object.name) report('a Secret or ConfigMap source has no name', 'name the object');
  if (object?.items?.length === 0) report(`the items of ${quote(object.name)} are an empty list, which Kubernetes reads as every key`, 'list a key, or omit items');
  for (const { key } of object?.items ?? []) {
    if (!/^[\w.-]+$/.test(key ?? '')) report(`${quote(key)} cannot be a key of ${quote(object!.name)}`, 'use letters, digits, "-", "_" and "."');
  }
  if (serviceAccountToken) {
    checkAudience(serviceAccountToken.audience ?? '', report);
    checkExpiration(serviceAccountToken.expirationSeconds, report);
  }
  for (const { fieldRef, resourceFieldRef } of downwardAPI?.items ?? []) {
    if (fieldRef && !VOLUME_FIELD.test(fieldRef.fieldPath)) report(`a volume cannot hold the field ${quote(fieldRef.fieldPath)}`, "use the pod's name, namespace, uid, labels or annotations, or one valid label or annotation key");
    if (resourceFieldRef && !VOLUME_RESOURCE.test(resourceFieldRef.resource)) report(`a volume cannot hold the resource ${quote(resourceFieldRef.resource)}`, 'use the limit or request of cpu, memory, ephemeral-storage or hugepages-SIZE');
  }
  if (bundle && (!bundle.name === !bundle.signerName || (bundle.name && bundle.labelSelector))) {
    report('a trust bundle source must select by name or by signer', 'give either name, or signerName with optional labels');
  }
  if (certificate) checkPodCertificate(certificate, report);
  const signer = certificate ? certificate.signerName ?? '' : bundle?.signerName;
  if (signer !== undefined && !/^[a-z0-9-]+(\.[a-z0-9-]+)+\/[a-z0-9.-]+$/.test(signer)) report(`${quote(signer)} is not a signer's name`, 'write it like "example.com/signer"');
}

function checkPodCertificate(certificate: PodCertificateProjection, report: Report): void {
  const { minimum, maximum, kubernetesSignerMaximum } = POD_CERTIFICATE_SECONDS;
  const seconds = certificate.maxExpirationSeconds ?? minimum;
  const message = `the pod certificate's maxExpiration is ${quote(seconds)} s`;
  if (KUBERNETES_SIGNER.test(certificate.signerName) && !isIntegerInRange(seconds, minimum, kubernetesSignerMaximum)) {
    report(`${message}, which the API server rejects for the signer ${quote(certificate.signerName)}`, `use whole seconds from ${minimum} s (1 hour) to ${kubernetesSignerMaximum} s (24 hours)`);
  } else if (!isIntegerInRange(seconds, minimum, maximum)) {
    report(message, `use whole seconds from ${minimum} s (1 hour) to ${maximum} s (91 days)`);
  }
  if (!certificate.credentialBundlePath && !(certificate.keyPath && certificate.certificateChainPath)) {
    report('a pod certificate source writes no key with its certificate', 'give credentialBundlePath, or both keyPath and certificateChainPath');
  }
}
