import { existsSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join } from 'node:path';
import { parseBlueprint } from './file';
import { Origin, Located } from './origin';
import { Declarations } from './schema';
import { quote } from '../common/values';
import { readSource } from '../manifests/files';

/** The file that is read from a directory or a package. */
const DEFAULT_FILE = 'blueprint.yaml';
const MAX_EXTENDS_DEPTH = 100;

/** A blueprint and all that it extends, each once, and each after those that it builds on. */
export function readLayers(path: string): Located<Declarations>[] {
  const layers = new Map<string, Located<Declarations>>();
  const open = new Map<string, string>();
  visit(path);
  return [...layers.values()];

  function visit(file: string, from?: Origin): void {
    const source = readSource(file);
    const real = realpathSync(file);
    if (layers.has(real)) return;
    if (open.has(real)) {
      const cycle = [...open.values()].slice([...open.keys()].indexOf(real));
      throw from!.createError(`extends makes a cycle, ${[...cycle, file].join(' -> ')}; remove one of these links`);
    }
    if (open.size === MAX_EXTENDS_DEPTH) throw from!.createError(`extends goes deeper than the limit of ${MAX_EXTENDS_DEPTH} blueprints; list them side by side`);

    const layer = parseBlueprint(source);
    open.set(real, file);
    [layer.value.extends ?? []].flat().forEach((name, index) => {
      const origin = layer.origin.appendPath('extends', index);
      visit(resolveBlueprintPath(name, file, real, origin), origin);
    });
    open.delete(real);
    layers.set(real, layer);
  }
}

/** Resolves a path that appears in `file`. */
export function resolveRelativePath(file: string, path: string): string {
  return isAbsolute(path) ? path : join(dirname(file), path);
}

/** Looks beside the file, then in the packages that Node.js would search. A blueprint is data, so `exports` need not list it. */
function resolveBlueprintPath(name: string, file: string, real: string, origin: Origin): string {
  const isPath = name.startsWith('.') || isAbsolute(name);
  const packageDirectories = isPath ? [] : createRequire(real).resolve.paths('package') ?? [];
  const found = [resolveRelativePath(file, name), ...packageDirectories.map((directory) => join(directory, name))]
    .flatMap((path) => [path, join(path, DEFAULT_FILE)])
    .find((path) => existsSync(path) && statSync(path).isFile());
  if (found) return found;
  throw origin.createError(isPath
    ? `there is no blueprint at ${quote(name)}; give a path relative to this file`
    : `there is no blueprint ${quote(name)} beside this file or in an installed package; correct the path, or run npm install`);
}
