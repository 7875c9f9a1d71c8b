import { Composer } from './compose';
import { composeFragment, FragmentSpan, Manifest } from './documents';
import { ParsedSpan } from './events';
import { catchInputError, InputError } from './input-error';
import { formatMebibytes, LIMITS } from './limits';
import { isEqualValue, Mapping } from './mapping';
import { Outline } from './outline';
import { createPatch } from './patch';
import { Source } from './source';
import { applySplices, Splice } from './splice';

export interface ManifestEdit<M extends Manifest = Manifest> {
  /** With its `object` as it was read. */
  readonly manifest: M;
  readonly intended: Mapping;
}

export interface PatchOptions {
  /** Parse the result even if the patch only adds lines. */
  readonly alwaysVerify?: boolean;
}

/**
 * The splices of the file that give the manifests of one fragment their intended values. Throws an InputError if none can.
 *
 * @param edits at least one
 */
export function patchFragment(outline: Outline, edits: readonly ManifestEdit[], options: PatchOptions = {}): readonly Splice[] {
  const { file, locate, span } = edits[0].manifest;
  const createError = (cause: string): InputError => new InputError(`cannot be edited in place, as ${cause}`, file, locate([]));
  if (span.parentList?.hasAnchors) {
    throw createError(`its List has anchors and is larger than the limit of ${formatMebibytes(LIMITS.objectCharacters)}; split the List, or write the aliases out`);
  }
  const original = createFragmentValue(outline.parsed, edits, ({ manifest }) => manifest.object);
  const intended = createFragmentValue(outline.parsed, edits, (edit) => edit.intended);
  const { splices, onlyAddsLines } = createPatch(outline, original, intended);
  if (splices.length > 0 && (options.alwaysVerify || !onlyAddsLines) && !hasValue(span, splices, intended)) {
    throw createError('the edited text would not have the intended value; write this object without merge keys, explicit keys and tags, or edit it manually');
  }
  return splices;
}

/** The value of the fragment, with `getObject` of each edit at the path of its manifest. */
function createFragmentValue(parsed: ParsedSpan, edits: readonly ManifestEdit[], getObject: (edit: ManifestEdit) => Mapping): unknown {
  const { path: firstPath, span } = edits[0].manifest;
  if (firstPath.length === 0) return getObject(edits[0]);
  if (firstPath.length === 1) return [getObject(edits[0])];
  const { value } = composeFragment(parsed, new Composer(span.source));
  for (const edit of edits) {
    const { path } = edit.manifest;
    path.slice(0, -1).reduce((parent, key) => parent[key], value as Mapping)[path.at(-1)!] = getObject(edit);
  }
  return value;
}

function hasValue({ source, start, end, parentList }: FragmentSpan, splices: readonly Splice[], expected: unknown): boolean {
  const patched = new Source(source.file, applySplices(source.text, splices, start, end));
  const span: FragmentSpan = { source: patched, start: 0, end: patched.text.length, parentList };
  const fragment = catchInputError(() => composeFragment(new ParsedSpan(span), new Composer(patched)));
  return !(fragment instanceof InputError) && isEqualValue(fragment.value, expected);
}
