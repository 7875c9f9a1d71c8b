import { execFileSync, spawn } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { dump } from 'js-yaml';
import { formatManifest, READINGS } from './kubectl-readings';
import { Manifest } from '../../src/manifests/documents';
import { InputError } from '../../src/manifests/input-error';
import { LIMITS } from '../../src/manifests/limits';
import { readManifests } from '../../src/manifests/read';
import { createTempDirectory } from '../temp-directory';

const formatPod = (name: string) => `apiVersion: v1\nkind: Pod\nmetadata:\n  name: ${name}\n`;
const createPodObject = (name: string) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name } });
const readContent = (content: string | Buffer) => [...readManifests([join(createTempDirectory({ 'a.yaml': content }), 'a.yaml')])];
const readObjects = (content: string | Buffer) => readContent(content).map((result) => result instanceof InputError ? result : result.object);
const readNames = (paths: string[]) => [...readManifests(paths)]
  .map((result) => result instanceof InputError ? result.message : result.object.metadata.name);

function readError(content: string | Buffer): InputError {
  const errors = readContent(content).filter((result) => result instanceof InputError);
  expect(errors).toHaveLength(1);
  return errors[0];
}

describe('values', () => {
  test.each(READINGS)('reads %s as kubectl does', (_, yaml, value) => {
    expect(readObjects(formatManifest(yaml))).toEqual([expect.objectContaining({ v: value })]);
  });

  test('reads 100,000 lines that are not indented below their key, and locates what follows', () => {
    const lines = 'a,\n'.repeat(50_000);
    const [{ object, locate }] = readContent(formatManifest(`v:\n  list: [\n${lines}]\n  text: "\n${lines}"\n  last: 1`)) as Manifest[];
    expect(object.v).toEqual({ list: Array(50_000).fill('a'), text: ` ${'a, '.repeat(50_000)}`, last: 1 });
    expect([locate(['v', 'list', 49_999]), locate(['v', 'last'])]).toEqual([{ line: 50_005, column: 1 }, { line: 100_009, column: 3 }]);
  });

  test('keeps every digit of a long integer', () => {
    expect(readObjects(formatManifest('v: [9007199254740993, -9223372036854775808]'))).toMatchObject([{ v: [9007199254740993n, -9223372036854775808n] }]);
  });

  test('an alias is a copy', () => {
    const [{ object }] = readContent(formatManifest('a: &a {b: [1]}\nv: *a')) as Manifest[];
    object.a.b.push(2);
    expect(object.v).toEqual({ b: [1] });
  });

  test('__proto__ is an ordinary key', () => {
    const [{ object }] = readContent(formatManifest('v: {__proto__: {a: 1}}')) as Manifest[];
    expect(JSON.stringify(object.v)).toBe('{"__proto__":{"a":1}}');
  });
});

