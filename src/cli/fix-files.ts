// Which files `fix` may edit, and the edits to their text.
import { realpathSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { assertNoInputErrors } from '../blueprint/origin';
import { isSynthOutput } from '../blueprint/output-directory';
import { listParentPaths } from '../common/paths';
import { JsonObject } from '../common/values';
import { isChartSubdirectory } from '../manifests/discovery';
import { Manifest } from '../manifests/documents';
import { FileEdit } from '../manifests/file-edit';
import { IndexedInput } from '../manifests/index-reader';
import { catchInputError, InputError } from '../manifests/input-error';
import { getOutline } from '../manifests/locate';
import { patchFragment } from '../manifests/patch-fragment';
import { isSkipped, ReadResult } from '../manifests/read';
import { UNRENDERED_REASON } from '../manifests/skipped';

const CONTEXT_LINE_COUNT = 3;

/** Keeps the manifests as they were read, instead of indexing them. */
export class ManifestCollector extends IndexedInput {
  public readonly manifests: Manifest[] = [];

  public override addResult(result: ReadResult): void {
    if (result instanceof InputError || isSkipped(result)) return super.addResult(result);
    this.objectCount++;
    this.manifests.push(result);
  }
}

/** Decides whether the file of a manifest may be edited, and records why not. */
export class FileGuard {
  /** For each file that needed an edit. */
  private readonly reasons = new Map<string, string | undefined>();
  private readonly brokenFiles: Set<string>;
  private readonly templateFiles: Set<string>;
  private readonly encryptedFiles: Set<string>;

  constructor({ errors, skipped, manifests }: ManifestCollector) {
    this.brokenFiles = new Set(errors.map(({ file }) => file));
    this.templateFiles = new Set(skipped.filter(({ reason }) => reason === UNRENDERED_REASON).map(({ file }) => file));
    this.encryptedFiles = new Set(manifests.filter(({ object }) => object.sops?.mac).map(({ file }) => file));
  }

  public isEditable(manifest: Manifest): boolean {
    return this.reasons.getOrInsertComputed(manifest.file, () => this.findReason(manifest)) === undefined;
  }

  public listUneditedFiles(): InputError[] {
    return [...this.reasons].flatMap(([file, reason]) => reason ? new InputError(`was not edited, as ${reason}`, file) : []);
  }

  private findReason({ file, span }: Manifest): string | undefined {
    if (this.brokenFiles.has(file)) return 'it has an error';
    const isInChart = listParentPaths(realpathSync.native(file).replaceAll(sep, '/')).some((directory) => isChartSubdirectory(directory, 'templates'));
    if (isInChart || this.templateFiles.has(file)) return 'it is a template; edit it manually, or apply a blueprint to the rendered output';
    if (this.encryptedFiles.has(file)) return 'SOPS would reject it afterwards; edit it with sops';
    return isSynthOutput(span.source.text) ? 'synth would overwrite the change; edit its source' : undefined;
  }
}

/** Patches and verifies every file, and writes none. Throws InputErrors. */
export function createFileEdits(intendedObjects: ReadonlyMap<Manifest, JsonObject>): FileEdit[] {
  const edits = Array.from(intendedObjects, ([manifest, intended]) => ({ manifest, intended }));
  const results = Array.from(Map.groupBy(edits, ({ manifest }) => manifest.span.source), ([source, fileEdits]) => catchInputError(() => {
    const fragments = [...Map.groupBy(fileEdits, ({ manifest }) => manifest.span)].sort(([a], [b]) => a.start - b.start);
    return new FileEdit(source, fragments.flatMap(([span, fragmentEdits]) => {
      return patchFragment(getOutline(span), fragmentEdits, { alwaysVerify: true });
    }));
  }));
  assertNoInputErrors(results.filter((result) => result instanceof InputError));
  return results as FileEdit[];
}

/** One diff for all files, with paths relative to the working directory. `git apply` does not follow a symbolic link. */
export function formatDiff(fileEdits: readonly FileEdit[], manifests: readonly Manifest[]): Buffer {
  const secretFiles = new Set(manifests.filter(({ object }) => object.kind === 'Secret').map(({ file }) => file));
  return Buffer.concat(fileEdits.map((edit) => {
    const path = relative('.', realpathSync.native(edit.source.file)).replaceAll(sep, '/');
    // More context could reach the values of an adjacent Secret, and `git apply` needs one line.
    return edit.toDiff(path, secretFiles.has(edit.source.file) ? 1 : CONTEXT_LINE_COUNT);
  }));
}
