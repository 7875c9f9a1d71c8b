// The pods of the differential access test. Each container prints the files that it can read and write, and exits.
import { chmodSync, chownSync } from 'node:fs';
import { join } from 'node:path';
import { IMAGES } from './cluster';
import { createClaim, createLocalVolume } from './local-volume';
import { INJECTION_LABELS } from './sidecar-injector';
import { createTempDirectory } from '../temp-directory';

export const API_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

const PROBE = `
echo "uid $(id -u)"
for path in $(find -L /mnt /var/run/secrets ! -path '*/..*' ! -name '.probe-*' 2>/dev/null); do
  if [ -d $path ]; then
    file=$(mktemp $path/.probe-XXXXXX 2>/dev/null) && rm $file && echo "write $path"
  else
    cat $path >/dev/null 2>&1 && echo "read $path"
    (: >>$path) 2>/dev/null && echo "write $path"
  fi
done
[ -r ${API_TOKEN} ] && echo "claims $(cut -d. -f2 ${API_TOKEN})"
true`;

const createContainer = (name: string, image: string, command = 'sh -c "$PROBE"') => {
  return { name, image, imagePullPolicy: 'Never', command: ['sh', '-c', command], env: [{ name: 'PROBE', value: PROBE }] };
};

export const SIDECAR = { ...createContainer('injected', IMAGES.root), securityContext: { runAsUser: 1337, runAsGroup: 1337 } };

const USERS: Record<string, { image: string; securityContext?: object; command?: string }> = {
  'root': { image: IMAGES.root },
  'switching': { image: IMAGES.root, command: 'su app -c "$PROBE"' },
  'image-user': { image: IMAGES.user },
  'non-root': { image: IMAGES.user, securityContext: { runAsNonRoot: true } },
  'uid': { image: IMAGES.user, securityContext: { runAsUser: 10001 } },
};
const VOLUME_TYPES = ['empty-dir', 'secret', 'host-path', 'persistent'] as const;
const CONTAINER_LAYOUTS = ['single', 'several', 'injected'] as const;
/** `locked` is a ServiceAccount that turns automounting off. */
const AUTOMOUNT_SETTINGS = {
  'default': { serviceAccountName: 'open' },
  'account-off': { serviceAccountName: 'locked' },
  'pod-on': { serviceAccountName: 'locked', automountServiceAccountToken: true },
  'pod-off': { serviceAccountName: 'open', automountServiceAccountToken: false },
};

export const SHARED_OBJECTS = [
  { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'open' } },
  { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'locked' }, automountServiceAccountToken: false },
  { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, stringData: { key: 'placeholder' } },
];

/** Every user with every volume type. The offsets make every two values of any two dimensions occur together. */
export const SCENARIOS = Object.keys(USERS).flatMap((user, userIndex) => VOLUME_TYPES.map((volumeType, volumeIndex) => {
  const layout = CONTAINER_LAYOUTS[(userIndex + 2 * volumeIndex + 1) % 3];
  const automount = Object.keys(AUTOMOUNT_SETTINGS)[(userIndex + volumeIndex) % 4] as keyof typeof AUTOMOUNT_SETTINGS;
  return { name: `${user}-${volumeType}-${layout}-${automount}`, user, volumeType, layout, automount };
}));
export type Scenario = typeof SCENARIOS[number];

/** A directory with a root-owned 0660 file for each group that an fsGroup could grant, and a world-readable file. */
function createDataDirectory() {
  const groups = [0, 10001, 65532];
  const directory = createTempDirectory(Object.fromEntries([...groups, 'public'].map((name) => [name, 'data'])));
  for (const group of groups) {
    chownSync(join(directory, `${group}`), 0, group);
    chmodSync(join(directory, `${group}`), 0o660);
  }
  chmodSync(join(directory, 'public'), 0o644);
  chmodSync(directory, 0o755);
  return directory;
}

function createVolume(volumeType: Scenario['volumeType'], namespace: string, podName: string): { source: object; objects?: object[] } {
  switch (volumeType) {
    case 'empty-dir': return { source: { emptyDir: {} } };
    case 'secret': return { source: { secret: { secretName: 'keys', defaultMode: 0o440 } } };
    case 'host-path': return { source: { hostPath: { path: createDataDirectory() } } };
    case 'persistent': return {
      source: { persistentVolumeClaim: { claimName: podName } },
      objects: [createLocalVolume(namespace, podName, createDataDirectory()), createClaim(podName)],
    };
  }
}

/** The scenario's pod, and the objects that only that pod uses. */
export function createScenarioPod({ user, volumeType, layout, automount }: Scenario, namespace: string, name: string) {
  const { image, securityContext, command } = USERS[user];
  const { source, objects = [] } = createVolume(volumeType, namespace, name);
  const volumes = [{ name: 'data', ...source }, { name: 'public', secret: { secretName: 'keys' } }];
  const volumeMounts = volumes.map((volume) => ({ name: volume.name, mountPath: `/mnt/${volume.name}` }));
  const otherUser = { securityContext: { runAsUser: 2222, runAsGroup: 2222 }, volumeMounts };
  // Where it can, the init container leaves a file that only its own user and group can access.
  const writer = { ...createContainer('writer', image, 'umask 007; touch /mnt/data/written 2>/dev/null; sh -c "$PROBE"'), ...otherUser };
  const hasSeveral = layout === 'several';
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: layout === 'injected' ? INJECTION_LABELS : {} },
    spec: {
      ...AUTOMOUNT_SETTINGS[automount],
      restartPolicy: 'Never',
      securityContext,
      initContainers: hasSeveral ? [writer] : undefined,
      containers: [{ ...createContainer('app', image, command), volumeMounts }, ...hasSeveral ? [{ ...createContainer('second', image), ...otherUser }] : []],
      volumes,
    },
  };
  return { pod, objects };
}
