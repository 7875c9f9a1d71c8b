import { isWithin, resolveRealPath } from '../../common/paths';
import { quote, readString } from '../../common/values';
import { API_TOKEN_PATH } from '../../kubernetes/identity';
import { VAULT_KEYS } from '../../kubernetes/identity-keys';
import { findInjectedAgents, InjectedAgent, VAULT_AGENT } from '../../kubernetes/injected-agents';
import { STATIC_TOKEN_TYPE } from '../../kubernetes/referenced-objects';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { API_ACCESS_DIRECTORY } from '../../kubernetes/token';
import { describeObject } from '../../kubernetes/workload';
import { isTokenAutomounted } from '../../prediction/admission';
import { PredictedPod } from '../../prediction/pod';
import { ObjectRelations } from '../../prediction/relations';
import { areAllFilesKnown, findFile, PredictedFile } from '../../prediction/volumes';
import { describeAudience, describeContainer, describeMount } from '../messages';
import { PodContext, ReportProblem, Rule } from '../rule';

const API_DIRECTORY = resolveRealPath(API_ACCESS_DIRECTORY);
const MIRROR_POD_ANNOTATION = 'kubernetes.io/config.mirror';

function getFix({ inputKind }: PodContext): string {
  if (inputKind === 'construct') return 'give the workload an ApiAccessVolume, or apiAccess: true if it is a Secure workload';
  const location = inputKind === 'helm' ? "in the chart's values" : 'on the pod';
  return `set automountServiceAccountToken: true ${location}, and shorten the token with ${inputKind === 'helm' ? "a blueprint's replaceAutomount" : '`cdk8s-workload-identity fix`'}`;
}

function hasApiCredential({ containers, volumeContext: { lookup } }: PredictedPod): boolean {
  const isApiToken = ({ token, source, objectName }: PredictedFile): boolean => {
    return token?.isApiToken ?? (source === 'secret' && lookup('Secret', objectName!)?.type === STATIC_TOKEN_TYPE);
  };
  return containers.some(({ mounts }) => mounts.some(({ realPath, volume }) => isWithin(realPath, API_DIRECTORY) || volume?.files.some(isApiToken)));
}

function getAutomountPath({ workload: { spec }, fieldPath }: PredictedPod): (string | number)[] {
  return [...fieldPath, spec.automountServiceAccountToken === false ? 'automountServiceAccountToken' : 'serviceAccountName'];
}

/** Why the permissions of the pod's ServiceAccount may be meant for something else. */
function getOtherConsumer(pod: PredictedPod, relations: ObjectRelations): string | undefined {
  const { workload: { namespace }, serviceAccount, serviceAccountName } = pod;
  return relations.memoize(`apiConsumer/${namespace}/${serviceAccountName}`, () => {
    const sibling = relations.listWorkloads(serviceAccountName, namespace).find(({ workload: { spec, isPatch } }) => {
      return !isPatch && (isTokenAutomounted(spec, serviceAccount) || quote(spec).includes(API_ACCESS_DIRECTORY));
    });
    const consumer = sibling?.indexedObject.header ?? relations.findServiceAccountConsumer(serviceAccountName, namespace);
    return consumer && `the permissions may be meant only for ${describeObject(consumer)}`;
  });
}

function checkPermissions(pod: PredictedPod, report: ReportProblem, context: PodContext): boolean {
  const { relations } = context;
  const grant = relations?.objectIndex.rbac.findGrant(pod.workload.namespace, pod.serviceAccountName);
  if (!relations || !grant) return false;
  if (pod.containers.some(({ fields }) => /kube_?-?config/i.test(quote([fields.command, fields.args, fields.env])))) return false;
  const hasUnknownAudience = pod.volumes.some(({ files }) => files.some(({ token }) => token && /kubernetes|^api$/.test(token.audience ?? '')));
  report({
    message: `${grant.binding} gives API permissions to the ServiceAccount ${quote(pod.serviceAccountName)}, but no container of the pod has an API token`,
    fix: `${getFix(context)}; if the pod does not call the API server, remove the binding`,
    fieldPath: getAutomountPath(pod),
    uncertaintyReason: grant.uncertaintyReason ?? pod.uncertaintyReason ?? getOtherConsumer(pod, relations)
      ?? relations.getOverlayReason('automountServiceAccountToken') ?? (hasUnknownAudience ? "the API server may accept another token's audience" : undefined),
  });
  return true;
}

