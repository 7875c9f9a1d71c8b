import { getSynthError, synth } from './support';
import { APP, createDeployment } from '../support';

const formatIdentity = (lines: string) => `identities:\n- name: store\n${lines.replace(/^/gm, '  ')}\n`;
const ARN = 'arn:aws:iam::111122223333:role/a';

test.each([
  ['an unknown key', 'identites: []', '1:1: identites is an unknown key; did you mean "identities"?'],
  ['an unknown key in a selector', 'secure:\n- label: {a: b}', '2:3: secure[0].label is an unknown key; did you mean "labels"?'],
  ['a key that is near none', 'secure:\n- replicas: 1', '2:3: secure[0].replicas is an unknown key; use one of kind, name, namespace, labels, exclude, optional, apiAccess'],
  ['a key written twice', 'secure: []\nsecure: []', '2:1: has a duplicate mapping key, whose first value would be lost; join the two'],
  ['a missing key', formatIdentity('aws: {}'), '3:3: identities[0].aws.roleArn is missing; add it'],
  ['a map for a list', 'secure: {kind: Job}', '1:1: secure is a map; write a list'],
  ['a list for a map', 'secure: [[]]', '1:10: secure[0] is a list; write a map'],
  ['a key with no value', 'secure:\n- kind:', '2:3: secure[0].kind is empty; write a string'],
  ['a version that YAML reads as a number', 'kubernetesVersion: 1.30', '1:1: kubernetesVersion is a number; write a string, in quotes'],
  ['a version that is none', 'kubernetesVersion: latest', '1:1: the Kubernetes version "latest" is not a version; write it like "1.34"'],
  ['a label that YAML reads as a boolean', 'secure: [{labels: {live: yes}}]', '1:11: secure[0].labels has a value that is not a string; put it in quotes'],
  ['a misspelt choice', 'platform: OpenShift', '1:1: platform is "OpenShift", which is not a choice here; did you mean "openshift"?'],
  ['a duration without a unit', formatIdentity('audience: a\nexpiration: 3600'), '4:3: identities[0].expiration is 3600, which has no unit; write 3600s for seconds'],
  ['a duration in words', formatIdentity('audience: a\nexpiration: 1 hour'), '4:3: identities[0].expiration is "1 hour", which is not a duration; write'],
  ['a duration out of range', formatIdentity('audience: a\nexpiration: 5m\nmode: 0440'), '4:3: identity "store": the expiration is 300 s; use'],
  ['a relative mount path', formatIdentity('audience: a\nmountPath: run'), '4:3: identity "store": the mount path "run" is not absolute'],
  ['an empty audience', formatIdentity('audience: ""'), '3:3: identity "store": the audience is empty'],
  ['a bad option of a party', formatIdentity('aws:\n  region: eu-west-1\n  roleArn: a'), '5:5: identity "store": roleArn is "a"'],
  ['two parties', formatIdentity(`aws: {roleArn: "${ARN}"}\nvault: {role: a}`), '4:3: identity "store": vault does not apply to an identity for aws; remove it'],
  ['a key that the party decides', formatIdentity(`aws: {roleArn: "${ARN}"}\ntokenPath: a`), '4:3: identity "store": tokenPath does not apply'],
  ['an identity with nothing in it', `${formatIdentity('audience: a')}- {name: stor, attachTo: [{}]}`, '4:4: identity "stor": it has no audience, relying party or sources; give it one, or if another identity is meant, did you mean "store"?'],
  ['one name twice', `${formatIdentity('audience: a')}- {name: store}`, '4:3: identities has the name "store" twice, first at blueprint.yaml:2:3'],
  ['a bad source', formatIdentity('sources:\n- secret: {name: a}\n- downwardApi: [{path: a, field: spec.nodeName}]'), '5:5: identity "store": a volume cannot hold the field "spec.nodeName"'],
  ['two sources in one entry', formatIdentity('sources:\n- secret: {name: a}\n  configMap: {name: a}'), '4:5: identities[0].sources[0] names several sources'],
  ['a gated source', formatIdentity('sources:\n- clusterTrustBundle: {name: a, path: a}\nattachTo: [{}]'), '4:5: identity "store": the clusterTrustBundle source'],
  ['an unknown credential', `rotation: [{name: mesh, kind: SharedSecret}]\n${formatIdentity('sources: [{credential: mash}]')}`, '4:13: identity "store": rotation declares no credential named "mash"; did you mean "mesh"?'],
  ['unsafe rotation', 'rotation:\n- name: a\n  kind: SharedSecret\n  prepareAt: 80', '4:3: prepareAt is 80; give a fraction'],
  ['a selector that matches nothing', 'secure:\n- {labels: {a: b}}', '2:3: the selector {"labels":{"a":"b"}} matches no workload; correct it, or add optional: true'],
  ['a selector that nearly matches', 'secure:\n- {kind: deployment}', '2:3: the selector {"kind":"deployment"} matches no workload; for kind, did you mean "Deployment"?'],
  ['a selector for a namespace that no one named', 'secure:\n- {namespace: a}', '2:3: the selector {"namespace":"a"} matches no workload; the manifests name no namespace'],
  ['a missing resource', 'resources:\n- in.yaml\n- gone.yaml', '3:3: the resource "gone.yaml" does not exist'],
  ['a missing base', 'extends: ./gone.yaml', '1:1: there is no blueprint at "./gone.yaml"'],
  ['a missing package', 'extends: ["@example/gone"]', '1:11: there is no blueprint "@example/gone" beside this file or in an installed package'],
  ['an unknown rule', 'suppressions: [{rule: static-tokens, reason: a}]', '1:17: suppressions[0].rule is "static-tokens", which is not a choice here; did you mean "static-token"?'],
  ['a manifest', 'apiVersion: v1\nkind: Secret\nstringData: {a: b}', '1:1: is a Kubernetes manifest and not a blueprint'],
  ['two documents', 'secure: []\n---\nsecure: []', '3:1: is a second document'],
  ['nothing', '# later\n', ' is empty'],
])('%s', (_, blueprint, message) => {
  expect(getSynthError(() => synth(blueprint, [createDeployment({})])).slice(0, `blueprint.yaml:${message}`.length)).toBe(`blueprint.yaml:${message}`);
});

