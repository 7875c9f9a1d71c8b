import { Helm, Testing } from 'cdk8s';
import { ApiAccessVolume, IdentityPolicy } from '../../src';
import { toYaml } from '../../src/manifests/write';
import { createApiToken, createWorkload } from '../rules/cases';
import { createTempDirectory } from '../temp-directory';

test('a policy checks the objects of a real Helm chart, and an identity attaches to them', () => {
  const template = toYaml(createWorkload({ sources: [createApiToken({ expirationSeconds: 'SECONDS' })] })).replace('SECONDS', '{{ .Values.seconds }}');
  const directory = createTempDirectory({ 'Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n', 'templates/web.yaml': template });
  const synth = (seconds: number) => {
    const chart = Testing.chart();
    new ApiAccessVolume(chart, 'api').attachTo(new Helm(chart, 'vendor', { chart: directory, helmExecutable: process.env.HELM3_BIN, values: { seconds } }));
    new IdentityPolicy(chart, 'policy', { suppressions: [{ rule: 'token-audience-missing', reason: 'it is for the API server' }] });
    return Testing.synth(chart);
  };
  expect(() => synth(3607)).toThrow(/test\/vendor\/web-deployment: error: .*\[token-extended-lifetime\]/);
  expect(synth(3600)[0].spec.template.spec.volumes.map(({ name }: any) => name)).toEqual(['id', 'api']);
});
