import { createKustomization, createServiceAccount, createWorkload, testRule } from './cases';

const WORKLOAD = createWorkload({ metadata: { namespace: 'shop' } });
const createIn = (namespace?: string) => createServiceAccount({}, { namespace });

testRule('service-account-missing', [
  ['another namespace', [createIn('default'), WORKLOAD], /^warning serviceAccountName: .*in namespace "default" but not in "shop"/],
  ['both namespaces', [createIn('default'), createIn('shop'), WORKLOAD]],
  ['no ServiceAccount in the input', [WORKLOAD]],
  ['a ServiceAccount without a namespace', [createIn(), createIn('qa'), WORKLOAD]],
  ['a workload without a namespace', [createIn('shop'), createWorkload()], /^info .*declares no namespace/],
  ['a namespace that is a parameter', [createIn('${NAMESPACE}'), WORKLOAD]],
  ['a ServiceAccount that has its own workload', [createIn('qa'), createWorkload({ metadata: { namespace: 'qa' } }), WORKLOAD], /^info/],
  ['a Kustomization that sets the namespace', [createIn('system'), WORKLOAD, createKustomization({ namespace: 'shop' })], /^info/],
]);
