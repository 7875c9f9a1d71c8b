import fc from 'fast-check';
import { styledCase } from './yaml-styles';
import { Composer } from '../../src/manifests/compose';
import { ParsedSpan } from '../../src/manifests/events';
import { createLocator, Path } from '../../src/manifests/locate';
import { Source } from '../../src/manifests/source';

function composeText(text: string) {
  const span = { source: new Source('in.yaml', text), start: 0, end: text.length };
  const composer = new Composer(span.source);
  const value = composer.compose(new ParsedSpan(span));
  return { span, value, offsets: composer.offsets.retain() };
}

/** The path of each node, and two below it that may not exist. */
function listPaths(value: unknown, path: Path = []): Path[] {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return [path, [...path, 'absent'], [...path, 0], ...children.flatMap(([key, child]) => listPaths(child, [...path, key]))];
}

function expectPositionsOfSecondParse({ span, value, offsets }: ReturnType<typeof composeText>) {
  const paths = listPaths(value);
  expect(paths.map(createLocator(span, [], offsets))).toEqual(paths.map(createLocator(span, [])));
}

test('the offsets give the positions that a second parse gives, in any style', async () => {
  let recordedCount = 0;
  await fc.assert(fc.property(styledCase, ({ text }) => {
    const composed = composeText(text);
    if (composed.offsets) recordedCount++;
    expectPositionsOfSecondParse(composed);
  }), { numRuns: 300 });
  expect(recordedCount).toBeGreaterThan(50);
});

test.each([
  ['duplicate keys', 'a: {x: 1}\nb: 2\n"a": {z: 1}\n'],
  ['a key that starts with another', 'a b: 1\na: 2\na:b: 3\n'],
  ['an empty item and an empty value', 'list:\n-\n- a:\n-\n'],
  ['an explicit key', '? a\n: - 1\n'],
  ['an anchor without an alias', '&key a: &value\n  b: 1\n'],
  ['a single pair in a flow list', 'a: [b: 1, c]\n'],
  ['JSON', '{\n  "a": [{"b": 1}, "c"],\n  "0": {}\n}\n'],
])('offsets are recorded for %s', (_, text) => {
  const composed = composeText(text);
  expect(composed.offsets).toBeDefined();
  expectPositionsOfSecondParse(composed);
});

test.each([
  ['an alias', 'a: &x {b: 1}\nc: *x\n'],
  ['a merge', '<<: {a: 1}\n'],
  ['a key with an escape', '"\\u0061": 1\n'],
  ['a key that is not a string', 'yes: 1\n'],
  ['a key with a tag', '!!binary YQ==: 1\n'],
  ["kubectl's dialect", 'a: [\n1\n]\nb: 1\n'],
  ['a long text', `a: ${'x'.repeat(2 ** 16)}\nb: 1\n`],
  ['many entries', '- 1\n'.repeat(2048)],
])('offsets are not recorded for %s', (_, text) => {
  expect(composeText(text).offsets).toBeUndefined();
});

test('retained offsets stay valid while later spans fill several blocks', () => {
  const spans = Array.from({ length: 40 }, (_, index) => composeText(`${'\n'.repeat(index)}${'- 1\n'.repeat(2047)}`));
  expect(spans.map(({ span, offsets }) => createLocator(span, [], offsets!)([2046]).line)).toEqual(spans.map((_, index) => index + 2047));
  expect(spans.filter(({ offsets }) => !offsets)).toEqual([]);
});
