import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseObjects, synth, synthFile, toYamlStream } from './support';
import { matchesSelector } from '../../src/kubernetes/selector';
import { SelectorIndex } from '../../src/kubernetes/selector-index';
import { readSource } from '../../src/manifests/files';
import { toYaml } from '../../src/manifests/write';
import { APP, createDeployment } from '../support';
import { createTempDirectory } from '../temp-directory';

const SECURE = 'secure: [{}]';
const createServiceAccount = (fields = {}, metadata = {}) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web', ...metadata }, ...fields });
const listVolumeNames = (spec: any) => spec.volumes?.map(({ name }: any) => name);

describe('secure', () => {
  test('keeps the ServiceAccount, the UID and automounting, and adds a one-hour API token for admission to mount', () => {
    const { specs: [spec], errors } = synth(SECURE, [createDeployment({ serviceAccountName: 'web', securityContext: { runAsUser: 7 } })]);
    expect(errors).toEqual([]);
    expect(spec).toMatchObject({ serviceAccountName: 'web', securityContext: { runAsUser: 7, runAsNonRoot: true } });
    expect(spec.volumes[0].projected.sources[0]).toEqual({ serviceAccountToken: { path: 'token', expirationSeconds: 3600 } });
    expect([spec.automountServiceAccountToken, spec.containers[0].volumeMounts]).toEqual([undefined, undefined]);
  });

  test('turns automounting off with apiAccess: false', () => {
    const { specs: [spec] } = synth('secure: [{apiAccess: false}, {kind: Deployment}]', [createDeployment({ serviceAccountName: 'web' }), createServiceAccount()]);
    expect([spec.automountServiceAccountToken, spec.volumes]).toEqual([false, undefined]);
  });

  test('replaceAutomount leaves a privileged workload privileged', () => {
    const { specs: [spec] } = synth('replaceAutomount: [{}]', [createDeployment({ containers: [{ ...APP, securityContext: { privileged: true } }] })]);
    expect([listVolumeNames(spec), spec.containers[0].securityContext]).toEqual([['kube-api-access-short-lived'], { privileged: true }]);
  });

  test('follows the platform', () => {
    expect(synth(`platform: openshift\n${SECURE}`, [createDeployment({})]).specs[0].securityContext).toEqual({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
  });
});

describe('selectors', () => {
  test('pick workloads only, by their own labels, in custom resources too', () => {
    const labels = { prototype: 'a' };
    const { objects } = synth('identities: [{name: a, audience: a, attachTo: [{labels: {prototype: a}}]}]', [
      createDeployment({}, { labels }),
      createDeployment({}, { name: 'other' }, { labels }),
      { ...createDeployment({}, { labels }), apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout' },
      createServiceAccount({}, { labels }),
    ]);
    expect(objects.map(({ spec }) => spec && listVolumeNames(spec.template.spec))).toEqual([['a'], undefined, ['a'], undefined]);
  });

  test('the index finds what trying each would', async () => {
    const word = fc.constantFrom('a', 'b', '*');
    const parts = fc.record({ kind: word, name: word, namespace: word, labels: fc.dictionary(word, word) }, { requiredKeys: [] });
    await fc.assert(fc.property(fc.array(parts), parts, (selectors, { kind, ...metadata }) => {
      const items = selectors.map((selector) => ({ selector }));
      expect(new SelectorIndex(items).findMatches({ kind, metadata })).toEqual(
        items.filter(({ selector }) => matchesSelector(selector, { kind, metadata })),
      );
    }), { seed: 1, numRuns: 500 });
  });
});

describe('extends', () => {
  const base = 'resources: [extra.yaml]\nplatform: openshift\nidentities: [{name: a, audience: a, expiration: 2h, attachTo: [{name: extra}]}]';
  const extra = toYaml(createDeployment({}, { name: 'extra' }));

  test.each([
    ['./base/blueprint.yaml', 'base'],
    ['base', 'base'],
    ['"@example/base"', 'node_modules/@example/base'],
    ['"@example/base/blueprint.yaml"', 'node_modules/@example/base'],
  ])('%s: keys replace, and selectors and resources add up', (name, directory) => {
    const { specs } = synth(`extends: ${name}\nidentities: [{name: a, expiration: 30m, attachTo: [{name: web}]}]`, [createDeployment({})], {
      [`${directory}/blueprint.yaml`]: base,
      [`${directory}/extra.yaml`]: extra,
      [`${directory}/package.json`]: '{"exports": {}}',
    });
    const token = { serviceAccountToken: { audience: 'a', expirationSeconds: 1800, path: 'token' } };
    expect(specs.map(({ securityContext, volumes }) => [securityContext, volumes[0].projected.sources])).toEqual(Array(2).fill([undefined, [token]]));
  });

  test('a base that two others share counts once, before both', () => {
    const { specs } = synth('extends: [a.yaml, b.yaml]', [createDeployment({})], {
      'a.yaml': 'extends: base.yaml\nplatform: kubernetes',
      'b.yaml': 'extends: base.yaml',
      'base.yaml': base,
      'extra.yaml': extra,
    });
    expect(specs.map(({ volumes }) => volumes?.[0].projected.defaultMode)).toEqual([0o444, undefined]);
  });

  test('a team adds certificates to an inherited authority', () => {
    const { objects } = synth('extends: a.yaml\nrotation: [{name: ca, certificates: [{name: two}]}]', [createServiceAccount()], {
      'a.yaml': 'rotation: [{name: ca, kind: CertificateAuthority, certificates: [{name: one}]}]',
    });
    expect(objects.find(({ kind }) => kind === 'Role')!.rules[0].resourceNames).toEqual(expect.arrayContaining(['one', 'two']));
  });
});

describe('the output', () => {
  const UNTOUCHED = `# About
apiVersion:   example.com/v1
kind: Unknown   # spaced
values: &a [0440, yes, '1', 9007199254740993]
copy: *a
--- # next
# only a comment
---
not: a manifest
`;
  const CHANGED = `# Source: chart/templates/web.yaml
kind: Deployment
apiVersion: apps/v1
metadata:
  name: web
  annotations: {z: "0123", "80": "no", a: 2001-01-01, b: "1e3"}
unknown: {long: 9223372036854775807, mode: 0440, empty: ~}
spec:
  template:
    spec:
      containers:
      - &app
        name: app
        image: app # {"$imagepolicy": "flux-system:web"}
        args:
        - |
          one
            two
      initContainers:
      - {<<: *app, name: init}
`;
  const ATTACH = 'identities: [{name: a, audience: a, attachTo: [{kind: Deployment}]}]';
  const input = `${UNTOUCHED}---\n${CHANGED}`;

  test('changes only the lines that the edit needs', () => {
    const expected = input.replace(`      initContainers:
      - {<<: *app, name: init}
`, `        volumeMounts:
        - name: a
          mountPath: /var/run/secrets/identities/a
          readOnly: true
      initContainers:
      - {name: init, image: app, args: ["one\\n  two\\n"]}
      volumes:
      - name: a
        projected:
          defaultMode: 292
          sources:
          - serviceAccountToken:
              audience: a
              expirationSeconds: 3600
              path: token
`);
    expect(synth(ATTACH, input).text).toBe(expected);
  });

  test.each<[string, (text: string) => string | Buffer]>([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte-order mark', (text) => `\uFEFF${text}`],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['no last line end', (text) => text.trimEnd()],
  ])('is the same for files with %s', (_, save) => {
    expect(synth(save(`${ATTACH}\n${SECURE}\n`), save(input)).text).toBe(synth(`${ATTACH}\n${SECURE}`, input).text);
  });

  test('is not changed by a second run, and a workload that needs no change keeps its comments', () => {
    const blueprint = `${ATTACH}\n${SECURE}\nrotation: [{name: ca, kind: CertificateAuthority}]`;
    const annotated = synth(blueprint, input).text.replace('runAsNonRoot: true', 'runAsNonRoot: true # kept');
    expect(synth(blueprint, annotated).text).toBe(annotated);
  });

  test.each([1, 400])('keeps a List of %i workloads a List', (count) => {
    const items = [{ unknown: 1 }, ...Array.from({ length: count }, (_, i) => createDeployment({}, { name: `web-${i}`, annotations: { a: 'x'.repeat(1000) } }))];
    const { text, specs } = synth(ATTACH, JSON.stringify({ apiVersion: 'v1', items, kind: 'List' }));
    expect(JSON.parse(text.replace('---', ''))).toMatchObject({ kind: 'List', items: { 0: { unknown: 1 }, length: count + 1 } });
    expect(specs.map(listVolumeNames)).toEqual(Array(count).fill(['a']));
  });

  test('joins JSON into a stream of YAML', () => {
    const json = JSON.stringify(createServiceAccount());
    expect(synth('{}', `${json}${json.replace('web', '\\ud83d\\ude00')}`).text).toBe(`---\n${json}\n---\n${json.replace('web', '😀')}\n`);
  });

  test('leaves out the files of a directory that hold no manifest', () => {
    const directory = createTempDirectory({ 'blueprint.yaml': 'resources: [.]', 'a.yaml': toYamlStream([createServiceAccount()]), 'package.json': '{}' });
    expect(synthFile(join(directory, 'blueprint.yaml')).text).toBe(toYamlStream([createServiceAccount()]));
  });
});

test('the rules see the edited workloads, and all of them where a static token needs that', () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'old' }, type: 'kubernetes.io/service-account-token' };
  const reader = createDeployment({ containers: [{ ...APP, envFrom: [{ secretRef: { name: 'old' } }] }] }, { name: 'reader' });
  const { errors } = synth('identities: [{name: a, audience: a, mode: 0400, sources: [{configMap: {name: a}}], attachTo: [{name: web}]}]', [
    createDeployment({ securityContext: { runAsUser: 7, runAsGroup: 7 }, volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'a' } }] }),
    reader,
    secret,
  ]);
  expect(errors.map(({ rule }) => rule).sort()).toEqual(['file-unreadable', 'static-token']);
  expect(errors.find(({ rule }) => rule === 'static-token')!.message).toContain('Deployment/reader');
});

