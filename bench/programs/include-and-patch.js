// What bench/synth.ts asks of a blueprint, done with stock cdk8s. Usage: include-and-patch.js DIRECTORY OUTDIR
const { readdirSync } = require('node:fs');
const { join } = require('node:path');
const { App, Chart, Include, JsonPatch } = require('cdk8s');

const [inputDirectory, outdir] = process.argv.slice(2);
const app = new App({ outdir });
const chart = new Chart(app, 'fleet');
const objects = readdirSync(inputDirectory).sort().flatMap((file) => new Include(chart, file, { url: join(inputDirectory, file) }).apiObjects);

const createVolume = (name, sources, options) => ({ name, projected: { ...options, sources } });
for (const object of objects.filter(({ kind }) => kind === 'Deployment')) {
  const add = (path, value) => object.addJsonPatch(JsonPatch.add(`/spec/template/spec/${path}`, value));
  add('securityContext', { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' }, fsGroup: 65532 });
  add('containers/0/securityContext', { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } });
  add('containers/0/volumeMounts', [{ name: 'orders', mountPath: '/var/run/orders', readOnly: true }]);
  add('volumes', [
    createVolume('orders', [{ serviceAccountToken: { audience: 'orders', expirationSeconds: 3600, path: 'token' } }], { defaultMode: 0o440 }),
    createVolume('kube-api-access-short-lived', [
      { serviceAccountToken: { expirationSeconds: 3600, path: 'token' } },
      { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
      { downwardAPI: { items: [{ path: 'namespace', fieldRef: { fieldPath: 'metadata.namespace' } }] } },
    ]),
  ]);
}
app.synth();
