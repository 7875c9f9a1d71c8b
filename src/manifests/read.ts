import { DiscoveredFile } from './discovery';
import { createDocumentParser, Manifest } from './documents';
import { findFiles, readSource } from './files';
import { catchInputError, InputError } from './input-error';
import { createLocator } from './locate';
import { findMalformedObjects, SkippedInput, skipUnparsableFile } from './skipped';
import { Source } from './source';
import { splitDocuments } from './split';

export type ReadResult = Manifest | SkippedInput | InputError;

export function isSkipped(result: ReadResult): result is SkippedInput {
  return 'reason' in result;
}

/**
 * The Kubernetes objects in files, directories and standard input (`-`), parsed as kubectl parses them, one at a time.
 *
 * Lists are flattened and other YAML is ignored. A file ends at its first error, and the next file is read.
 */
export function* readManifests(paths: readonly string[]): Generator<Manifest | InputError> {
  for (const path of findFiles(paths)) {
    for (const result of path instanceof InputError ? [path] : readManifestFile({ path, isExplicit: true })) {
      if (!isSkipped(result)) yield result;
    }
  }
}

/** The objects of one file. Unless `isExplicit` is set, a template or a file that is not a manifest is skipped instead of being an error. */
export function* readManifestFile({ path, isExplicit }: Pick<DiscoveredFile, 'path' | 'isExplicit'>): Generator<ReadResult> {
  const source = catchInputError(() => readSource(path));
  if (source instanceof InputError) yield (isExplicit ? undefined : skipUnparsableFile(source, undefined)) ?? source;
  else yield* parseManifests(source, isExplicit);
}

/** The objects of `source`. It stops at an error, and continues after a skipped document. */
export function* parseManifests(source: Source, isExplicit: boolean = true): Generator<ReadResult> {
  const parseDocument = createDocumentParser(source, {});
  let skipped: SkippedInput | undefined;
  for (const span of splitDocuments(source)) {
    try {
      const { manifests, value } = parseDocument(span);
      yield* manifests;
      for (const { reason, fieldPath } of findMalformedObjects(value)) {
        yield { file: source.file, line: createLocator(span, [])(fieldPath).line, reason };
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // One entry covers all unparsable documents of a file.
      if (skipped) continue;
      skipped = isExplicit ? undefined : skipUnparsableFile(error, source.text);
      yield skipped ?? error;
      if (!skipped) return;
    }
  }
}
