import { existsSync, realpathSync } from 'node:fs';
import { CompiledBlueprint } from './compile';
import { assertNoInputErrors } from './origin';
import { quote } from '../common/values';
import { findFiles, isPipe, readSource, STDIN, STDIN_NAME } from '../manifests/files';
import { catchInputError, InputError } from '../manifests/input-error';
import { Entry, ManifestStream, splitIntoParts } from '../manifests/stream';

export interface ResourceOptions {
  /** More files, directories or `-`, read after the blueprint's own. */
  readonly paths?: readonly string[];
  /** What the run writes. It is not read as a part of a directory. */
  readonly outputs?: readonly string[];
}

/** Adds the blueprint's resources to the stream, and returns their manifests. Throws an InputError or InputErrors. */
export function readResources(blueprint: CompiledBlueprint, stream: ManifestStream, { paths = [], outputs = [] }: ResourceOptions): Entry[] {
  assertNoInputErrors(blueprint.resources.filter(({ value }) => value !== STDIN && !existsSync(value)).map(({ value, origin }) => {
    return origin.createError(`the resource ${quote(value)} does not exist; give a file or directory relative to this blueprint, or "-" for standard input`);
  }));
  const named = new Set([...blueprint.resources.map(({ value }) => value), ...paths]);
  const skipped = outputs.filter(existsSync).map((path) => realpathSync.native(path));

  const entries: Entry[] = [];
  const emptyFiles = new Set<string>();
  const readFile = (file: string): void => {
    const before = entries.length;
    const parts = splitIntoParts(readSource(file));
    for (const entry of parts.flatMap((part) => part.read())) entries.push(entry);
    // A directory may hold a blueprint, a values file or a package.json beside its manifests.
    if (entries.length > before) stream.add(parts);
    else emptyFiles.add(getFileIdentity(file));
  };
  const errors = [...findFiles([...named], skipped)].flatMap(
    (file) => file instanceof InputError ? file : catchInputError(() => readFile(file)) ?? [],
  );
  assertNoInputErrors(errors);
  // An input is empty when the program that produces it has failed. The rest must not replace a complete output.
  const hasManifest = (path: string): boolean => findFiles([path], skipped).some((file) => typeof file === 'string' && !emptyFiles.has(getFileIdentity(file)));
  assertNoInputErrors([...named].filter((path) => !hasManifest(path)).map((path) => new InputError(
    'has no Kubernetes manifest; check the command that produces it and that its objects have an apiVersion and a kind, or remove it from the inputs',
    path === STDIN ? STDIN_NAME : path,
  )));
  if (named.size === 0 && blueprint.rotation.isEmpty) {
    throw new InputError('has no Kubernetes manifest among its resources; list files, directories or "-" under resources', blueprint.files.at(-1)!);
  }
  return entries;
}

/** The same for every path to one regular file. */
function getFileIdentity(path: string): string {
  return isPipe(path) ? path : realpathSync.native(path);
}
