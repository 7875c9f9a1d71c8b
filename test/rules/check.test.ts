import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { createServiceAccount, API, createApiToken, createToken, createWorkload, createDataObject } from './cases';
import { ObjectIndex } from '../../src/kubernetes/object-index';
import { listWorkloadInventories } from '../../src/prediction/inventory';
import { checkObjects } from '../../src/validation/engine';
import { RULES } from '../../src/validation/rules';
import { Suppressions } from '../../src/validation/suppression';
import { getFindings } from '../support';

const SUBPATH = { mount: { subPath: 'token' } };
const withIgnoreAnnotation = (reason: unknown) => ({ annotations: { 'cdk8s-workload-identity/ignore-token-subpath': reason } });

test.each(RULES.map(({ id }) => id))('%s has a file and a test of that name', (id) => {
  expect([existsSync(join(__dirname, `../../src/validation/rules/${id}.ts`)), existsSync(join(__dirname, `${id}.test.ts`))]).toEqual([true, true]);
});

test('the baseline of the rule tests has no finding', () => {
  expect(getFindings([createWorkload()])).toEqual([]);
});

describe('suppression', () => {
  test.each(['metadata', 'podMetadata'])('an annotation in %s silences its own rule only', (place) => {
    const found = getFindings([createWorkload({ ...SUBPATH, projected: { defaultMode: 444 }, [place]: withIgnoreAnnotation('read once, at start') })]);
    expect(found.map(({ rule, suppressed }) => [rule, suppressed])).toEqual([['token-subpath', 'read once, at start'], ['mode-invalid', undefined]]);
  });

  test.each(['', '  ', true, null])('the reason %j does not count, and the finding says so', (reason) => {
    expect(getFindings([createWorkload({ ...SUBPATH, metadata: withIgnoreAnnotation(reason) })])).toMatchObject([{ suppressed: undefined, fix: expect.stringContaining('gives a reason') }]);
  });

  test('an entry silences only the objects that it selects', () => {
    const objectIndex = new ObjectIndex();
    for (const name of ['a', 'b', 'c']) objectIndex.add(createWorkload({ ...SUBPATH, metadata: { name, labels: { team: name } } }), name);
    const suppressions = new Suppressions([
      { rule: 'token-subpath', name: 'a', reason: 'by name' },
      { rule: 'token-subpath', kind: 'Deployment', labels: { team: 'b' }, reason: 'by label' },
      { rule: 'token-subpath', name: 'c', namespace: 'elsewhere', reason: 'no match' },
    ]);
    expect(checkObjects(objectIndex, suppressions).map(({ suppressed }) => suppressed)).toEqual(['by name', 'by label', undefined]);
  });

  test.each([
    [{ rule: 'token-subpath' }, 'gives no reason'],
    [{ rule: 'subpath', reason: 'x' }, 'unknown rule "subpath"'],
    [{ rule: 'token-subpath', reason: 'x', nmae: 'a' }, 'unknown key "nmae"'],
    [{ rule: 'token-subpath', reason: 'x', labels: { a: 1 } }, 'not a map of strings'],
    ['token-subpath', 'names no rule'],
  ])('the entry %j is rejected', (entry, cause) => {
    expect(() => new Suppressions([entry])).toThrow(cause);
  });
});

test('pod templates are found anywhere in a custom resource, and not in a definition', () => {
  const { template } = createWorkload(SUBPATH).spec;
  const found = getFindings([
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', metadata: { name: 'a' }, spec: { template } },
    { apiVersion: 'batch.volcano.sh/v1alpha1', kind: 'Job', metadata: { name: 'b' }, spec: { tasks: [{ template }, { template }] } },
    { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata: { name: 'c' }, spec: { default: template } },
  ]);
  expect(found.map(({ object, fieldPath }) => `${object} ${fieldPath.slice(0, 3).join('.')}`)).toEqual(['Rollout/a spec.template.spec', 'Job/b spec.tasks.0', 'Job/b spec.tasks.1']);
});

