import { editSpec, IDENTITY, REPLACE_AUTOMOUNT, SECURE } from './support';
import { listEditWarnings } from '../../src/mutation/warnings';
import { APP, createDeployment } from '../support';

const WINDOWS = { nodeSelector: { 'kubernetes.io/os': 'windows' } };
const LATEST = { kubernetesVersion: '1.38' };

test('an existing workload keeps its ServiceAccount and UID, and gets no fsGroup', () => {
  const { serviceAccountName, securityContext } = editSpec({ serviceAccountName: 'web', securityContext: { runAsUser: 101 } }, SECURE);
  expect([serviceAccountName, securityContext]).toEqual(['web', { runAsUser: 101, runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } }]);
});

test('root in a user namespace is accepted from 1.35, without the runAsNonRoot that would stop it', () => {
  const spec = { hostUsers: false, securityContext: { runAsUser: 0 } };
  expect(editSpec(spec, SECURE, LATEST).securityContext).toEqual({ runAsUser: 0, seccompProfile: { type: 'RuntimeDefault' } });
  expect(() => editSpec(spec, SECURE)).toThrow(/runAsUser is 0.*kubernetesVersion of 1.35/);
});

describe('a Windows pod', () => {
  test.each(['new', 'existing'] as const)('that is %s loses shareProcessNamespace and hostUsers', (secure) => {
    const spec = editSpec({ ...WINDOWS, shareProcessNamespace: false, hostUsers: false }, { attachments: [], secure }, LATEST);
    expect(spec).toStrictEqual({ ...WINDOWS, os: { name: 'windows' }, containers: [APP], automountServiceAccountToken: false, securityContext: { runAsNonRoot: true } });
  });

  test('that exists loses every Linux-only field', () => {
    const windowsOptions = { runAsUserName: 'ContainerUser' };
    const containers = [{ ...APP, securityContext: { windowsOptions, capabilities: { drop: ['ALL'] }, runAsGroup: 7 } }];
    const spec = editSpec({ ...WINDOWS, containers, securityContext: { fsGroup: 7, seccompProfile: { type: 'RuntimeDefault' } } }, SECURE);
    expect([spec.securityContext, spec.containers[0].securityContext]).toEqual([{ runAsNonRoot: true }, { windowsOptions }]);
  });

  test('with pod-level resources is rejected', () => {
    expect(() => editSpec({ ...WINDOWS, resources: { limits: { cpu: '1' } } }, SECURE)).toThrow('pod-level resources');
  });
});

describe('listEditWarnings', () => {
  const listMessages = (spec: object, edit = SECURE, cluster = {}) => listEditWarnings(createDeployment(spec), edit, cluster)
    .map(({ message }) => message);

  test('names the containers that become runAsNonRoot with no UID', () => {
    const initContainers = [{ ...APP, name: 'init' }, { ...APP, name: 'declared', securityContext: { runAsUser: 7 } }];
    expect(listEditWarnings(createDeployment({ initContainers }), SECURE)).toMatchObject([
      { message: expect.stringContaining('no UID is declared for containers "init", "app"'), fieldPath: ['spec', 'template', 'spec'] },
    ]);
  });

  test('is empty where secure cannot stop a container', () => {
    expect([
      ...listMessages({ securityContext: { runAsUser: 7 } }),
      ...listMessages({ securityContext: { runAsNonRoot: true } }),
      ...listMessages({}, SECURE, { platform: 'openshift' }),
      ...listMessages({ ...WINDOWS, securityContext: { windowsOptions: { runAsUserName: 'ContainerUser' } } }),
      ...listMessages({}, REPLACE_AUTOMOUNT),
      ...listMessages({}, { attachments: [], secure: 'new' }),
    ]).toEqual([]);
  });

  test('covers Windows, and root in a user namespace', () => {
    expect(listMessages(WINDOWS)).toEqual([expect.stringContaining('ContainerAdministrator')]);
    expect(listMessages({ hostUsers: false }, SECURE, LATEST)).toEqual([expect.stringContaining('drops all capabilities')]);
  });

  test("covers an explicit mode that only root can read, where the image's user is unknown", () => {
    const edit = { attachments: [{ identity: { ...IDENTITY, mode: 0o440 } }] };
    expect(listMessages({}, edit)).toEqual([expect.stringContaining('only root can read "store": its mode is 0440')]);
    expect([{ runAsNonRoot: true }, { runAsUser: 0 }, { fsGroup: 7 }]
      .flatMap((securityContext) => listMessages({ securityContext }, edit))).toEqual([]);
  });
});
