/** YAML for the field `v`, and what kubectl makes of it. test/cluster/yaml.test.ts puts the same table to kubectl. */
export const READINGS: [name: string, yaml: string, value: unknown][] = [
  ['integers', 'v: [0440, 0o17, 0X1f, -0b11, 0b-1, 1_000, +1, -_1, -0, 0_]', [288, 15, 31, -3, -1, 1000, 1, -1, 0, 0]],
  ['floats', 'v: [089, 1e3, 1., .5, +.5, 1_0.5, .5_5, 99999999999999999999]', [89, 1000, 1, 0.5, 0.5, 10.5, 0.55, 1e20]],
  ['words', 'v: [y, N, yes, Off, ON, True, ~, Null]', [true, false, true, false, true, true, null, null]],
  ['near misses', 'v: [oN, 1:30, 2001-01-01, ._5, _1, 1e999, =, 1.2.3, 0x, 0xFFFFFFFFFFFFFFFFF]', ['oN', '1:30', '2001-01-01', '._5', '_1', '1e999', '=', '1.2.3', '0x', '0xFFFFFFFFFFFFFFFFF']],
  ['quoted scalars', 'v: ["1", \'no\', "~", ""]', ['1', 'no', '~', '']],
  ['tags', 'v: [!!binary aGk=, !!str 1, !!int "3", !!float 1, !Ref 1, ! 1, !!timestamp 2001-01-01]', ['hi', '1', 3, 1, '1', '1', '2001-01-01']],
  ['keys that are not strings', 'v: {on: 1, 0x10: 2, 1.50: 3, 3.14159265358979: 4}', { true: 1, 16: 2, 1.5: 3, 3.1415927: 4 }],
  ['a repeated key', 'v: {m: {a: 1}, m: {b: 1}}', { m: { b: 1 } }],
  ['a merge among other keys', 'b: &b {a: 2, c: 3}\nv: {a: 1, <<: *b, c: 4}', { a: 2, c: 4 }],
  ['a merge of several', 'v: {<<: [{a: 1}, {a: 2, b: 2}]}', { a: 1, b: 2 }],
  ['a quoted merge key', 'v: {"<<": 1, z: <<}', { '<<': 1, 'z': '<<' }],
  ['an anchor that is defined twice', 'v: [&a 1, *a, &a 2, *a]', [1, 1, 2, 2]],
  ['a closing bracket under its key', 'v:\n  a: [\n    1,\n  ]\n  b: {\nc: 2\n}', { a: [1], b: { c: 2 } }],
  ['a quoted string that goes on at the margin', 'v:\n  a: "x\nz"', { a: 'x z' }],
  ['block scalars', 'v:\n- |\n  a\n   b\n- >-\n  a\n  b\n- |+\n  a\n\n- end', ['a\n b\n', 'a b', 'a\n\n', 'end']],
  ['text after the end of the document', 'v: 1\n...\nv: 2', 1],
];

export const manifestWith = (yaml: string): string => `apiVersion: v1\nkind: Sample\nmetadata: {name: a}\n${yaml}\n`;
