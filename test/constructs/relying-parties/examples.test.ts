import { synthExample } from './support';
import { awsChart } from '../../../examples/aws/main';
import { azureChart } from '../../../examples/azure/main';
import { eksPodIdentityChart } from '../../../examples/eks-pod-identity/main';
import { gcpChart } from '../../../examples/gcp/main';
import { gkeChart } from '../../../examples/gke/main';
import { ownServiceChart } from '../../../examples/own-service/main';
import { vaultChart } from '../../../examples/vault/main';
import { findWorkloads } from '../../../src/kubernetes/workload';
import { getFindings } from '../../support';

/** What an identity can change in a workload. */
function getPodSide(object: any) {
  const [workload] = findWorkloads(object);
  if (!workload) return object;
  const { serviceAccountName, volumes, containers } = workload.spec;
  return {
    annotations: workload.metadata.annotations,
    serviceAccountName,
    volumes,
    containers: containers.map(({ name, args, env, volumeMounts }: any) => ({ name, args, env, volumeMounts })),
  };
}

test.each(Object.entries({ awsChart, eksPodIdentityChart, azureChart, gcpChart, gkeChart, vaultChart, ownServiceChart }))('%s', (_, build) => {
  const { manifests, trust } = synthExample(build);

  expect(getFindings(manifests)).toEqual([]);
  expect(JSON.stringify(trust)).not.toContain('*');
  expect(JSON.parse(JSON.stringify(manifests.map(getPodSide)))).toMatchSnapshot('in the cluster');
  expect(trust).toMatchSnapshot('for the other side');
});