test('each of a hundred workloads is edited, checked once and written in its place', () => {
  const names = Array.from({ length: 100 }, (_, i) => `web-${i}`);
  const { objects, specs, errors } = synth(SECURE, names.map((name) => createDeployment({ fsGroup: 1 }, { name })));
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(names);
  expect(specs.map(listVolumeNames)).toEqual(names.map(() => ['kube-api-access-short-lived']));
  expect(errors.map(({ object }) => object)).toEqual(names.map((name) => `Deployment/${name}`));
});

test('trust documents name the accounts that hold the identity', () => {
  const { createTrustFiles } = synth('namespace: shop\nidentities: [{name: a, vault: {role: a, authMethod: kubernetes}, attachTo: [{name: web}]}, {name: unused, vault: {role: b}}]', [
    createDeployment({ serviceAccountName: 'web' }),
    createDeployment({ serviceAccountName: 'other' }, { name: 'other' }),
  ]);
  expect([...createTrustFiles().values()].map((text) => JSON.parse(text)))
    .toMatchObject([{ bound_service_account_names: ['web'], bound_service_account_namespaces: ['shop'] }]);
});

const CORPUS = join(__dirname, '../../../shared/corpus');
(existsSync(CORPUS) ? test : test.skip)('real installs come through with their API tokens replaced, and a second run changes nothing', () => {
  for (const file of readdirSync(CORPUS).filter((name) => !name.endsWith('.tsv'))) {
    const { text } = readSource(join(CORPUS, file));
    const first = synth('replaceAutomount: [{optional: true}]', text);
    expect(first.objects.map(({ metadata }) => metadata)).toEqual(parseObjects(text).map(({ metadata }) => metadata));
    expect(synth('replaceAutomount: [{optional: true}]', first.text).text).toBe(first.text);
  }
});
