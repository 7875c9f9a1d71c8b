import { quote } from '../../common/values';
import { PredictedFile } from '../../prediction/volumes';
import { celString, flattenStrings } from '../cel';
import { describeSource } from '../messages';
import { Rule } from '../rule';

/** Why the kubelet cannot write the file, after `validatePath` in its atomic writer. */
export function validateFilePath({ declaredPath, path }: PredictedFile): string | undefined {
  if (path === undefined) return undefined;
  if (typeof declaredPath !== 'string') return 'is not a string';
  if (declaredPath === '') return 'is empty';
  if (declaredPath.startsWith('/')) return 'is absolute';
  if (/(^|\/)\.\.(\/|$)/.test(declaredPath)) return 'has a ".." in it';
  if (path.startsWith('..')) return 'starts with "..", like the names that the kubelet reserves';
  if (path === '.') return 'is the volume itself';
  const isTooLong = declaredPath.length > 60 && (Buffer.byteLength(declaredPath) > 4096 || declaredPath.split('/').some((name) => Buffer.byteLength(name) > 255));
  return isTooLong ? 'is longer than a file system allows' : undefined;
}

/** `validateFilePath` in CEL. It is true for a wildcard too. */
export function hasInvalidCelPath(file: string): string {
  return `(${file}.path == '' || ${file}.path.startsWith('..') || ${file}.declaredPath.startsWith('/') || bytes(${file}.declaredPath).size() > 4096
    || ${file}.path.split('/').exists(name, name == '..' || bytes(name).size() > 255))`;
}

export const pathInvalid: Rule = {
  id: 'path-invalid',
  severity: 'error',
  summary: 'The kubelet cannot write a file at its path',
  volume(volume, report) {
    for (const file of volume.files) {
      const reason = validateFilePath(file);
      if (!reason) continue;
      report({
        message: `the path ${quote(file.declaredPath)} of ${describeSource(file)} in volume ${quote(volume.name)} ${reason}, so the pod is rejected or never starts`,
        fix: 'give a relative path inside the volume, such as "token"',
        fieldPath: file.fieldPath,
      });
    }
  },
  admission: () => ({
    violations: flattenStrings(`variables.volumeContents.map(volume, !volume.isInjected, volume.files
      .map(file, !file.isWildcard && ${hasInvalidCelPath('file')}, ${celString`the kubelet cannot write the path "${'file.declaredPath'}" in volume "${'volume.name'}", so the pod never starts`}))`),
    fix: 'give a relative path inside the volume, such as "token"',
  }),
};