describe('documents', () => {
  const both = [createPodObject('a'), createPodObject('b')];
  const clean = `${formatPod('a')}---\n${formatPod('b')}`;

  test.each<[string, string | Buffer]>([
    ['plain', clean],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a byte-order mark', `\uFEFF${clean}`],
    ['files with marks, joined', `\uFEFF${formatPod('a')}\uFEFF---\n\uFEFF${formatPod('b')}`],
    ['UTF-16LE', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\uFEFF${clean}`, 'utf16le').swap16()],
    ['empty documents', `---\n---\n# none\n---\n${formatPod('a')}--- # next\n\n---\n${formatPod('b')}---`],
    ['a comment that touches the separator', `${formatPod('a')}---# next\n${formatPod('b')}`],
    ['a directive', `# about\n%YAML 1.1\n---\n${clean}`],
    ['other YAML', `a: 1\n---\n- 1\n---\ntext\n---\nkind: 3\n---\n${clean}`],
    ['concatenated JSON', both.map((object) => JSON.stringify(object, null, '\t')).join('')],
    ['JSON lines', both.map((object) => `${JSON.stringify(object)}\n`).join('')],
    ['JSON between separators', both.map((object) => JSON.stringify(object)).join('\n---\n')],
    ['flow YAML', '{apiVersion: v1, kind: Pod, # }\n metadata: {name: \'a\'}}\n--- {apiVersion: v1, kind: Pod, metadata: {name: b}}'],
    ['a List', dump({ apiVersion: 'v1', kind: 'List', items: both })],
    ['a List in a List', dump({ kind: 'List', items: [{ kind: 'List', items: both }, null, { kind: 'List', items: null }] })],
    ['a PodList', dump({ apiVersion: 'v1', kind: 'PodList', items: both.map(({ metadata }) => ({ metadata })) })],
  ])('%s', (_, content) => {
    expect(readObjects(content)).toEqual(both);
  });

  test('a kind that only ends in List is an object', () => {
    expect(readObjects('apiVersion: a/v1\nkind: AllowList\nspec: {}')).toMatchObject([{ kind: 'AllowList' }]);
  });
});

describe('a large List', () => {
  const items = Array.from({ length: 600 }, (_, i) => ({ ...createPodObject(`p${i}`), note: `- "}]\\\n${'x'.repeat(500)}\nitems:\n`, items: [{}] }));
  const list = { apiVersion: 'v1', items, kind: 'List', metadata: {} };

  test.each([
    ['as kubectl prints it', dump(list, { seqNoIndent: true, noRefs: true })],
    ['indented, with CRLF', dump(list, { noRefs: true }).replaceAll('\n', '\r\n')],
    ['as JSON', JSON.stringify(list, null, 4)],
    ['on one line', JSON.stringify(list)],
  ])('%s gives its items and their positions', (_, text) => {
    const manifests = readContent(text) as Manifest[];
    expect(manifests.map(({ object }) => object)).toEqual(items);
    const { line, column } = manifests[599].locate(['metadata', 'name']);
    expect(text.split('\n')[line - 1].slice(column - 1)).toMatch(/^"?name"?: ?"?p599/);
  });

  test('has quoted text at the margin that looks like an item or a key', () => {
    const item = `- metadata: {name: a}\n  note: "${'x'.repeat(2 ** 18)}\n- y\nz: 1"\n`;
    expect(readObjects(`apiVersion: v1\nitems:\n${item}${item}kind: PodList\n`).map((object: any) => object.note.slice(-10))).toEqual(Array(2).fill('x - y z: 1'));
  });

  test('may be larger than one object may', () => {
    const item = `- {metadata: {name: a}, note: ${'x'.repeat(2 ** 20)}}\n`;
    expect(readObjects(`apiVersion: v1\nitems:\n${item.repeat(17)}kind: PodList\n`).map((object: any) => object.kind)).toEqual(Array(17).fill('Pod'));
  });

  test('shares anchors between items, untouched by edits', () => {
    const file = join(createTempDirectory({ a: `kind: List\nitems:\n- &p {apiVersion: v1, kind: Pod, note: ${'x'.repeat(2 ** 19)}}\n- *p\n` }), 'a');
    const kinds = [];
    for (const { object } of readManifests([file]) as Iterable<Manifest>) {
      kinds.push(object.kind);
      object.kind = 'Edited';
    }
    expect(kinds).toEqual(['Pod', 'Pod']);
  });

  test('gives the line of an error after its items', () => {
    const text = `${dump(list, { noRefs: true })}a: b: c\n`;
    expect(readError(text).line).toBe(text.split('\n').length - 1);
  });
});

describe('locate', () => {
  const [, { locate }] = readContent(`${formatPod('a')}---\n${formatPod('b')}base: &base\n  mode: 1\nspec:\n  args: [\n  "x", z\n  ]\n  list:\n  - one: 1\n    <<: *base\n  - *base\n`) as Manifest[];

  test.each([
    [[], 6, 1],
    [['metadata', 'name'], 9, 3],
    [['metadata', 'labels', 'app'], 8, 1],
    [['spec', 'args', 0], 14, 3],
    [['spec', 'args', 1], 14, 8],
    [['spec', 'list', 0], 17, 5],
    [['spec', 'list', 0, 'mode'], 11, 3],
    [['spec', 'list', 1], 19, 5],
    [['spec', 'list', 1, 'mode'], 11, 3],
  ])('%j is at %i:%i', (path, line, column) => {
    expect(locate(path)).toEqual({ line, column });
  });

  test('follows a long chain of merges', () => {
    const chain = Array.from({ length: 20_000 }, (_, i) => `- &m${i + 1} {<<: *m${i}}\n`).join('');
    const [manifest] = readContent(`${formatPod('a')}chain:\n- &m0 {mode: 1}\n${chain}`) as Manifest[];
    expect(manifest.locate(['chain', 20_000, 'mode'])).toEqual({ line: 6, column: 8 });
  });
});

describe('paths', () => {
  test('walks directories in order, and reads each file once', () => {
    const directory = createTempDirectory({
      'b.yml': formatPod('b'),
      'a/z.YAML': formatPod('a'),
      'c.json': JSON.stringify(createPodObject('c')),
      'notes.txt': formatPod('named'),
      'node_modules/x.yaml': formatPod('x'),
      '.git/x.yaml': formatPod('x'),
    });
    symlinkSync(directory, join(directory, 'a/loop'));
    symlinkSync('b.yml', join(directory, 'link.yaml'));
    symlinkSync('nowhere', join(directory, 'dead'));
    expect(readNames([directory, relative('.', join(directory, 'b.yml')), join(directory, 'notes.txt')])).toEqual(['a', 'b', 'c', 'named']);
  });

  test('continues after a missing, a broken and a binary file', () => {
    const directory = createTempDirectory({ 'a.yaml': 'a: b: c', 'b.yaml': Buffer.from([0x1f, 0x8b, 0, 1]), 'c.yaml': formatPod('c') });
    expect(readNames([join(directory, 'gone'), directory])).toEqual([expect.stringContaining('no such file'), expect.stringContaining('not valid YAML'), expect.stringContaining('binary'), 'c']);
  });

  test('reads a named pipe', () => {
    const directory = createTempDirectory({ 'a.txt': formatPod('a') });
    execFileSync('mkfifo', [join(directory, 'pipe')]);
    spawn('cp', ['a.txt', 'pipe'], { cwd: directory });
    expect(readNames([join(directory, 'pipe')])).toEqual(['a']);
  });
});

describe('bad input', () => {
  test.each([
    ['a control line', `{{- if .Values.on }}\n${formatPod('a')}{{- end }}\n`, 1],
    ['a value', formatPod('{{ .Values.name }}'), 4],
    ['a value with a suffix', formatPod('{{ include "name" . }}-x'), 4],
    ['a quoted name', formatPod('"{{ .Release.Name }}-x"'), 4],
    ['a block', `${formatPod('a')}  labels:\n    {{- include "labels" . | nindent 4 }}\n`, 6],
    ['a condition among keys', `${formatPod('a')}  {{- with .x }}\n  labels: {}\n  {{- end }}\n`, 5],
    ['quotes within quotes', `${formatPod('a')}image: "{{ .Values.tag | default "1" }}"\n`, 5],
  ])('recognizes a template by %s', (_, text, line) => {
    expect(readError(text)).toMatchObject({ line, message: expect.stringContaining('helm template') });
  });

  test('braces in strings are text', () => {
    const text = `${formatPod('a')}data:\n  a: "{{ .Values.x }}"\n  b: |\n    {{ range . }}\n  c: x {{ y }}\n`;
    expect(readObjects(text)).toMatchObject([{ data: { a: '{{ .Values.x }}', b: '{{ range . }}\n', c: 'x {{ y }}' } }]);
    expect(readError(`${text}d: 1\ne: f: g\n`)).toMatchObject({ line: 11, message: expect.stringContaining('not valid YAML') });
  });

  test.each(['*hunter2', '!hunter2!x y', '!hunter2^ y', '"hunter2', '[hunter2', 'hunter2: x', '"\\hunter2"', '{[hunter2]: 1}', '{<<: hunter2}'])('does not repeat the value %s', (value) => {
    const error = readError(`${formatPod('a')}---\npassword: ${value}\n`);
    expect(error.line).toBe(6);
    expect(`${error.stack}${JSON.stringify(error)}`).not.toContain('hunter2');
  });

  test('names a Markdown code fence', () => {
    expect(readError('```yaml\na: 1\n```\n')).toMatchObject({ line: 1, column: 1, message: expect.stringContaining('Markdown code fence') });
  });

  test('names a no-break space', () => {
    expect(readError('a: 1\nb:\u00a02\nc: 3\n')).toMatchObject({ line: 2, column: 3, message: expect.stringContaining('no-break space') });
  });

  test('points to where a quote was left open', () => {
    expect(readError('a: "x\nb: 1\nc: 2\nd: 3\n')).toMatchObject({ line: 2, message: expect.stringContaining('still open') });
  });

  const formatAnchorChain = (count: number, line: (i: number) => string) => `a0: &a0 [x]\n${Array.from({ length: count }, (_, i) => `a${i + 1}: &a${i + 1} ${line(i)}\n`).join('')}`;

  test.each([
    ['nesting', '['.repeat(100_000), 'nested deeper'],
    ['nesting through aliases', formatAnchorChain(300, (i) => `[*a${i}]`), 'nested deeper'],
    ['aliases', formatAnchorChain(30, (i) => `[${`*a${i},`.repeat(9)}]`), 'aliases that expand'],
    ['an alias within its anchor', 'a: &a [*a]', 'no finished anchor'],
    ['a document', `a: ${'x'.repeat(LIMITS.objectCharacters)}`, 'larger than the limit of 16 MiB'],
  ])('limits %s', (_, text, message) => {
    expect(readError(text).message).toContain(message);
  });

  test('rejects a file past the limit', () => {
    const file = join(createTempDirectory({ a: '' }), 'a');
    truncateSync(file, LIMITS.fileBytes + 1);
    expect(readNames([file])).toEqual([expect.stringContaining('larger than the limit of 500 MiB')]);
  });

  test('any corruption gives manifests that can be located, or one error with a line', async () => {
    const samples = [...READINGS.map(([, yaml]) => formatManifest(yaml)), JSON.stringify({ kind: 'List', items: [createPodObject('a')] }, null, 1)];
    const edit = fc.tuple(fc.nat(), fc.nat(4), fc.constantFrom(...'{}[]"\'#&*!|>%-:?,\\\t\r\n '.split(''), '', '{{', '\n---\n', '\n...\n', '<<: ', '\uFEFF'));
    await fc.assert(fc.property(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 }), (sample, edits) => {
      const text = edits.reduce((t, [offset, length, inserted]) => {
        return t.slice(0, offset % t.length) + inserted + t.slice(offset % t.length + length);
      }, sample);
      for (const result of readContent(text)) expect((result instanceof InputError ? result : result.locate(['v', 0])).line).toBeGreaterThan(0);
    }), { seed: 1, numRuns: 1000 });
  });
});
