import { DataFile } from './data-file';
import { isObject } from '../common/values';
import { Position } from '../manifests/input-error';
import { Suppressions } from '../validation/suppression';

export interface SuppressionsFile {
  readonly file: string;
  readonly suppressions: Suppressions;
  readonly locateEntry: (index: number) => Position | undefined;
}

/** Throws an InputError with the position of the invalid entry. */
export function readSuppressionsFile(path: string): SuppressionsFile {
  const dataFile = new DataFile(path);
  const { file, value, locate } = dataFile;
  // A blueprint has the same list under a key.
  const [entries, prefix] = isObject(value) && 'suppressions' in value ? [value.suppressions, ['suppressions']] : [value, []];
  return { file, suppressions: dataFile.validate(() => new Suppressions(entries), prefix), locateEntry: (index) => locate([...prefix, index]) };
}
