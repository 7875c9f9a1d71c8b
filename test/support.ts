import { ApiObject, Chart, Testing } from 'cdk8s';
import { ObjectIndex } from '../src/kubernetes/object-index';
import { findWorkloads } from '../src/kubernetes/workload';
import { checkObjects } from '../src/validation/engine';

export const APP = { name: 'app', image: 'example.com/app:1' };

/** The pod specs that a chart synthesises, in order. */
export const getPodSpecs = (chart: Chart) => Testing.synth(chart).flatMap(findWorkloads).map(({ spec }) => spec);

export function createDeployment(spec: object, metadata: object = {}, podMetadata: object = {}): any {
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', ...metadata },
    spec: { selector: { matchLabels: { app: 'web' } }, template: { metadata: { labels: { app: 'web' }, ...podMetadata }, spec: { containers: [APP], ...spec } } },
  };
}

export const createRawDeployment = (chart: Chart, spec: object = {}) => new ApiObject(chart, 'web', createDeployment(spec));

/** What the rules find in plain objects. */
export function getFindings(objects: object[], cluster = {}) {
  const objectIndex = new ObjectIndex<number>();
  objects.forEach((object, index) => objectIndex.add(object, index, cluster));
  return checkObjects(objectIndex);
}
