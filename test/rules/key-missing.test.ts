import { createCustomResource, createDataObject, createKustomization, createRbac, createWorkload, testRule } from './cases';
import { ObjectIndex } from '../../src/kubernetes/object-index';
import { checkObjects } from '../../src/validation/engine';

const SECRET = createDataObject('Secret', 'tls', 'tls.crt');
const withItem = (fields: object = {}) => createWorkload({ sources: [{ secret: { name: 'tls', items: [{ key: 'ca.crt', path: 'ca.crt' }], ...fields } }] });
const withVariable = (valueFrom: object) => createWorkload({ container: { env: [{ name: 'CA', valueFrom }] } });
const VOLUME = { name: 'tls', secret: { secretName: 'tls' } };

testRule('key-missing', [
  ['an item', [SECRET, withItem()], /^error .*items\[0\].key: .*"ca.crt", which Secret "tls" lacks.*one of "tls.crt"/],
  ['a secretKeyRef', [SECRET, withVariable({ secretKeyRef: { name: 'tls', key: 'ca.crt' } })], /^error containers\[0\].env\[0\].valueFrom.secretKeyRef.key/],
  ['a configMapKeyRef', [createDataObject('ConfigMap', 'c', 'a'), withVariable({ configMapKeyRef: { name: 'c', key: 'b' } })], /^error .*ConfigMap "c"/],
  ['a subPath', [SECRET, createWorkload({ volumes: [VOLUME], mounts: [{ name: 'tls', mountPath: '/k', subPath: 'key' }] })], /^warning .*empty directory/],
  ['a key that exists', [createDataObject('Secret', 'tls', 'ca.crt'), withItem()]],
  ['an optional item', [SECRET, withItem({ optional: true })]],
  ['an optional variable', [SECRET, withVariable({ secretKeyRef: { name: 'tls', key: 'ca.crt', optional: true } })]],
  ['a volume that no container mounts', [SECRET, createWorkload({ volumes: [{ name: 'tls', secret: { secretName: 'tls', items: [{ key: 'ca.crt', path: 'c' }] } }] })]],
  ['a Secret that is not in the input', [withItem()]],
  ['a Secret without data', [createDataObject('Secret', 'tls'), withItem()]],
  ["a Secret with a controller's annotation", [{ ...SECRET, metadata: { name: 'tls', annotations: { 'secret-generator.v1.mittwald.de/autogenerate': 'ca.crt' } } }, withItem()]],
  ['a Secret that a Certificate writes', [SECRET, withItem(), createCustomResource('cert-manager.io/Certificate', { secretName: 'tls' })], /^info .*Certificate\/custom may add/],
  ['a Secret that an ExternalSecret writes', [SECRET, withItem(), createCustomResource('external-secrets.io/ExternalSecret', { target: { name: 'tls' } })], /^info/],
  ['a Secret that a Role names', [SECRET, withItem(), ...createRbac({ resources: ['secrets'], resourceNames: ['tls'], verbs: ['patch'] })], /^info/],
  ['a Secret that a generator merges into', [SECRET, withItem(), createKustomization({ secretGenerator: [{ name: 'tls', behavior: 'merge' }] })], /^info/],
  ['a patch that has the key', [createDataObject('Secret', 'tls', 'ca.crt'), SECRET, withItem()], /^info .*another definition/],
]);

test.each([['app/secret.yaml', 'error'], ['other/secret.yaml', 'info']])('a Secret without a namespace in %s is %s', (file, severity) => {
  const objectIndex = new ObjectIndex();
  objectIndex.add(SECRET, undefined, {}, file);
  objectIndex.add(withItem(), undefined, {}, 'app/deployment.yaml');
  expect(checkObjects(objectIndex)).toMatchObject([{ rule: 'key-missing', severity }]);
});
