import { bindVariable, celString, flattenStrings, resolveSubPath, selectMountedFiles } from '../cel';
import { describeToken } from '../messages';
import { Rule } from '../rule';
import { reportSubPathMounts, SubPathCheck } from '../subpath-mounts';

const TOKEN_CHECK: SubPathCheck = {
  isAffected: (file) => Boolean(file.token),
  describeFile: (file, mount) => describeToken(file, mount.volume!),
  describeConsequence: (file) => `the file is never renewed and expires after ${file.token!.trueSeconds} s`,
};

export const tokenSubpath: Rule = {
  id: 'token-subpath',
  severity: 'error',
  summary: 'A token is mounted through subPath or subPathExpr',
  pod: (pod, report) => reportSubPathMounts(pod, report, TOKEN_CHECK),
  admission() {
    const mountsToken = bindVariable('volume', 'variables.tokenVolumes[variables.tokenVolumeNames.indexOf(mount.name)]', bindVariable(
      'subPath',
      resolveSubPath('container', 'mount'),
      `subPath != '' && ${selectMountedFiles('volume', 'subPath')}.exists(file, file.source == 'serviceAccountToken')`,
    ));
    const message = celString`container "${'container.name'}" mounts the token in volume "${'mount.name'}" at "${'mount.mountPath'}" with a subPath, so the file is never renewed`;
    return {
      variables: {
        tokenVolumes: 'variables.volumeContents.filter(volume, volume.sources.exists(source, has(source.serviceAccountToken)))',
        tokenVolumeNames: 'dyn(variables.tokenVolumes.map(volume, volume.name))',
      },
      violations: flattenStrings(`variables.containers.map(container, container.?volumeMounts.orValue([])
        .map(mount, (has(mount.subPath) || has(mount.subPathExpr)) && mount.name in variables.tokenVolumeNames && ${mountsToken}, ${message}))`),
      fix: 'remove subPath or subPathExpr and mount the whole volume at a directory of its own',
    };
  },
};
