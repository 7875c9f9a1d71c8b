import { isWithin, resolveRealPath } from '../../common/paths';
import { quote } from '../../common/values';
import { API_ACCESS_DIRECTORY } from '../../kubernetes/token';
import { AWS_IRSA, AZURE, AZURE_RESERVED, EKS_POD_IDENTITY, GOOGLE_CREDENTIALS_VARIABLE, GOOGLE_WEBHOOK, VAULT } from '../../kubernetes/vendors';
import { claimsVolumes, isWorkloadKind } from '../../kubernetes/workload';
import { isUnresolved, listMountedFiles, PredictedContainer, PredictedMount, TokenReader } from '../../prediction/containers';
import { PredictedPod, Webhook } from '../../prediction/pod';
import { areAllFilesKnown, PredictedFile } from '../../prediction/volumes';
import { formatList, describeContainer } from '../messages';
import { ReportProblem, Rule, RuleProblem } from '../rule';

/** Whether the prediction lists every file of the mount. */
function isFullyKnown({ volume, subPath }: PredictedMount): boolean {
  return volume !== undefined && areAllFilesKnown(volume) && !isUnresolved(subPath ?? '');
}

/** The controller of a StatefulSet or a custom resource can add volumes, and so can a webhook, but only to a Pod. */
function lacksVolume({ volume, name }: PredictedMount, { workload, volumes }: PredictedPod): boolean {
  const isAdded = workload.fieldPath.length === 0 && volumes.some((other) => other.name === name);
  return !volume && !isAdded && !claimsVolumes(workload) && isWorkloadKind(workload.kind);
}

/** Why the reader finds nothing, if that is known. */
function getAbsenceReason(reader: TokenReader, pod: PredictedPod): string | undefined {
  const { mount } = reader.target;
  const consequence = 'so the program finds no credential';
  if (!mount) return needsMount(reader) ? `where nothing is mounted, ${consequence}` : undefined;
  if (lacksVolume(mount, pod)) return `whose mount names the volume ${quote(mount.name)}, which does not exist, so the pod is rejected`;
  return isFullyKnown(mount) && !namesDirectory(reader, mount) ? `which volume ${quote(mount.name)} does not hold, ${consequence}` : undefined;
}

/** Why something that the input does not show may still mount the file. */
function getExternalMountReason(reader: TokenReader, pod: PredictedPod): string | undefined {
  if (pod.workload.live) return undefined;
  const isUnder = (directory: string): boolean => isWithin(resolveRealPath(reader.path), resolveRealPath(directory));
  if (isUnder(EKS_POD_IDENTITY.layout.mountPath)) return 'a Pod Identity association, which no manifest shows, would supply it';
  if (isUnder(AWS_IRSA.layout.mountPath) && !pod.serviceAccount) return `the ServiceAccount ${quote(pod.serviceAccountName)} is not in the input`;
  if (isUnder(AZURE_RESERVED.mountPath) && pod.webhooks.some(({ relyingParty }) => relyingParty === AZURE)) return 'only some versions of the Azure webhook supply it';
  if (isUnder(GOOGLE_WEBHOOK.mountPath) && (!pod.serviceAccount || pod.serviceAccount.annotations[GOOGLE_WEBHOOK.annotation])) return "a webhook that reads the ServiceAccount's annotations would supply it";
  return pod.uncertaintyReason;
}

/** A cloud's token can only come from a mount. Any other file may be in the image, or come from a webhook that we do not know. */
function needsMount(reader: TokenReader): boolean {
  return (reader.relyingParty !== undefined && reader.relyingParty !== VAULT)
    || isWithin(resolveRealPath(reader.path), resolveRealPath(API_ACCESS_DIRECTORY));
}

/** A file that the prediction has can still be the wrong one, or be there only with some versions of a webhook. */
function validateExistingFile(reader: TokenReader, mount: PredictedMount, file: PredictedFile): RuleProblem | undefined {
  if (file.token && reader.origin === GOOGLE_CREDENTIALS_VARIABLE) {
    return {
      message: "which is the token itself, so Google's libraries find no credential file",
      fix: 'name an external_account file whose credential_source is that token',
      uncertaintyReason: reader.uncertaintyReason ?? mount.uncertaintyReason,
    };
  }
  if (reader.addedBy || !mount.addedBy || mount.name !== AZURE.layout.volumeName) return undefined;
  return {
    message: 'where the Azure webhook mounts nothing from version 1.6.0 on',
    fix: `use the path that the webhook puts in ${AZURE.tokenVariable}, or mount the token there yourself`,
    uncertaintyReason: "the webhook's version is not in the input",
  };
}

/** A variable that no relying party defines may name the directory that holds the token. */
function namesDirectory({ relyingParty, origin, path }: TokenReader, mount: PredictedMount): boolean {
  const mayBeDirectory = relyingParty === undefined && origin !== GOOGLE_CREDENTIALS_VARIABLE && /PATH$/i.test(origin) && !/FILE_?PATH$/i.test(origin);
  return mayBeDirectory && listMountedFiles(mount).some((mounted) => isWithin(resolveRealPath(mounted.path), resolveRealPath(path)));
}

/** A webhook sets its variables as a group, so one that is set by hand prevents the one that names the token. */
function checkGroupedVariables({ name, relyingParty, groupedVariables, containers }: Webhook, report: ReportProblem): void {
  for (const container of containers.filter(({ env }) => !env.has(relyingParty.tokenVariable!))) {
    const presetVariable = groupedVariables.find((variable) => container.env.has(variable))!;
    report({
      message: `${describeContainer(container)} sets ${presetVariable}, so ${name} does not set ${relyingParty.tokenVariable} and the program finds no token`,
      fix: `remove ${presetVariable}, or set ${relyingParty.tokenVariable} too`,
      fieldPath: container.env.get(presetVariable)!.fieldPath,
      uncertaintyReason: container.fields.envFrom ? 'envFrom may set it' : undefined,
    });
  }
}

function getFix(container: PredictedContainer): string {
  const tokens = container.mounts.flatMap(listMountedFiles).filter(({ file }) => file.token).map(({ path }) => quote(path));
  return `mount a projected token at that path in this container${tokens.length > 0 ? `, or name one that it has: ${formatList(tokens)}` : ''}`;
}

export const tokenFileMissing: Rule = {
  id: 'token-file-missing',
  severity: 'error',
  summary: 'A variable names a token file that no mount and no known webhook supplies',
  pod(pod, report) {
    for (const webhook of pod.webhooks) if (webhook.relyingParty === AWS_IRSA) checkGroupedVariables(webhook, report);
    for (const container of pod.containers) {
      let fix: string | undefined;
      for (const reader of container.readers) {
        const { mount, file } = reader.target;
        const problem = file && validateExistingFile(reader, mount!, file);
        if (problem) report({ ...problem, message: `in ${describeContainer(container)}, ${reader.origin} names ${quote(reader.path)}, ${problem.message}`, fieldPath: reader.fieldPath });
        const absenceReason = !file && getAbsenceReason(reader, pod);
        if (!absenceReason) continue;
        const setter = reader.addedBy ? `, set by ${reader.addedBy},` : '';
        report({
          message: `in ${describeContainer(container)}, ${reader.origin}${setter} names ${quote(reader.path)}, ${absenceReason}`,
          fix: fix ??= getFix(container),
          fieldPath: reader.fieldPath,
          uncertaintyReason: reader.uncertaintyReason
            ?? (mount ? mount.uncertaintyReason ?? pod.uncertaintyReason : getExternalMountReason(reader, pod)),
        });
      }
    }
  },
};
