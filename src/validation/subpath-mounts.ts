import { describeContainer, getSubPathField } from './messages';
import { ReportProblem } from './rule';
import { quote } from '../common/values';
import { listMountedFiles, PredictedContainer, PredictedMount } from '../prediction/containers';
import { PredictedPod } from '../prediction/pod';
import { PredictedFile } from '../prediction/volumes';

export interface SubPathCheck {
  isAffected(file: PredictedFile, pod: PredictedPod): boolean;
  describeFile(file: PredictedFile, mount: PredictedMount): string;
  describeConsequence(file: PredictedFile): string;
}

/** Reports each subPath or subPathExpr mount that contains an affected file. The kubelet never updates such a mount. */
export function reportSubPathMounts(pod: PredictedPod, report: ReportProblem, check: SubPathCheck): void {
  for (const container of pod.containers) {
    for (const mount of container.mounts) if (mount.subPath) checkMount(mount, container, pod, report, check);
  }
}

function checkMount(mount: PredictedMount, container: PredictedContainer, pod: PredictedPod, report: ReportProblem, check: SubPathCheck): void {
  const file = listMountedFiles(mount).find((mounted) => check.isAffected(mounted.file, pod))?.file;
  if (!file) return;
  const field = getSubPathField(mount);
  report({
    message: `${describeContainer(container)} mounts ${check.describeFile(file, mount)} with ${field} ${quote(mount.fields[field])}, so ${check.describeConsequence(file)}`,
    fix: `remove ${field} and mount the whole volume at a directory of its own, then point the program at the file there`,
    fieldPath: [...mount.fieldPath, field],
  });
}
