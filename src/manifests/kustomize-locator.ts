// Maps a field of an object that kustomize built to the resource or patch that sets it.
import { Manifest } from './documents';
import { ObjectLocation } from './index-reader';
import { InputError } from './input-error';
import { Path } from './locate';
import { readManifests } from './read';
import { getItemKey } from '../common/stable-path';
import { JsonObject } from '../common/values';
import { getObjectName } from '../kubernetes/workload';

/** The part of a field path that exists in a source object. */
interface PathMatch {
  readonly manifest: Manifest;
  readonly path: Path;
  readonly hasSameValue: boolean;
}

/** Reads each source file at most once, when a finding needs it. */
export class KustomizeLocator {
  private readonly manifestsByFile = new Map<string, Map<string, Manifest[]>>();

  /** @param originFile the file that defines the object, or the kustomization file that generates it */
  public createLocation(object: JsonObject, originFile: string, patchFiles: readonly string[]): ObjectLocation {
    return {
      file: originFile,
      locate: (path) => {
        const sources = [originFile, ...patchFiles].flatMap((file) => this.findSourceObject(file, object) ?? []);
        const matches = sources.map((manifest) => matchPath(object, manifest, path));
        // The sort is stable, so the origin wins a tie.
        const [best] = matches.sort((a, b) => b.path.length - a.path.length || Number(b.hasSameValue) - Number(a.hasSameValue));
        return best ? { file: best.manifest.file, ...best.manifest.locate(best.path) } : { line: 1, column: 1 };
      },
    };
  }

  /** An overlay can add a prefix and a suffix to a name, so the longest contained name matches. */
  private findSourceObject(file: string, object: JsonObject): Manifest | undefined {
    const manifestsByKind = this.manifestsByFile.getOrInsertComputed(file, () => {
      const manifests = readManifests([file]).filter((result): result is Manifest => !(result instanceof InputError));
      return Map.groupBy(manifests, (manifest) => manifest.object.kind);
    });
    return manifestsByKind.get(object.kind)
      ?.filter((manifest) => getObjectName(object).includes(getObjectName(manifest.object)))
      .sort((a, b) => getObjectName(b.object).length - getObjectName(a.object).length)[0];
  }
}

/** A patch reorders lists, so their items are matched by key. */
function matchPath(object: JsonObject, manifest: Manifest, renderedPath: Path): PathMatch {
  const path: (string | number)[] = [];
  let [rendered, source] = [object, manifest.object];
  for (const key of renderedPath) {
    rendered = rendered?.[key];
    const itemKey = typeof key === 'number' ? getItemKey(rendered) : undefined;
    const sourceKey = itemKey !== undefined && Array.isArray(source) ? source.findIndex((item) => getItemKey(item) === itemKey) : key;
    if (source?.[sourceKey] === undefined) break;
    source = source[sourceKey];
    path.push(sourceKey);
  }
  return { manifest, path, hasSameValue: rendered === source };
}
