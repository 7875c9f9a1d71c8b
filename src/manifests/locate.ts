// Finds where a value was written. Values carry no positions, as few are ever needed.
import { EntryOffsets } from './entry-offsets';
import { ParsedSpan, getEventOffset } from './events';
import { Position } from './input-error';
import { Outline, OutlineEntry, ROOT } from './outline';
import { getSpanText, Span } from './source';

export type Path = readonly (string | number)[];

/** The position of the deepest part of the path that exists: of its key in a mapping, or of its start in a list. */
export type Locate = (path: Path) => Position;

/** The findings of one object, or of one List, share a parse. */
let recentOutlines: Outline[] = [];
const MAX_RECENT_OUTLINES = 3;

/**
 * Locates paths below `prefix` in a span. It holds the text of the file, and no parsed value.
 *
 * @param offsets those of the span. Without them, it is parsed again.
 */
export function createLocator(span: Span, prefix: Path, offsets?: EntryOffsets): Locate {
  return (path) => {
    const fullPath = [...prefix, ...path];
    return span.source.position(offsets ? span.start + offsets.findOffset(getSpanText(span), fullPath) : findOffset(getOutline(span), fullPath));
  };
}

/** @param restoreParse from `ParsedSpan.pack`. Without it, the span is parsed again. */
export function getOutline(span: Span, restoreParse?: () => ParsedSpan): Outline {
  let outline = recentOutlines.find(({ parsed }) => parsed.span === span);
  if (!outline) {
    outline = new Outline(restoreParse?.() ?? new ParsedSpan(span));
    recentOutlines = [outline, ...recentOutlines.slice(0, MAX_RECENT_OUTLINES - 1)];
  }
  return outline;
}

/** The offset in the file of the deepest part of the path that exists and is not empty. */
function findOffset(outline: Outline, path: Path): number {
  const { events } = outline.parsed;
  let offset = 0;
  let entry: OutlineEntry | undefined = events.length > ROOT ? { label: ROOT, value: ROOT } : undefined;
  for (let depth = 0; entry; depth++) {
    if (getEventOffset(events[entry.label]) >= 0) offset = getEventOffset(events[entry.label]);
    entry = depth < path.length ? outline.getEntries(entry.value).get(String(path[depth])) : undefined;
  }
  return outline.parsed.toFileOffset(offset);
}

/** The source text of the scalar at `path`, without quotes. */
export function getScalarText(span: Span, path: Path): string | undefined {
  const outline = getOutline(span);
  const node = path.reduce<number | undefined>((parent, key) => parent && outline.getEntries(parent).get(String(key))?.value, ROOT);
  return node === undefined ? undefined : outline.getScalarText(node);
}
