// After the StatefulSet builders in prometheus-operator/prometheus-operator, under pkg/.
import { hasObjectAt, listItemPaths, PodBuilder } from './pod-builder';
import { PodSource } from './pod-source';
import { FieldPath, readString } from '../../common/values';
import { getField, Workload } from '../workload';

const SPEC = ['spec'];
const POD_FIELDS = ['serviceAccountName', 'automountServiceAccountToken', 'securityContext', 'hostNetwork', 'nodeSelector', 'terminationGracePeriodSeconds', 'volumes'];

/** @param mainContainer the container that receives `spec.volumeMounts` */
export function readPrometheusPods(source: PodSource, mainContainer: string): Workload[] {
  const { object } = source;
  const builder = new PodBuilder(source, SPEC);
  // For Prometheus the operator writes `true`, which overrides the ServiceAccount.
  if (mainContainer === 'prometheus') builder.spec.automountServiceAccountToken = true;
  builder.copyFields(SPEC, SPEC, POD_FIELDS);
  builder.mergeMetadata([...SPEC, 'podMetadata']);

  // An entry of `containers` patches the operator's container of the same name.
  const containers = new Map<string, FieldPath[]>([[mainContainer, []]]);
  if (mainContainer !== 'thanos-ruler') containers.set('config-reloader', []);
  if (hasObjectAt(object, SPEC, 'thanos')) containers.set('thanos-sidecar', [[...SPEC, 'thanos']]);
  const initContainers = new Map<string, FieldPath[]>(mainContainer === 'thanos-ruler' ? [] : [['init-config-reloader', []]]);
  for (const [list, sourcePathsByName] of [['containers', containers], ['initContainers', initContainers]] as const) {
    for (const path of listItemPaths(object, [...SPEC, list])) sourcePathsByName.getOrInsert(readString(getField(object, path).name) ?? '', []).push(path);
    sourcePathsByName.forEach((sourcePaths, name) => builder.addContainer(list, name, sourcePaths, name === mainContainer ? SPEC : undefined));
  }
  return [builder.toWorkload()];
}