test('where overlays define one object twice, a pod gets the one in its own file', () => {
  const objectIndex = new ObjectIndex();
  for (const [file, automountServiceAccountToken] of [['dev', true], ['prod', false]] as const) {
    objectIndex.add(createServiceAccount({ automountServiceAccountToken }), file, {}, file);
    objectIndex.add(createWorkload({ spec: { automountServiceAccountToken: undefined } }), file, {}, file);
  }
  expect(checkObjects(objectIndex).map(({ ref, rule }) => [ref, rule])).toEqual([['dev', 'token-automounted']]);
});

test('a value of the wrong type, anywhere, crashes neither a rule nor the inventory', async () => {
  const objects = [
    createServiceAccount({}, { annotations: { 'eks.amazonaws.com/role-arn': 'arn', 'eks.amazonaws.com/token-expiration': '900' } }),
    createDataObject('ConfigMap', 'settings', 'app.conf'),
    { ...createDataObject('Secret', 'robot', 'token'), type: 'kubernetes.io/service-account-token' },
    createWorkload({
      sources: [
        createToken({ expirationSeconds: 600 }), createApiToken({ path: 'api' }), { configMap: { name: 'settings' } }, { clusterTrustBundle: { path: 'ca' } },
        { secret: { name: 'robot', items: [{ key: 'token', path: 'k', mode: 0o400 }] } }, { podCertificate: { keyPath: 'key' } },
        { downwardAPI: { items: [{ path: 'a', fieldRef: { fieldPath: "metadata.annotations['a']" } }] } },
      ],
      projected: { defaultMode: 0o440 },
      mounts: [{ name: 'id', mountPath: `${API}/x`, subPathExpr: '$(A)' }],
      container: {
        env: [{ name: 'A_TOKEN_FILE', value: '/id/x' }, { name: 'T', valueFrom: { secretKeyRef: { name: 'robot' } } }],
        envFrom: [{ secretRef: { name: 'robot' } }],
        securityContext: { runAsUser: 1, capabilities: { drop: ['ALL'] } },
      },
      spec: {
        automountServiceAccountToken: true,
        os: { name: 'linux' },
        securityContext: { supplementalGroups: [1] },
        affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'kubernetes.io/os', operator: 'In', values: ['x'] }] }] } } },
      },
      podMetadata: { labels: { 'azure.workload.identity/use': 'true' }, annotations: { a: 'b' } },
    }),
  ];
  const listPaths = (value: any): string[][] => value && typeof value === 'object'
    ? Object.keys(value).flatMap((key) => [[key], ...listPaths(value[key]).map((path) => [key, ...path])])
    : [];
  const mutation = fc.tuple(
    fc.constantFrom(...listPaths(objects).filter((path) => path.length > 1 && !['kind', 'apiVersion'].includes(path[1]))),
    fc.constantFrom<unknown>(null, {}, [], [null], [[]], '', 'windows', 'text', 0, -1.5, true, 2n ** 70n, { toString: 1 }),
  );
  await fc.assert(fc.property(fc.array(mutation, { minLength: 1, maxLength: 3 }), fc.constantFrom('kubernetes', 'windows', 'openshift'), (mutations, platform) => {
    const mutated = JSON.parse(JSON.stringify(objects));
    for (const [path, value] of mutations) {
      const parent = path.slice(0, -1).reduce((node, key) => node?.[key], mutated);
      if (parent && typeof parent === 'object') parent[path.at(-1)!] = structuredClone(value);
    }
    const objectIndex = new ObjectIndex();
    for (const object of mutated) objectIndex.add(object, undefined, { platform });
    expect(checkObjects(objectIndex).filter(({ message, fix }) => !message || !fix)).toEqual([]);
    expect([...listWorkloadInventories(objectIndex)].length).toBeLessThanOrEqual(1);
  }), { seed: 3607, numRuns: 4000 });
});
