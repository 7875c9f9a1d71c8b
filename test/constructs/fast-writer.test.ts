import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, AppProps, Chart, JsonPatch, Lazy, Yaml, YamlOutputType } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { loadAll, YAML11_SCHEMA } from 'js-yaml';
import { FastWriter } from '../../src';
import { createTempDirectory } from '../temp-directory';

const createConfigMap = (chart: Chart, id: string, data = {}) => new ApiObject(chart, id, { apiVersion: 'v1', kind: 'ConfigMap', data });

class Filtered extends Chart {
  public toJson() {
    return super.toJson().slice(1);
  }
}

function build(props: AppProps, dependent: boolean): App {
  const app = new App({ ...props, outdir: createTempDirectory(), recordConstructMetadata: true });
  const web = new Chart(app, 'web', { namespace: 'shop', labels: { on: 'yes' } });
  const deployment = new kplus.Deployment(web, 'server', { containers: [{ image: 'web:1.0', portNumber: 80 }] });
  deployment.exposeViaService();
  const settings = createConfigMap(web, 'settings', { mode: '0440', text: 'a\n b\n', lazy: Lazy.any({ produce: () => 'late' }) });
  settings.addJsonPatch(JsonPatch.add('/data/day', '2001-01-01'));
  deployment.node.addDependency(settings);
  const filtered = new Filtered(app, 'filtered');
  ['dropped', 'kept'].forEach((id) => createConfigMap(filtered, id));
  new Chart(app, 'empty');
  if (dependent) {
    settings.addDependency(createConfigMap(new Chart(app, 'base'), 'first'));
    createConfigMap(new Chart(web, 'nested'), 'inner');
  }
  return app;
}

function readOutput({ outdir }: App) {
  return (readdirSync(outdir, { recursive: true }) as string[]).sort()
    .filter((name) => statSync(join(outdir, name)).isFile())
    .map((name) => [name, JSON.stringify(loadAll(readFileSync(join(outdir, name), 'utf8'), { schema: YAML11_SCHEMA }))]);
}

describe.each(['FILE_PER_APP', 'FILE_PER_CHART', 'FILE_PER_RESOURCE', 'FOLDER_PER_CHART_FILE_PER_RESOURCE'] as const)('%s', (type) => {
  test.each([false, true])('gives the objects and files of app.synth(), with dependent charts: %s', (dependent) => {
    const [stock, fast] = [1, 2].map(() => build({ yamlOutputType: YamlOutputType[type], outputFileExtension: '.yml' }, dependent));
    stock.synth();
    FastWriter.synth(fast);
    expect(readOutput(fast)).toEqual(readOutput(stock));
    expect(readOutput(fast).length).toBeGreaterThan(1);
  });
});

test('validates once, however many charts there are', () => {
  const app = build({}, true);
  const validate = jest.fn(() => []);
  app.node.addValidation({ validate });
  FastWriter.synth(app);
  expect(validate).toHaveBeenCalledTimes(1);
});

test('a failed validation writes nothing and leaves cdk8s as it was', () => {
  const { save } = Yaml;
  const app = build({}, false);
  app.node.addValidation({ validate: () => ['not ready'] });
  expect(() => FastWriter.synth(app)).toThrow('not ready');
  expect(readOutput(app)).toEqual([]);
  expect(Yaml.save).toBe(save);
  expect(() => app.charts[0].toJson()).toThrow('not ready');
});
