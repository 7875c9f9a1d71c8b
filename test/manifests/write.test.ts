import fc from 'fast-check';
import { CORE_SCHEMA, load, YAML11_SCHEMA } from 'js-yaml';
import { edgeCaseValue } from './values';
import { parseValue } from './yaml-styles';
import { toYaml } from '../../src/manifests/write';

test('writes block YAML', () => {
  expect(toYaml({ a: [{ b: 1, c: [[1, 2], []] }, 'x\ny\n'], d: {}, e: undefined, f: { g: null, args: ['--port=80', '100m', 'a b'] } })).toBe(`a:
  - b: 1
    c:
      - - 1
        - 2
      - []
  - |
    x
    y
d: {}
f:
  g: null
  args:
    - --port=80
    - 100m
    - a b
`);
});

test.each(['0440', '1_000', '1e3', 'e3', 'yes', 'N', 'off', '~', '', '2001-01-01', '2001-01-01T00:00:00Z', '12:30', '<<', '=', '.inf', '0x1F'])('quotes %j', (text) => {
  expect(toYaml({ [text]: text })).toBe(`"${text}": "${text}"\n`);
});

test('keeps long integers and the order of keys that are numbers', () => {
  const text = 'b: 9223372036854775807\n"9000": x\n"80":\n  z: 1\n  "1": 2\na: -9007199254740993\n';
  expect(toYaml(parseValue(text))).toBe(text);
});

test('writes a key of any length', () => {
  const value = { a: { ['k'.repeat(2000)]: { b: 1 } } };
  expect(parseValue(toYaml(value))).toEqual(value);
});

test('writes a shared object twice, with no anchor', () => {
  const shared = { a: 1 };
  expect(toYaml([shared, shared])).toBe('- a: 1\n- a: 1\n');
});

test('any value reads back the same for kubectl, YAML 1.1 and YAML 1.2', async () => {
  await fc.assert(fc.property(edgeCaseValue, (v) => {
    const text = toYaml({ v });
    expect([parseValue(text), load(text, { schema: YAML11_SCHEMA }), load(text, { schema: CORE_SCHEMA })]).toEqual([{ v }, { v }, { v }]);
  }), { seed: 1, numRuns: 3000 });
});
