import { Composer } from './compose';
import { composeFragment, FragmentSpan, Manifest, splitFragments } from './documents';
import { ParsedSpan } from './events';
import { escapeCharacter, UNPRINTABLE } from './format';
import { getOutline } from './locate';
import { Mapping } from './mapping';
import { ObjectSummary, toObjectSummary } from './output-owner';
import { ManifestEdit, patchFragment } from './patch-fragment';
import { getSpanText, Source, Span } from './source';
import { applySplices, Splice } from './splice';
import { splitDocuments } from './split';
import { toYaml } from './write';

/** A manifest of a stream. */
export interface Entry extends Manifest {
  readonly part: Part;
}

const MARKER = '---\n';
const JSON_START = /^\s*\{/;
const JSON_ESCAPE = /\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|\\ud[89a-f][\da-f]{2}|\\./gi;

/** A document, or one item of a large List. It is copied to the output with the edits of its manifests spliced in. */
export class Part {
  /** Its objects, once it has been read. */
  public summaries: readonly ObjectSummary[] = [];

  private output?: Buffer;

  /** @param range the text that it writes: `span`, and for an item the text of the List up to the next item */
  constructor(
    private readonly span: FragmentSpan, private readonly document: Span, private readonly range: Span, private readonly composer: Composer,
  ) {}

  public get source(): Source {
    return this.span.source;
  }

  /** Whether its file has a `---` before it. */
  public get followsMarker(): boolean {
    return this.source.text.slice(0, this.document.start).includes('---');
  }

  /** Parses it. Throws an InputError. */
  public read(): Entry[] {
    const { manifests } = composeFragment(new ParsedSpan(this.span), this.composer);
    this.summaries = manifests.map(({ object }) => toObjectSummary(object));
    return manifests.map(({ object, file, locate, span, path, restoreParse }) => ({ object, file, locate, span, path, restoreParse, part: this }));
  }

  /** Patches the text of its manifests. It must be called at most once. Throws an InputError. */
  public applyEdits(edits: readonly ManifestEdit[]): void {
    this.output = this.render(patchFragment(getOutline(this.span, edits[0].manifest.restoreParse), edits));
  }

  public toBuffer(): Buffer {
    return this.output ?? this.render([]);
  }

  private render(splices: readonly Splice[]): Buffer {
    const { document, range, source } = this;
    let text = applySplices(source.text, splices, range.start, range.end).replaceAll('\r\n', '\n');
    if (range.start === document.start) text = text.replace(/^\uFEFF/, '');
    if (isJson(document)) text = toYamlEscapes(text);
    if (range.start === document.start && !/^---[\s#]/.test(text)) text = MARKER + text;
    return Buffer.from(range.end === document.end && !text.endsWith('\n') ? `${text}\n` : text);
  }
}

function isJson(document: Span): boolean {
  return /^\s*\{\s*"/.test(getSpanText(document));
}

/** JSON among other documents is read as YAML, where kubectl rejects `\/`, surrogate escapes and some literal characters. */
function toYamlEscapes(json: string): string {
  return json
    .replace(JSON_ESCAPE, (escape) => escape === '\\/' || escape.length > 2 ? (JSON.parse(`"${escape}"`) as string).toWellFormed() : escape)
    .replace(UNPRINTABLE, escapeCharacter);
}

/** Throws an InputError. */
export function splitIntoParts(source: Source): Part[] {
  const composer = new Composer(source, { keepsEvents: true });
  return Array.from(splitDocuments(source)).flatMap((document) => splitFragments(document, composer).map((span, index, spans) => {
    const range = { source, start: index === 0 ? document.start : span.start, end: spans[index + 1]?.start ?? document.end };
    return new Part(span, document, range, composer);
  }));
}

/** The documents of several files, and then new objects, as one stream of YAML. */
export class ManifestStream {
  public readonly parts: Part[] = [];
  private readonly appended: Buffer[] = [];

  public add(parts: readonly Part[]): void {
    for (const part of parts) this.parts.push(part);
  }

  public append(object: Mapping): void {
    this.appended.push(Buffer.from(MARKER + toYaml(object)));
  }

  /** The whole stream as UTF-8 with line feeds. */
  public toBuffer(): Buffer {
    const bytes = Buffer.concat([...this.parts.map((part) => part.toBuffer()), ...this.appended]);
    const opening = bytes.toString('utf8', 0, 4096);
    // kubectl reads a stream that starts with a brace as JSON to its end.
    const needsMarker = this.parts[0]?.followsMarker || !opening.startsWith(MARKER) || JSON_START.test(opening.slice(MARKER.length));
    return needsMarker ? bytes : bytes.subarray(MARKER.length);
  }
}
