import { quote } from '../../common/values';
import { findInjectedAgents } from '../../kubernetes/injected-agents';
import { InputKind } from '../../kubernetes/object-index';
import { resolveSourcePath } from '../../kubernetes/pod-formats/pod-builder';
import { LIFETIME } from '../../kubernetes/token';
import { SHORT_LIVED_VOLUME_NAME } from '../../mutation/api-token';
import { ADMISSION } from '../../prediction/admission';
import { PredictedMount } from '../../prediction/containers';
import { PredictedPod } from '../../prediction/pod';
import { formatList } from '../messages';
import { PodContext, Rule } from '../rule';

function isAutomounted({ volume }: PredictedMount): boolean {
  return volume?.addedBy === ADMISSION && volume.files.some(({ token }) => token?.trueSeconds === LIFETIME.year);
}

const SHORTEN_TOKEN: Record<InputKind, string> = {
  manifest: "run `cdk8s-workload-identity fix`, or select it in a blueprint's replaceAutomount",
  helm: "select it in a blueprint's replaceAutomount, and apply that with the Helm post-renderer or `cdk8s-workload-identity synth`",
  construct: "attach an ApiAccessVolume, or select it in a blueprint's replaceAutomount",
  cluster: "run `cdk8s-workload-identity fix` on its manifest, or select it in a blueprint's replaceAutomount",
};

/** An edit needs the whole pod spec, in the standard format. */
function isRepairable({ workload }: PredictedPod): boolean {
  return !workload.sourcePaths && !workload.uncertaintyReason;
}

/** Turning automounting off is suggested only where nothing in the input shows that the pod needs the token. */
function getFix(pod: PredictedPod, { inputKind, relations }: PodContext): string {
  const shorten = isRepairable(pod)
    ? SHORTEN_TOKEN[inputKind]
    : `add a projected volume ${SHORT_LIVED_VOLUME_NAME} with a ${LIFETIME.default} s token, ca.crt and namespace to the pod's ${pod.workload.kind.includes('Workflow') ? 'podSpecPatch' : 'volumes'}`;
  const needsToken = relations?.objectIndex.rbac.findGrant(pod.workload.namespace, pod.serviceAccountName)
    ?? findInjectedAgents(pod.workload.metadata)[0];
  return `to shorten the token to an hour, ${shorten}${needsToken ? '' : '; if the pod never calls the API server, set automountServiceAccountToken: false instead'}`;
}

export const tokenAutomounted: Rule = {
  id: 'token-automounted',
  severity: 'warning',
  summary: 'Admission mounts an API token that is valid for a year',
  hasRepair: true,
  // The finding is at a volume of a live pod, and at the spec of its template.
  isOncePerPod: true,
  pod(pod, report, context) {
    const containers = pod.containers.filter((container) => container.mounts.some(isAutomounted));
    if (containers.length === 0 || (pod.workload.isPatch && pod.workload.spec.automountServiceAccountToken !== true)) return;
    const mount = containers[0].mounts.find(isAutomounted)!;
    const { fieldPath } = mount.volume!;
    const names = formatList(containers.map(({ name }) => quote(name)));
    const isControllerDefault = pod.workload.sourcePaths && resolveSourcePath(pod.workload, fieldPath).at(-1) !== 'automountServiceAccountToken';
    report({
      message: `admission ${mount.addedBy ? 'will mount' : 'has mounted'} an API token that is valid for a year in container${containers.length > 1 ? 's' : ''} ${names}`,
      fix: `${getFix(pod, context)}${mount.addedBy ? '' : '; an existing pod keeps its token until it is replaced'}`,
      fieldPath,
      uncertaintyReason: mount.uncertaintyReason ?? (isControllerDefault ? "automountServiceAccountToken is left to the controller's default" : undefined),
      repair: isRepairable(pod) ? { type: 'shortenApiToken', templatePath: pod.workload.fieldPath } : undefined,
    });
  },
};
