import { writeFileSync } from 'node:fs';
import { App, Chart, DependencyGraph, Yaml } from 'cdk8s';
import { isApiObject } from '../api-objects';

/** Runs `app.synth()` with its two slow steps replaced. cdk8s still orders the charts and names the files. */
export function synthesizeFast(app: App): void {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- other apps should not pay to load js-yaml
  const { toYaml }: typeof import('../../manifests/write') = require('../../manifests/write');
  const appClass = App as unknown as { _synthChart: typeof renderChart };
  const { _synthChart } = appClass;
  const { save } = Yaml;
  appClass._synthChart = (chart) => chart.node.root === app ? renderChart(chart) : _synthChart.call(App, chart);
  Yaml.save = (file, objects) => writeFileSync(file, objects.map((object) => object === undefined ? '\n' : toYaml(object)).join('---\n'));
  try {
    app.synth();
  } finally {
    appClass._synthChart = _synthChart;
    Yaml.save = save;
  }
}

/** The objects of a chart in an app that is already validated and has its dependencies resolved. */
function renderChart(chart: Chart): unknown[] {
  return new DependencyGraph(chart.node).topology().filter(isApiObject).filter((object) => object.chart === chart).map((object) => object.toJson());
}
