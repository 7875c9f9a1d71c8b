import { validateFilePath, hasInvalidCelPath } from './path-invalid';
import { listParentPaths } from '../../common/paths';
import { indexBy, quote } from '../../common/values';
import { expandWildcard, PredictedFile, PredictedVolume } from '../../prediction/volumes';
import { bindVariable, celString, flattenStrings } from '../cel';
import { describeSource } from '../messages';
import { Rule } from '../rule';

type Keys = ReadonlySet<string>;

const sharedKeyCache = new WeakMap<Keys, WeakMap<Keys, string | undefined>>();

function findSharedKey(first: Keys, second: Keys): string | undefined {
  return sharedKeyCache.getOrInsert(first, new WeakMap()).getOrInsertComputed(second, () => first.values().find((key) => second.has(key)));
}

/** The files of the volume, with each wildcard replaced by those of its keys that another source also uses. */
function expandConflictingKeys({ files, wildcards }: PredictedVolume): readonly PredictedFile[] {
  if (!wildcards.some(({ keys }) => keys)) return files;
  const keySets = [...new Set(wildcards.map(({ keys }) => keys))].filter((keys) => keys !== undefined);
  const sharedKeys = keySets.flatMap((keys, index) => keySets.slice(0, index).map((earlier) => findSharedKey(earlier, keys)));
  const candidates = [...new Set([...sharedKeys, ...files.map(({ path }) => path?.split('/')[0])])].filter((key) => key !== undefined);
  return files.flatMap((file) => file.keys ? candidates.filter((key) => file.keys!.has(key)).map((key) => expandWildcard(file, key)) : [file]);
}

/** Whether both files are one key of one object, and the API server, which compares only `items`, sees no duplicate. */
function isSameKey(first: PredictedFile, second: PredictedFile): boolean {
  return first.key !== undefined && (['source', 'objectName', 'key'] as const).every((field) => first[field] === second[field])
    && [first, second].some(({ fieldPath }) => fieldPath.at(-1) !== 'path');
}

export const pathConflict: Rule = {
  id: 'path-conflict',
  severity: 'error',
  summary: 'Two files of a volume have one path, or one needs the other to be a directory',
  volume(volume, report) {
    if (volume.files.length < 2) return;
    const { name } = volume;
    const files = expandConflictingKeys(volume);
    const filesByPath = files === volume.files ? volume.filesByPath : indexBy(files, 'path');
    for (const file of files) {
      if (file.path === undefined || validateFilePath(file)) continue;
      const last = filesByPath.get(file.path)!;
      const parent = listParentPaths(file.path).find((directory) => filesByPath.has(directory));
      if (last !== file) {
        if (isSameKey(file, last)) continue;
        report({
          message: `${describeSource(file)} and ${describeSource(last)} are both written to ${quote(file.path)} in volume ${quote(name)}, so the pod is rejected or the later one replaces the earlier`,
          fix: 'give one of them another path; for a Secret or ConfigMap, list its keys in items',
          fieldPath: last.fieldPath,
        });
      } else if (parent !== undefined) {
        report({
          message: `${quote(file.path)} in volume ${quote(name)} needs the directory ${quote(parent)}, where ${describeSource(filesByPath.get(parent)!)} is written, so the pod never starts`,
          fix: 'give one of them another path',
          fieldPath: file.fieldPath,
        });
      }
    }
  },
  admission() {
    const hasConflict = "paths.indexOf(path) != paths.lastIndexOf(path) || path.contains('/') && paths.exists(parent, path.startsWith(parent + '/'))";
    const message = celString`another file in volume "${'volume.name'}" is written to "${'path'}" or to its directory, so one replaces the other or the pod never starts`;
    const conflicts = bindVariable('paths', `volume.files.map(file, !${hasInvalidCelPath('file')}, file.path)`, `paths.map(path, ${hasConflict}, ${message})`);
    return {
      violations: flattenStrings(`variables.volumeContents.map(volume, !volume.isInjected && volume.files.size() > 1, ${conflicts})`),
      fix: 'give one of them another path',
    };
  },
};
