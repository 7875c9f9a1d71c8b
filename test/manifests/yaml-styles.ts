// Generates YAML in many styles, with a comment or a blank line wherever one can stand, and edits to its value.
import * as fc from 'fast-check';
import { parseDocuments } from '../../src/manifests/documents';
import { ParsedSpan } from '../../src/manifests/events';
import { Outline } from '../../src/manifests/outline';
import { createPatch } from '../../src/manifests/patch';
import { Source } from '../../src/manifests/source';
import { applySplices } from '../../src/manifests/splice';

const KEYS = ['a', 'b', 'name', 'mode', 'env', '"k 1"', '\'8080\''];
const SCALARS = ['x', 'y z', '0440', '1.10', 'yes', '~', '""', '"a # b"', '\'it\'\'s\'', '!!str 1', '[]', '{}'];
const NEW_VALUES = [
  'new', 'true', '', 'a: b', 'two\nlines\n', '\u2028é😀', 7, null, false, [], {}, { p: 1 }, ['q', { r: [1, [2]] }], { s: { t: [{ name: 'u', v: 'no' }] } },
];

export const parseValue = (text: string): any => [...parseDocuments(new Source('in.yaml', text))][0].value;

export function patchText(text: string, original: unknown, intended: unknown) {
  const parsed = new ParsedSpan({ source: new Source('in.yaml', text), start: 0, end: text.length });
  return applySplices(text, createPatch(new Outline(parsed.pack()()), original, intended).splices);
}

export interface StyledCase {
  text: string;
  original: any;
  intended: any;
  isJson: boolean;
  /** Whether the edit only adds keys and items. */
  isAddition: boolean;
  /** The text, with LF, of each field of `spec` that the edit leaves alone and that has no alias. */
  uneditedFields: string[];
}

/** The choices are read from a list of numbers, so that fast-check can shrink a failure. */
export const styledCase = fc.array(fc.noBias(fc.nat()), { minLength: 400, maxLength: 400 }).map((numbers): StyledCase => {
  let position = 0;
  const nextInteger = (limit: number) => (numbers[position++] ?? 0) % 9973 % limit;
  const isOneIn = (count: number) => nextInteger(count) === count - 1;
  const pick = <T>(choices: readonly T[]) => choices[nextInteger(choices.length)];

  const [indent, listIndent, dash] = [pick([2, 4, 3]), pick([0, 2, 4]), pick(['- ', '-   '])];
  const hasAnchors = isOneIn(2);
  const anchors: { name: string; isMapping: boolean }[] = [];
  let nameCount = 0;
  const createComment = () => isOneIn(4) ? ` # comment ${nameCount++}` : '';
  const createFiller = (column: number) => isOneIn(5) ? pick(['\n', `\n${' '.repeat(column)}# comment ${nameCount++}`, `\n# comment ${nameCount++}`]) : '';
  const pickKeys = () => [...new Set(Array.from({ length: 1 + nextInteger(3) }, () => pick(KEYS)))];
  const pickMerge = () => anchors.some(({ isMapping }) => isMapping) && isOneIn(3) ? [`<<: *${pick(anchors.filter(({ isMapping }) => isMapping)).name}`] : [];
  const withAnchor = (isMapping: boolean, write: (anchor: string) => string) => {
    const name = hasAnchors && isOneIn(3) ? `n${nameCount++}` : '';
    const text = write(name && ` &${name}`);
    if (name) anchors.push({ name, isMapping });
    return text;
  };

  function writeFlow(depth: number, column: number): string {
    if (anchors.length > 0 && isOneIn(5)) return ` *${pick(anchors).name}`;
    const type = depth === 0 ? 0 : nextInteger(3);
    return withAnchor(type === 1, (anchor) => {
      if (type === 0) return `${anchor} ${pick(SCALARS)}`;
      const entries = type === 1
        ? [...pickMerge(), ...pickKeys().map((key) => `${key}:${writeFlow(depth - 1, column)}`)]
        : pickKeys().map(() => writeFlow(depth - 1, column).slice(1));
      const [open, close] = type === 1 ? '{}' : '[]';
      if (!isOneIn(3)) return `${anchor} ${open}${entries.join(pick([', ', ' , ']))}${close}`;
      const margin = `\n${' '.repeat(pick([column + 2, 0]))}`;
      return `${anchor} ${open}${entries.map((entry, i) => `${margin}${entry}${i < entries.length - 1 || isOneIn(2) ? ',' : ''}${createComment()}`).join('')}${margin}${close}`;
    });
  }

  function writeEntries(isMapping: boolean, depth: number, column: number): string {
    const lineStart = `\n${' '.repeat(column)}`;
    return (isMapping ? pickMerge().map((merge) => lineStart + merge).join('') : '') + pickKeys().map((key, i) => {
      return `${i > 0 ? createFiller(column) : ''}${lineStart}${isMapping ? `${key}:` : '-'}${writeBlock(depth - 1, column, !isMapping)}`;
    }).join('');
  }

  function writeBlock(depth: number, column: number, isItem: boolean): string {
    const type = nextInteger(depth === 0 ? 4 : 10);
    const margin = `\n${' '.repeat(column + 2)}`;
    if (type < 2) return writeFlow(Math.min(depth, 2), column) + createComment();
    if (type === 2) return createComment();
    if (type === 3) return pick([` |${margin}text${margin}# no comment`, ` >-${margin}a${margin}b`, ` |+${margin}kept\n`, ` plain${margin}folded`, ' "quoted\nfolded"']);
    const isMapping = type < 8;
    return withAnchor(isMapping, (anchor) => {
      if (!isItem || anchor) return anchor + createComment() + writeEntries(isMapping, depth, column + (isMapping || isItem ? indent : listIndent));
      return dash.slice(1) + writeEntries(isMapping, depth, column + dash.length).trimStart();
    });
  }

  const fields = ['a', 'b', 'name'].map((key) => ({ key, field: `${key}:${writeBlock(3, indent, false)}` }));
  let text = `apiVersion: v1\nkind: Sample\nmetadata: {name: a}\nspec:${fields.map(({ field }) => `\n${' '.repeat(indent)}${field}${createFiller(0)}`).join('')}\n`;
  const isJson = isOneIn(6);
  if (isJson) text = `${JSON.stringify(parseValue(text), null, pick([0, 2, '\t']))}\n`;
  if (isOneIn(4) && !text.endsWith('\n\n') && !text.includes('|')) text = text.trimEnd();
  if (isOneIn(4)) text = text.replaceAll('\n', '\r\n');

  const isAddition = isOneIn(2);
  function editValue(value: any): any {
    if (!isAddition && isOneIn(6)) return pick(NEW_VALUES);
    if (typeof value !== 'object' || value === null) return value;
    const entries = Object.entries(value).filter(() => isAddition || !isOneIn(6)).map(([key, item]) => [key, isOneIn(3) ? item : editValue(item)]);
    // A list that grows while its items change has no single alignment with the original.
    const mayGrow = !isAddition || !Array.isArray(value) || entries.every(([key, item]) => item === value[key as number]);
    if (mayGrow && isOneIn(2)) entries.splice(isAddition ? entries.length : nextInteger(entries.length + 1), 0, [pick(['added', 'on', 'x/y z']), pick(NEW_VALUES)]);
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }
  const original = parseValue(text);
  const intended = { ...original, spec: editValue(original.spec) };
  const uneditedFields = fields
    .filter(({ key, field }) => !isJson && !field.includes('*') && intended.spec?.[key] === original.spec[key])
    .map(({ field }) => field.trimEnd());
  return { text, original, intended, isJson, isAddition, uneditedFields };
});
