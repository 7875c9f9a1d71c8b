import fc from 'fast-check';
import { kubectl } from './cluster';
import { toYaml } from '../../src/manifests/write';
import { formatManifest, READINGS } from '../manifests/kubectl-readings';
import { edgeCaseValue } from '../manifests/values';
import { patchText, styledCase } from '../manifests/yaml-styles';

const readWithKubectl = (yaml: string) => kubectl(['patch', '--local', '-f', '-', '--type', 'json', '-p', '[]', '-o', 'json'], yaml);

test.each(READINGS)('kubectl reads %s as the reader does', (_, yaml, value) => {
  expect(JSON.parse(readWithKubectl(formatManifest(yaml))).v).toEqual(value);
});

test('kubectl reads whatever the writer writes as the same value', async () => {
  const v = [...await fc.sample(edgeCaseValue, { seed: 2, numRuns: 20_000 }), { ['k'.repeat(2000)]: 1 }];
  expect(JSON.parse(readWithKubectl(formatManifest(toYaml({ v })))).v).toEqual(v);
});

test('kubectl reads every digit of a long integer', () => {
  expect(readWithKubectl(formatManifest(toYaml({ v: 9223372036854775807n })))).toContain('"v": 9223372036854775807');
});

test('kubectl reads patched text as the intended object', async () => {
  const cases = await fc.sample(styledCase, { seed: 2, numRuns: 1000 });
  const stream = cases.map(({ text, original, intended }) => `---\n${patchText(text, original, intended)}`.replace(/(?<!\n)$/, '\n')).join('');
  const objects = readWithKubectl(stream).split(/^(?=\{)/m).map((json) => JSON.parse(json));
  expect(objects).toEqual(cases.map(({ intended }) => intended));
});
