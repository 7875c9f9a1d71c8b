// Custom resources that describe pods without a pod template. The rules read them; edits never change them.
import { readArgoWorkflowPods } from './argo-workflows';
import { ExpansionBudget, PodSource } from './pod-source';
import { readPrometheusPods } from './prometheus-operator';
import { readPipelinePods, readPipelineRunPods, readTaskPods, readTaskRunPods } from './tekton';
import { JsonObject } from '../../common/values';
import { getApiGroup } from '../api-group';
import { ResourceKind } from '../checked-kinds';
import { findWorkloads, Workload } from '../workload';

type Adapter = [group: string, kind: string, resource: string, readPods: (source: PodSource) => Workload[]];

const ADAPTERS: readonly Adapter[] = [
  ['argoproj.io', 'Workflow', 'workflows', (source) => readArgoWorkflowPods(source, ['spec'])],
  ['argoproj.io', 'WorkflowTemplate', 'workflowtemplates', (source) => readArgoWorkflowPods(source, ['spec'])],
  ['argoproj.io', 'ClusterWorkflowTemplate', 'clusterworkflowtemplates', (source) => readArgoWorkflowPods(source, ['spec'])],
  ['argoproj.io', 'CronWorkflow', 'cronworkflows', (source) => readArgoWorkflowPods(source, ['spec', 'workflowSpec'])],
  ['tekton.dev', 'Task', 'tasks', readTaskPods],
  ['tekton.dev', 'ClusterTask', 'clustertasks', readTaskPods],
  ['tekton.dev', 'TaskRun', 'taskruns', readTaskRunPods],
  ['tekton.dev', 'Pipeline', 'pipelines', readPipelinePods],
  ['tekton.dev', 'PipelineRun', 'pipelineruns', readPipelineRunPods],
  ['monitoring.coreos.com', 'Prometheus', 'prometheuses', (source) => readPrometheusPods(source, 'prometheus')],
  ['monitoring.coreos.com', 'PrometheusAgent', 'prometheusagents', (source) => readPrometheusPods(source, 'prometheus')],
  ['monitoring.coreos.com', 'Alertmanager', 'alertmanagers', (source) => readPrometheusPods(source, 'alertmanager')],
  ['monitoring.coreos.com', 'ThanosRuler', 'thanosrulers', (source) => readPrometheusPods(source, 'thanos-ruler')],
];

const ADAPTERS_BY_KIND = Map.groupBy(ADAPTERS, ([, kind]) => kind);

export const POD_FORMAT_KINDS: readonly ResourceKind[] = ADAPTERS.map(([group, kind, resource]) => ({ group, kind, resource }));

function findAdapter(object: JsonObject): Adapter | undefined {
  return ADAPTERS_BY_KIND.get(object.kind)?.find(([group]) => group === getApiGroup(object));
}

export function hasPodFormatAdapter(object: JsonObject): boolean {
  return findAdapter(object) !== undefined;
}

/**
 * The pods that the rules check: those of an adapter, or else the object's pod templates.
 *
 * @throws ValidationError if they exceed `budget`
 */
export function findCheckedWorkloads(object: JsonObject, budget: ExpansionBudget): Workload[] {
  const readPods = findAdapter(object)?.[3];
  return readPods ? readPods(new PodSource(object, budget)) : findWorkloads(object);
}
