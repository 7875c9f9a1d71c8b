// On the prediction: an edit changes no container's access to any file but the identity's. test/cluster/access.test.ts measures the same.
import fc from 'fast-check';
import { ATTACH, IDENTITY, REPLACE_AUTOMOUNT, SECURE } from './support';
import { ValidationError } from '../../src/common/errors';
import { findWorkloads } from '../../src/kubernetes/workload';
import { Edit, editWorkload } from '../../src/mutation/edit';
import { listEditWarnings } from '../../src/mutation/warnings';
import { listMountedFiles } from '../../src/prediction/containers';
import { predictPod } from '../../src/prediction/predict';
import { canRead, Process } from '../../src/prediction/process';
import { createDeployment, getFindings } from '../support';

const INJECTED = { name: 'injected', image: 'proxy', securityContext: { runAsUser: 1337, runAsGroup: 1337 } };
/** A process after `su`, which drops the supplementary groups. */
const SWITCHED_PROCESS: Process = { uid: 1234, nonRoot: true, groups: [1234], hasPrimaryGroup: true, canOverrideModes: false };

const optional = <T>(...values: T[]) => fc.constantFrom<T | undefined>(undefined, ...values);
const userContext = fc.constantFrom<object>(
  {}, { runAsUser: 0 }, { runAsNonRoot: true }, { runAsUser: 1000 }, { runAsUser: 1000, runAsGroup: 0 }, { runAsUser: 2000, runAsGroup: 3000 },
);
const mode = optional(0o400, 0o440, 0o640, 0o444, 0o604);
const volumeSource = fc.oneof(
  fc.constantFrom<object>({ emptyDir: {} }, { hostPath: { path: '/srv' } }, { persistentVolumeClaim: { claimName: 'data' } }),
  mode.map((defaultMode) => ({ secret: { secretName: 'keys', defaultMode } })),
  mode.map((defaultMode) => ({ projected: { defaultMode, sources: [{ serviceAccountToken: { audience: 'other', path: 'token' } }] } })),
);
const scenarioArbitrary = fc.record({
  podContext: userContext,
  fsGroup: fc.option(fc.constant(5000), { nil: undefined, freq: 2 }),
  containerContexts: fc.array(fc.oneof(fc.constant({}), userContext), { minLength: 1, maxLength: 3 }),
  volumeSources: fc.array(volumeSource, { maxLength: 2 }),
  podAutomount: optional(true, false),
  serviceAccountAutomount: fc.boolean(),
  hasInjectedSidecar: fc.boolean(),
});
type Scenario = typeof scenarioArbitrary extends fc.Arbitrary<infer T> ? T : never;

function createWorkload({ podContext, fsGroup, containerContexts, volumeSources, podAutomount }: Scenario) {
  const volumes = volumeSources.map((source, index) => ({ name: `volume-${index}`, ...source }));
  const volumeMounts = volumes.map(({ name }) => ({ name, mountPath: `/mnt/${name}` }));
  const containers = containerContexts.map((securityContext, index) => ({ name: ['app', 'second', 'third'][index], image: `image-${index}`, securityContext, volumeMounts }));
  return createDeployment({ serviceAccountName: 'web', automountServiceAccountToken: podAutomount, securityContext: { ...podContext, fsGroup }, containers, volumes });
}

/** Each container's access to each path. The ServiceAccount and the sidecar are unknown to the edit. */
function predictAccess(object: object, { serviceAccountAutomount, hasInjectedSidecar }: Scenario) {
  const [workload] = findWorkloads(object);
  const spec = { ...workload.spec, containers: [...workload.spec.containers, ...hasInjectedSidecar ? [INJECTED] : []] };
  const pod = predictPod({ ...workload, spec }, {}, (kind) => kind === 'ServiceAccount' ? { annotations: {}, automount: serviceAccountAutomount } : undefined);
  return Object.fromEntries(pod.containers.flatMap(({ name, process, mounts }) => mounts.flatMap((mount): [string, unknown][] => {
    if (mount.name === IDENTITY.volumeName) return [];
    const { type, isKubeletManaged } = mount.volume!;
    // These files are not predicted. Access to them depends on the process's IDs, and for an emptyDir only if users share it.
    const isSingleUser = new Set(workload.spec.containers.map((container: any) => {
      return container.securityContext.runAsUser ?? workload.spec.securityContext.runAsUser ?? container.image;
    })).size === 1;
    if (!isKubeletManaged) return [[`${name} ${mount.path}`, type === 'emptyDir' && isSingleUser ? 'all' : [process.uid, process.groups]]];
    const processes = process.nonRoot ? [process] : [process, SWITCHED_PROCESS];
    return listMountedFiles(mount).map(({ path, file }) => [`${name} ${path}`, processes.map((each) => canRead(each, file))]);
  })));
}

/** Nothing if `secure` rejects the workload or warns about it. */
function tryEdit(object: object, edit: Edit) {
  try {
    return listEditWarnings(object, edit).length > 0 ? undefined : editWorkload(object, edit);
  } catch (error) {
    if (edit.secure && error instanceof ValidationError && error.message.includes('"restricted" forbids')) return undefined;
    throw error;
  }
}

test.each<[string, Edit]>([
  ['attach', ATTACH],
  ['replaceAutomount', REPLACE_AUTOMOUNT],
  ['secure', SECURE],
  ['secure with an identity', { ...SECURE, ...ATTACH }],
])('%s preserves access, is idempotent, and leaves no automounted token where it shortens it', async (_, edit) => {
  await fc.assert(fc.property(scenarioArbitrary, (scenario) => {
    const original = createWorkload(scenario);
    const edited = tryEdit(original, edit);
    fc.pre(edited !== undefined);
    expect(predictAccess(edited, scenario)).toEqual(predictAccess(original, scenario));
    expect(editWorkload(edited, edit)).toEqual(edited);
    if (edit.replaceAutomount) expect(getFindings([edited]).map(({ rule }) => rule)).not.toContain('token-automounted');
  }), { seed: 20270109, numRuns: 400 });
});