test('reports all the errors of a file at once', () => {
  expect(getSynthError(() => synth('secure: 1\nresources: a\nplatfrom: a', [])).split('\n').map((line) => line.split(':')[1])).toEqual(['1', '2', '3']);
});

test('a cycle of extends shows its files', () => {
  expect(getSynthError(() => synth('extends: a.yaml', [], { 'a.yaml': 'extends: b/c.yaml', 'b/c.yaml': 'secure: []\nextends: ../a.yaml' })))
    .toBe('b/c.yaml:2:1: extends makes a cycle, a.yaml -> b/c.yaml -> a.yaml; remove one of these links');
});

test('an error in a base is reported in the base', () => {
  expect(getSynthError(() => synth('extends: a.yaml', [createDeployment({})], { 'a.yaml': '\nsecure: [{kind: Job}]' }))).toMatch(/^a\.yaml:2:10: the selector/);
});

test.each([
  [{ containers: [{ ...APP, securityContext: { privileged: true } }] }, '18:13: Deployment/web: spec.template.spec.containers[0].securityContext.privileged is true'],
  [{ volumes: [{ name: 'a', hostPath: { path: '/' } }] }, '19:11: Deployment/web: spec.template.spec.volumes[0].hostPath is a volume type'],
  [{ securityContext: { runAsUser: 0 } }, '18:9: Deployment/web: spec.template.spec.securityContext.runAsUser is 0'],
])('a workload that cannot be secured is rejected at its field: %j', (spec, message) => {
  const line = getSynthError(() => synth('secure: [{}]', [createDeployment(spec)]));
  expect(line).toContain(`in.yaml:${message}`);
  expect(line).toContain('(selected at blueprint.yaml:1:10)');
});

test.each([
  ['an unknown container', formatIdentity('audience: a\nattachTo: [{containers: [ap]}]'), 'no container named "ap"'],
  ['a ServiceAccount to annotate that is not there', formatIdentity('gke: {projectId: my-project, serviceAccountEmail: a@b.iam.gserviceaccount.com}\nattachTo: [{}]'), 'is not defined in the workload\'s namespace'],
  ['a credential in another namespace', `rotation: [{name: a, kind: SharedSecret, namespace: b}]\n${formatIdentity('sources: [{credential: a}]\nattachTo: [{}]')}`, 'not in its namespace'],
  ['a pre-install hook that would mount a credential', `rotation: [{name: b, kind: SharedSecret}]\n${formatIdentity('sources: [{credential: b}]\nattachTo: [{}]')}`, 'the first install would deadlock'],
  ['an object that rotation would replace', 'rotation: [{name: a, kind: SharedSecret, namespace: shop}]', 'ServiceAccount/shop/a-rotator differs from the one that blueprint.yaml:1:12 generates'],
])('%s', (_, blueprint, message) => {
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'a-rotator', namespace: 'shop' } };
  expect(getSynthError(() => synth(blueprint, [createDeployment({}, { namespace: 'shop', annotations: { 'helm.sh/hook': 'pre-install' } }), account]))).toContain(message);
});

test('a broken workload is one error, and does not count as a selector that matches nothing', () => {
  expect(getSynthError(() => synth('secure: [{}]', 'kind: Pod\na: b: c\n---\nkind: Pod\na: b: c'))).toMatch(/^in\.yaml:2:5: is not valid YAML[^\n]*$/);
});

test('input with no manifest is rejected', () => {
  expect(getSynthError(() => synth('secure: [{optional: true}]', ''))).toContain('in.yaml: has no Kubernetes manifest');
});
