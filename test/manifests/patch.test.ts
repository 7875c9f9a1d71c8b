import fc from 'fast-check';
import { parseValue, patchText, styledCase } from './yaml-styles';

const VOLUME = { name: 'v', projected: { sources: [{ path: 'token' }] } };

function expectPatch(text: string, edit: (value: any) => unknown, expected: string) {
  const intended = parseValue(text);
  edit(intended);
  expect(patchText(text, parseValue(text), intended)).toBe(expected);
  expect(parseValue(expected)).toEqual(intended);
}

test.each<[string, string, string]>([
  [
    'lists at the column of their key',
    'spec:\n  containers:\n  - name: a # x\n    # - name: b\n\n  # about z\nz: 1\n',
    'spec:\n  containers:\n  - name: a # x\n    # - name: b\n  volumes:\n  - name: v\n    projected:\n      sources:\n      - path: token\n\n  # about z\nz: 1\n',
  ],
  [
    'four columns, CRLF and no final line break',
    'spec:\r\n    containers:\r\n        -   name: a',
    'spec:\r\n    containers:\r\n        -   name: a\r\n    volumes:\r\n        -   name: v\r\n            projected:\r\n                sources:\r\n                    -   path: token',
  ],
  ['an empty value', 'spec:\n  volumes: ~ # none\n', 'spec:\n  volumes: # none\n  - name: v\n    projected:\n      sources:\n      - path: token\n'],
  ['a flow mapping', 'spec: { a: 0440 } # x\n', 'spec: { a: 0440, volumes: [{ name: v, projected: { sources: [{ path: token }] } }] } # x\n'],
  ['an empty flow list', 'spec:\n  volumes: []\n', 'spec:\n  volumes: [{name: v, projected: {sources: [{path: token}]}}]\n'],
  ['a flow mapping of several lines', 'spec: {\n  a: 1 # x\n}\n', 'spec: {\n  a: 1, # x\n  volumes: [{name: v, projected: {sources: [{path: token}]}}]\n}\n'],
  ...[0, 4, '\t'].flatMap((indent) => [{ a: 1 }, { volumes: [] }, { volumes: null }].map((spec): [string, string, string] => [
    `JSON indented by ${JSON.stringify(indent)}, with ${JSON.stringify(spec)}`,
    JSON.stringify({ spec }, null, indent),
    JSON.stringify({ spec: { ...spec, volumes: [VOLUME] } }, null, indent),
  ])),
])('inserted text follows %s', (_, text, expected) => expectPatch(text, ({ spec }) => spec.volumes = [VOLUME], expected));

test.each<[string, string, (value: any) => unknown, string]>([
  ['a scalar keeps its quotes and its comment', 'a: \'x\' # c\nb: "x"\n', (value) => Object.assign(value, { a: 'y', b: 'z' }), 'a: \'y\' # c\nb: "z"\n'],
  ['a string that looks like another type is quoted', 'a: true\n', (value) => value.a = 'true', 'a: "true"\n'],
  ['a mode is octal in YAML', 'mode: 440\n', (value) => value.mode = 0o440, 'mode: 0440\n'],
  ['a mode is decimal in JSON', '{"mode": 440}', (value) => value.mode = 0o440, '{"mode": 288}'],
  ['an item is inserted between others', 'a:\n- name: p # 1\n- name: q # 2\n', ({ a }) => a.splice(1, 0, 1), 'a:\n- name: p # 1\n- 1\n- name: q # 2\n'],
  ['a key is removed from the line of a dash', 'a:\n- b: 1\n  c: 2\n  d: 3\n', ({ a }) => a[0] = { c: 2 }, 'a:\n- c: 2\n'],
  ['an anchor and its alias get the same edit', 'a: &x\n  b: 1\nc: *x\n', ({ a, c }) => a.d = c.d = 2, 'a: &x\n  b: 1\n  d: 2\nc: *x\n'],
  ['an alias keeps its value when its anchor is edited', 'a: &x\n  b: 1\nc: *x\n', ({ a }) => a.d = 2, 'a: &x\n  b: 1\n  d: 2\nc:\n  b: 1\n'],
  ['an edited alias becomes a merge', 'a: &x\n  b: 1\nc: *x # c\n', ({ c }) => c.d = 2, 'a: &x\n  b: 1\nc: # c\n  <<: *x\n  d: 2\n'],
  ['a merged key is overridden', 'a: &x {b: 1}\nc:\n  <<: *x\n', ({ c }) => c.b = 2, 'a: &x {b: 1}\nc:\n  <<: *x\n  b: 2\n'],
  ['a merge does not inherit a new key', 'a: &x {b: 1}\nc:\n  <<: *x\n  e: 3\n', ({ a }) => a.d = 2, 'a: &x {b: 1, d: 2}\nc:\n  e: 3\n  b: 1\n'],
  ['the last duplicate key is edited', 'a: 1\na: 2\n', (value) => value.a = 3, 'a: 1\na: 3\n'],
  ['a pair in a flow list gains braces', 'a: [b: 1]\n', ({ a }) => a[0].c = 2, 'a: [{b: 1, c: 2}]\n'],
  ['text in kubectl\'s dialect stays', 'a: [-f, -]# c\nb: "x"# d\n', (value) => [value.a.push(1), value.b = 'z'], 'a: [-f, -, 1]# c\nb: "z"# d\n'],
])('%s', (_, text, edit, expected) => expectPatch(text, edit, expected));

function isSubsequence(part: string, whole: string) {
  let index = 0;
  for (const character of whole) if (part.startsWith(character, index)) index += character.length;
  return index === part.length;
}

test('in any style, the patched text has the intended value, and the text outside the edit is intact', async () => {
  await fc.assert(fc.property(styledCase, ({ text, original, intended, isJson, isAddition, uneditedFields }) => {
    const patched = patchText(text, original, intended);
    expect(parseValue(patched)).toEqual(intended);
    expect(patchText(patched, parseValue(patched), intended)).toBe(patched);
    if (isJson) expect(JSON.parse(patched)).toEqual(intended);
    if (text.includes('\r\n')) expect(patched).not.toMatch(/(?<!\r)\n/);
    // An addition deletes no character, except an alias whose value would otherwise change.
    if (isAddition) expect(isSubsequence(text.replace(/(?:<<: )?\*n\d+[^]*/, ''), patched)).toBe(true);
    for (const field of uneditedFields) expect(patched.replaceAll('\r\n', '\n')).toContain(field);
    // The fields before `spec` are never edited.
    expect(patched.slice(0, text.indexOf('spec'))).toBe(text.slice(0, text.indexOf('spec')));
  }), { seed: 1, numRuns: 1500 });
});
