import { isWithin, resolveRealPath } from '../../common/paths';
import { quote } from '../../common/values';
import { API_ACCESS_DIRECTORY } from '../../kubernetes/token';
import { listMountedFiles } from '../../prediction/containers';
import { PredictedFile } from '../../prediction/volumes';
import { getSiblingPath, describeToken } from '../messages';
import { Rule } from '../rule';

const API_DIRECTORY = resolveRealPath(API_ACCESS_DIRECTORY);

function lacksAudience({ token }: PredictedFile): boolean {
  return token !== undefined && token.audience === undefined;
}

export const tokenAudienceMissing: Rule = {
  id: 'token-audience-missing',
  severity: 'warning',
  summary: 'A token outside the API-access directory has no audience',
  pod(pod, report) {
    if (!pod.volumes.some(({ addedBy, files }) => !addedBy && files.some(lacksAudience))) return;
    const reportedFiles = new Set<PredictedFile>();
    for (const mount of pod.containers.flatMap(({ mounts }) => mounts)) {
      if (!mount.volume || mount.volume.addedBy || mount.realPath === API_DIRECTORY || !mount.volume.files.some(lacksAudience)) continue;
      for (const { file, path } of listMountedFiles(mount)) {
        if (!lacksAudience(file) || reportedFiles.has(file) || isWithin(resolveRealPath(path), API_DIRECTORY)) continue;
        reportedFiles.add(file);
        report({
          message: `${describeToken(file, mount.volume)}, at ${quote(path)}, has no audience, so whoever receives it can use it against the API server`,
          fix: `set audience to the service that receives it; if that is the API server, mount it at ${API_ACCESS_DIRECTORY}`,
          fieldPath: getSiblingPath(file, 'audience'),
        });
      }
    }
  },
};