function checkArguments(pod: PredictedPod, report: ReportProblem, context: PodContext): void {
  const tokenFile = `${API_ACCESS_DIRECTORY}/${API_TOKEN_PATH}`;
  const namesToken = (list: unknown): boolean => Array.isArray(list) && list.some((item) => typeof item === 'string' && item.includes(tokenFile));
  const container = pod.containers.find(({ fields }) => namesToken(fields.command) || namesToken(fields.args));
  if (!container) return;
  report({
    message: `the command of ${describeContainer(container)} names ${tokenFile}, but no container of the pod has an API token`,
    fix: getFix(context),
    fieldPath: getAutomountPath(pod),
    uncertaintyReason: pod.uncertaintyReason,
  });
}

function checkAgent(agent: InjectedAgent, pod: PredictedPod, report: ReportProblem, context: PodContext): void {
  const { title, volumeAnnotation } = agent;
  const { metadata, fieldPath } = pod.workload;
  const uncertaintyReason = agent.uncertaintyReason ?? pod.uncertaintyReason;
  const volumeName = volumeAnnotation && readString(metadata.annotations?.[volumeAnnotation]);
  if (volumeName) {
    const volume = pod.volumes.find(({ name }) => name === volumeName);
    // Vault requires a projected token; Kuma mounts any volume.
    if (hasTemplateExpression(volumeName) || (volume && (agent !== VAULT_AGENT || volume.files.some(({ token }) => token)))) return;
    report({
      message: `${volumeAnnotation} names the volume ${quote(volumeName)}, which ${volume ? 'has no projected token' : 'does not exist'}, so ${title} cannot log in`,
      fix: 'name a projected volume that has a serviceAccountToken source',
      fieldPath: [...fieldPath, 'metadata', 'annotations', volumeAnnotation],
      uncertaintyReason: uncertaintyReason ?? (!volume && /^(aws-iam|eks-pod-identity|azure-identity)-token$/.test(volumeName) ? "a cloud's webhook may add it" : undefined),
    });
    return;
  }

  const alternative = volumeAnnotation ? `project a token and name its volume in the annotation ${volumeAnnotation}` : undefined;
  // Vault's injector takes the first mount of a regular container whose path contains "serviceaccount".
  const mount = pod.containers.filter((container) => container.fieldPath.at(-2) === 'containers').flatMap(({ mounts }) => mounts)
    .find(({ path, realPath }) => agent === VAULT_AGENT ? path.includes('serviceaccount') : realPath === API_DIRECTORY);
  if (!mount) {
    const fix = alternative ? `${alternative}, or ${getFix(context)}` : getFix(context);
    report({ message: `${title} logs in with the pod's token, but automounting is off and no container mounts one`, fix, fieldPath: getAutomountPath(pod), uncertaintyReason });
  } else if (agent === VAULT_AGENT && mount.volume && (metadata.annotations[VAULT_KEYS.authType] ?? 'kubernetes') === 'kubernetes') {
    const file = findFile(mount.volume, API_TOKEN_PATH);
    if (mount.realPath === API_DIRECTORY || (file && (!file.token || file.token.isApiToken || file.token.audience === 'vault'))) return;
    const content = file?.token ? `whose token is for ${describeAudience(file.token)}` : `which has no file ${quote(API_TOKEN_PATH)}`;
    const isCertain = !file && (areAllFilesKnown(mount.volume) || mount.volume.type === 'emptyDir');
    report({
      message: `Vault's injector takes the agent's token from ${describeMount(mount)}, ${content}`,
      fix: alternative!,
      fieldPath: mount.fieldPath,
      uncertaintyReason: uncertaintyReason ?? (isCertain ? undefined : file ? "Vault's role may accept that audience" : 'the files of that volume are not in the input'),
    });
  }
}

export const apiTokenMissing: Rule = {
  id: 'api-token-missing',
  severity: 'warning',
  summary: 'A pod has no token, although it has API permissions or an injected agent that must log in',
  pod(pod, report, context) {
    const { metadata, live, isPatch } = pod.workload;
    if (isPatch || metadata.annotations?.[MIRROR_POD_ANNOTATION]) return;
    if (!live) for (const agent of findInjectedAgents(metadata)) checkAgent(agent, pod, report, context);
    if (!hasApiCredential(pod) && !checkPermissions(pod, report, context)) checkArguments(pod, report, context);
  },
};
