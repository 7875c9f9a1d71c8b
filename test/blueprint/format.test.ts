import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import fc from 'fast-check';
import * as v from 'valibot';
import { getSynthError, synth, synthFile, synthFileOnly } from './support';
import { blueprintJsonSchema } from '../../projenrc/blueprint-schema';
import { compileBlueprint } from '../../src/blueprint/compile';
import { readLayers } from '../../src/blueprint/extends';
import { BlueprintFile, blueprintSchema } from '../../src/blueprint/schema';
import { ValidationError } from '../../src/common/errors';
import { parseDocuments } from '../../src/manifests/documents';
import { Source } from '../../src/manifests/source';
import { toYaml } from '../../src/manifests/write';
import { createTempDirectory } from '../temp-directory';

const STORED = join(__dirname, 'stored/version-1.yaml');
const readDocuments = (file: string): any[] => [...parseDocuments(new Source(file, readFileSync(file, 'utf8')))].map(({ value }) => value);
const [stored] = readDocuments(STORED);
const workloads = readDocuments(join(__dirname, 'stored/workloads.yaml'));
const fitsJsonSchema = new Ajv({ strict: true }).compile(blueprintJsonSchema());

test('a stored blueprint of version 1 keeps its meaning', () => {
  const { objects, specs, errors, createTrustFiles } = synthFile(STORED);
  expect(errors).toEqual([]);
  expect(specs.slice(0, 2)).toMatchSnapshot('pods');
  expect(objects.filter(({ data }) => data).map(({ data }) => data)).toMatchSnapshot('rotation');
  expect([...createTrustFiles().keys()]).toMatchSnapshot('trust documents');
});

test('a later version asks for a later release', () => {
  expect(getSynthError(() => synth('version: 2\nnewKey: 1', []))).toBe('blueprint.yaml:1:1: version 2 is newer than this release can read; upgrade cdk8s-workload-identity');
});

test('the package holds the JSON Schema of the definition, which takes what the types do', () => {
  expect(JSON.parse(readFileSync(join(__dirname, '../../lib/blueprint.schema.json'), 'utf8'))).toEqual(blueprintJsonSchema());
  const typed: BlueprintFile = { identities: [{ name: 'a', audience: 'b', expiration: '1h', attachTo: [{ kind: 'Job' }] }] };
  expect([fitsJsonSchema(typed), fitsJsonSchema(stored), fitsJsonSchema({ identities: [{ name: 'a', expiration: 3600 }] })]).toEqual([true, true, false]);
});

test('every blueprint in the docs is valid', () => {
  const root = join(__dirname, '../..');
  const pages = ['README.md', ...readdirSync(join(root, 'docs')).filter((page) => page.endsWith('.md')).map((page) => `docs/${page}`)];
  const blocks = pages.flatMap((page) => [...readFileSync(join(root, page), 'utf8').matchAll(/^```ya?ml\n(# blueprint\.yaml\n.*?)^```/gms)].map(([, block]) => [page, block]));
  expect(blocks.length).toBeGreaterThan(2);
  const platform = readFileSync(join(root, 'examples/platform/blueprint.yaml'));
  for (const [page, block] of blocks) {
    const directory = createTempDirectory({ 'team/blueprint.yaml': block, 'platform/blueprint.yaml': platform, 'node_modules/@example/platform/blueprint.yaml': platform });
    expect([page, getSynthError(() => compileBlueprint(readLayers(join(directory, 'team/blueprint.yaml'))))]).toEqual([page, '']);
  }
});

describe('mutations', () => {
  const REPLACEMENTS = [undefined, null, true, 0, -1, 3607, 1.5, 2n ** 60n, '', ' ', 'x', '1h', '..', '/', 'a\nb', '__proto__', [], [null], [[]], ['x'], [{}], {}, { x: 1 }];
  const mutation = fc.tuple(fc.nat(), fc.constantFrom<unknown>(...REPLACEMENTS));

  function mutate(original: object, changes: [number, unknown][]) {
    const value = structuredClone(original);
    const listProperties = (parent: any): [any, string][] => typeof parent !== 'object' || parent === null ? []
      : Object.keys(parent).flatMap((key): [any, string][] => [[parent, key], ...listProperties(parent[key])]);
    for (const [index, replacement] of changes) {
      const all = listProperties(value);
      const [parent, key] = all[index % all.length];
      parent[key] = structuredClone(replacement);
    }
    return value;
  }

  /** Either every line names a location and a fix, or there is output that a second run leaves alone. */
  function expectResultOrClearError(blueprint: object, manifests: object[]) {
    // cdk8s rejects some damaged manifests itself, so only the intact ones also run through a chart.
    const run = (input: string | object[]) => synth(
      toYaml({ ...blueprint, resources: undefined }), input, {}, input === workloads ? synthFile : synthFileOnly,
    );
    const lines = getSynthError(() => {
      const { text, createTrustFiles } = run(manifests);
      expect(getSynthError(() => expect(run(text).text).toBe(text))).toBe('');
      try {
        createTrustFiles();
      } catch (error) {
        if (!(error instanceof ValidationError)) throw error;
      }
    });
    for (const line of lines.split('\n').filter(Boolean)) expect(line).toMatch(/^(blueprint|in)\.yaml(:\d+:\d+)?: .*; ./);
  }

  test('the JSON Schema and the validation agree', async () => {
    await fc.assert(fc.property(mutation, (change) => {
      const [{ value }] = parseDocuments(new Source('b', toYaml(mutate(stored, [change]))));
      expect(fitsJsonSchema(value)).toBe(v.is(blueprintSchema, value));
    }), { seed: 1, numRuns: 500 });
  });

  const numRuns = Number(process.env.PROPERTY_RUNS ?? 150);

  test('a damaged blueprint gives a result or a clear error', async () => {
    await fc.assert(fc.property(mutation, (change) => expectResultOrClearError(mutate(stored, [change]), workloads)), { seed: 2, numRuns });
  });

  test('damaged manifests give a result or a clear error', async () => {
    const blueprint = { ...stored, rotation: undefined, identities: stored.identities.filter(({ name }: any) => !['tls', 'keys', 'verify'].includes(name)) };
    const samples = [workloads, synth(toYaml({ ...blueprint, resources: undefined }), workloads).objects];
    await fc.assert(fc.property(fc.constantFrom(...samples), fc.array(mutation, { minLength: 1, maxLength: 2 }), (sample, changes) => {
      expectResultOrClearError(blueprint, mutate(sample, changes) as object[]);
    }), { seed: 3, numRuns });
  });
});
