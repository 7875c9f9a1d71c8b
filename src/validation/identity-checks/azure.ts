import { quote, readString } from '../../common/values';
import { AZURE_KEYS } from '../../kubernetes/identity-keys';
import { AZURE, AZURE_CLIENT_VARIABLE, readSkippedContainers } from '../../kubernetes/vendors';
import { describeObject } from '../../kubernetes/workload';
import { hasExplicitIdentity } from '../../prediction/identities';
import { PredictedPod } from '../../prediction/pod';
import { ObjectRelations } from '../../prediction/relations';
import { PodContext, ReportProblem } from '../rule';

const ADD_LABEL = `give the pod template the label ${AZURE_KEYS.use}: "true"`;

export function checkAzureIdentity(pod: PredictedPod, report: ReportProblem, { object, relations }: PodContext): void {
  const label = pod.workload.metadata.labels?.[AZURE_KEYS.use];
  const labelPath = [...pod.workload.fieldPath, 'metadata', 'labels', AZURE_KEYS.use];
  if (label === 'true') {
    checkWebhookEffect(pod, report);
    checkClientId(pod, report, relations);
  } else if (label === undefined) {
    checkMissingLabel(pod, report, relations);
  } else if (typeof label === 'string' && /^(true|yes|on|enabled?|1|["']true["'])$/i.test(label)) {
    // A workload's selector is immutable, and must go on matching.
    const isInSelector = quote(object.spec?.selector ?? {}).includes(AZURE_KEYS.use);
    report({
      message: `${AZURE_KEYS.use} is ${quote(label)}, but the Azure webhook selects only "true"`,
      fix: ADD_LABEL,
      fieldPath: labelPath,
      repair: isInSelector ? undefined : { type: 'setValue', value: 'true' },
    });
  }
}

function checkWebhookEffect({ workload, containers, fieldPath }: PredictedPod, report: ReportProblem): void {
  const { metadata, spec, live, isTerminated } = workload;
  if (!live && spec.hostNetwork === true && metadata.annotations?.[AZURE_KEYS.proxySidecar] !== undefined) {
    report({
      message: `the pod has hostNetwork and ${AZURE_KEYS.proxySidecar}, so the Azure webhook rejects it`,
      fix: 'remove one of the two',
      fieldPath: [...fieldPath, 'hostNetwork'],
    });
  }
  if (!live || isTerminated || containers.some(({ env }) => env.has(AZURE.tokenVariable))) return;
  const skipped = readSkippedContainers(AZURE.skipList, metadata.annotations);
  if (containers.every(({ name }) => skipped.has(name))) return;
  report({
    message: `the pod has the label ${AZURE_KEYS.use}, but the Azure webhook did not mutate it, so it has no token`,
    fix: 'check that the webhook is installed, then recreate the pod',
    fieldPath: ['metadata', 'labels', AZURE_KEYS.use],
  });
}

function checkClientId(pod: PredictedPod, report: ReportProblem, relations: ObjectRelations | undefined): void {
  const { workload, serviceAccount, serviceAccountName, containers, volumes } = pod;
  if (!serviceAccount || workload.isPatch || serviceAccount.annotations[AZURE_KEYS.clientId] !== undefined) return;
  // The webhook writes an empty variable into a live pod.
  if (containers.some(({ env }) => env.has(AZURE_CLIENT_VARIABLE) && (!workload.live || env.get(AZURE_CLIENT_VARIABLE)!.value))) return;
  const hasConfiguration = serviceAccount.labels?.[AZURE_KEYS.use] !== undefined
    || volumes.some(({ type }) => ['secret', 'configMap', 'csi'].includes(type))
    || containers.some(({ fields }) => fields.envFrom || /client.?id/i.test(quote([fields.command, fields.args, fields.env]).replace(AZURE_CLIENT_VARIABLE, '')))
    || relations?.objectIndex.rbac.findGrant(workload.namespace, serviceAccountName);
  report({
    message: `the pod has the label ${AZURE_KEYS.use}, but its ServiceAccount ${quote(serviceAccountName)} has no ${AZURE_KEYS.clientId}, so the SDK has no client ID`,
    fix: `add that annotation, name the ServiceAccount that has it, or set ${AZURE_CLIENT_VARIABLE}`,
    fieldPath: [...pod.fieldPath, 'serviceAccountName'],
    severity: 'warning',
    uncertaintyReason: pod.uncertaintyReason
      ?? relations?.getAnnotationOverlayReason(serviceAccountName, workload.namespace, AZURE_KEYS.clientId)
      ?? (serviceAccountName === 'default' ? relations?.getOverlayReason('serviceAccountName') : undefined)
      ?? (hasConfiguration ? 'the program may read the client ID from its configuration' : undefined),
  });
}

function checkMissingLabel(pod: PredictedPod, report: ReportProblem, relations: ObjectRelations | undefined): void {
  const { workload, serviceAccount, serviceAccountName } = pod;
  const isLabelMisplaced = serviceAccount?.labels?.[AZURE_KEYS.use] === 'true';
  if (!(isLabelMisplaced || readString(serviceAccount?.annotations[AZURE_KEYS.clientId]))) return;
  if (workload.isPatch || hasExplicitIdentity(pod, AZURE)) return;
  report({
    message: `the ServiceAccount ${quote(serviceAccountName)} has ${isLabelMisplaced ? AZURE_KEYS.use : AZURE_KEYS.clientId}, but the pod has no label ${AZURE_KEYS.use}, so the Azure webhook gives it no token`,
    fix: ADD_LABEL,
    fieldPath: [...workload.fieldPath, 'metadata', 'labels'],
    severity: 'warning',
    uncertaintyReason: pod.uncertaintyReason ?? relations?.getOverlayReason(AZURE_KEYS.use) ?? getOtherConsumer(pod, relations),
  });
}

/** Why the ServiceAccount's client ID may be meant for something other than this pod's containers. */
function getOtherConsumer(pod: PredictedPod, relations: ObjectRelations | undefined): string | undefined {
  const { workload: { namespace }, serviceAccountName, volumes } = pod;
  if (volumes.some(({ type }) => type === 'csi')) return 'a CSI driver may use the identity, which needs no label';
  return relations?.memoize(`azureConsumer/${namespace}/${serviceAccountName}`, () => {
    const labelled = relations.listWorkloads(serviceAccountName, namespace).find(({ workload }) => workload.metadata.labels?.[AZURE_KEYS.use] === 'true');
    const consumer = labelled?.indexedObject.header ?? relations.findServiceAccountConsumer(serviceAccountName, namespace);
    return consumer && `the identity may be meant only for ${describeObject(consumer)}`;
  });
}
