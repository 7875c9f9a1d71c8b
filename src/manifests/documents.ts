import { ComposeOptions, Composer } from './compose';
import { ParsedSpan } from './events';
import { InputError } from './input-error';
import { Locate, createLocator, Path } from './locate';
import { isMapping, Mapping } from './mapping';
import { Source, Span } from './source';
import { DocumentSpan, ListItems, splitDocuments } from './split';
import { containsHelmAction, UNRENDERED } from './template';
import { isList } from '../kubernetes/list';
import { isWorkloadKind } from '../kubernetes/workload';

/** For a workload or Secret without an `apiVersion`, which only a Kustomize patch may omit. */
export class MissingApiVersionError extends InputError {}

/** One Kubernetes object, and where it was written. */
export interface Manifest {
  /** A tree with no shared parts. An integer too long for a number is a bigint. */
  readonly object: Record<string, any>;
  readonly file: string;
  /** Safe to keep after `object` is dropped, as it does not hold it. */
  readonly locate: Locate;
  readonly span: FragmentSpan;
  /** From the value of `span` to the object. */
  readonly path: Path;
  /** Present if `span` is likely to be patched, which then needs no second parse. */
  readonly restoreParse?: () => ParsedSpan;
}

/** One document of a file. */
export interface Document {
  readonly span: Span;
  /** Its value, of which the objects of its manifests are part. A large List has no items here. */
  readonly value: unknown;
  /** None if it is not a manifest. Read these before the next document. Throws an InputError. */
  readonly manifests: Iterable<Manifest>;
}

/** The text that is parsed at once: a document, or one item of a large List. */
export interface FragmentSpan extends Span {
  readonly parentList?: ListItems & { readonly header: Mapping };
}

export interface Fragment extends Document {
  readonly span: FragmentSpan;
  readonly manifests: readonly Manifest[];
}

/** The documents of a file, parsed one at a time. Throws an InputError at the first that is broken. */
export function* parseDocuments(source: Source, options: ComposeOptions = {}): Generator<Document> {
  const parse = createDocumentParser(source, options);
  for (const span of splitDocuments(source)) yield parse(span);
}

/** Parses the documents of a file in any order. */
export function createDocumentParser(source: Source, options: ComposeOptions): (span: DocumentSpan) => Document {
  const composer = new Composer(source, options);
  return (span) => {
    const fragmentSpans = splitFragments(span, composer);
    const { parentList } = fragmentSpans[0];
    if (!parentList) return composeFragment(new ParsedSpan(span), composer);
    const manifests = fragmentSpans.values().flatMap((itemSpan) => composeFragment(new ParsedSpan(itemSpan), composer).manifests);
    return { span, value: parentList.header, manifests };
  };
}

/** The items of a large List, or else the whole document. Throws an InputError. */
export function splitFragments(span: DocumentSpan, composer: Composer): FragmentSpan[] {
  if (!span.list) return [span];
  composer.startDocument();
  const header = composer.compose(new ParsedSpan(span, span.list.all));
  if (!isMapping(header) || !isList(header)) return [span];
  const parentList = { ...span.list, header: { ...header, items: [] } };
  return span.list.items.map((itemSpan) => ({ ...itemSpan, parentList }));
}

/** The items of a List that has anchors must be composed in order. Throws an InputError. */
export function composeFragment(parsed: ParsedSpan, composer: Composer): Fragment {
  const span: FragmentSpan = parsed.span;
  const { parentList } = span;
  if (!parentList) composer.startDocument();
  const value = composer.compose(parsed);
  if (!parentList) return { span, value, manifests: findManifests(value, parsed, composer, []) };
  const item = completeItem(parentList.header, parentList.dashed ? (value as unknown[])[0] : value);
  return { span, value: parentList.dashed ? [item] : item, manifests: findManifests(item, parsed, composer, parentList.dashed ? [0] : []) };
}

/** The API server leaves `kind` and `apiVersion` out of the items of a typed list, such as a PodList. */
function completeItem(list: Mapping, item: unknown): unknown {
  if (!isMapping(item) || item.kind !== undefined || list.kind === 'List') return item;
  return { apiVersion: list.apiVersion, kind: list.kind.slice(0, -'List'.length), ...item };
}

function findManifests(value: unknown, parsed: ParsedSpan, composer: Composer, path: Path): Manifest[] {
  if (!isMapping(value)) return [];
  if (isList(value)) {
    const items: unknown[] = value.items ?? [];
    return items.flatMap((item, i) => findManifests(items[i] = completeItem(value, item), parsed, composer, [...path, 'items', i]));
  }
  const { apiVersion, kind, metadata } = value as Mapping;
  if (typeof kind !== 'string') return [];

  const { span } = parsed;
  const { file } = span.source;
  // The objects in a cluster's dump are many and large, and few of them are reported.
  const isDeclaredWorkload = isWorkloadKind(kind) && !metadata?.uid;
  const restoreParse = isDeclaredWorkload && composer.options.keepsEvents ? parsed.pack() : undefined;
  const locate = createLocator(span, path, isDeclaredWorkload ? composer.offsets.retain() : undefined);
  if (typeof apiVersion !== 'string') {
    // Skipping it would report a workload or a Secret as clean.
    if (!isMapping(metadata) || !(isWorkloadKind(kind) || kind === 'Secret')) return [];
    throw new MissingApiVersionError(`has a ${kind} with no apiVersion, which kubectl rejects; add one, spelled "apiVersion"`, file, locate(['kind']));
  }
  for (const field of ['name', 'namespace']) {
    if (containsHelmAction(metadata?.[field])) throw new InputError(UNRENDERED, file, locate(['metadata', field]));
  }
  return [{ object: value, file, locate, span, path, restoreParse }];
}
