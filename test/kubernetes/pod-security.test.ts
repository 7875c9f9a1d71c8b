import { formatFieldPath } from '../../src/common/values';
import { findRestrictedViolations } from '../../src/kubernetes/pod-security';
import { findWorkloads } from '../../src/kubernetes/workload';
import { APP } from '../support';

const findViolations = (spec: object, metadata = {}, cluster = {}) => findRestrictedViolations(findWorkloads({ apiVersion: 'v1', kind: 'Pod', metadata, spec })[0], cluster);
const findViolationPaths = (spec: object, metadata = {}, cluster = {}) => {
  return findViolations(spec, metadata, cluster).map(({ fieldPath }) => formatFieldPath(fieldPath!));
};

/** A map with the value at a path such as `sysctls[0].name`. */
const nestValue = (path: string, value: unknown) => path.split(/[.[]/).reduceRight<any>((inner, key) => key === '0]' ? [inner] : { [key]: inner }, value);

type Case = [path: string, allowed: unknown, forbidden: unknown];

const CONTEXT: Case[] = [
  ['runAsUser', 1000, 0],
  ['runAsNonRoot', true, false],
  ['privileged', false, true],
  ['allowPrivilegeEscalation', false, true],
  ['cgroupOptions.mountMode', 'ReadOnly', 'Writable'],
  ['procMount', 'Default', 'Unmasked'],
  ['windowsOptions.hostProcess', false, true],
  ['seccompProfile.type', 'Localhost', 'Unconfined'],
  ['appArmorProfile.type', 'RuntimeDefault', 'Unconfined'],
  ['seLinuxOptions.type', 'container_engine_t', 'spc_t'],
  ['seLinuxOptions.user', '', 'system_u'],
  ['seLinuxOptions.role', '', 'system_r'],
  ['sysctls[0].name', 'net.ipv4.tcp_rmem', 'kernel.msgmax'],
  ['capabilities.add[0]', 'NET_BIND_SERVICE', 'NET_ADMIN'],
];
const HANDLERS = ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle.postStart', 'lifecycle.preStop'];
const prefixCases = (parent: string, cases: Case[]) => cases.map(([path, ...values]): Case => [`${parent}.${path}`, ...values]);
const CONTAINER: Case[] = [
  ...prefixCases('securityContext', CONTEXT),
  ['hostCgroupNamespace', false, true],
  ['ports[0].hostPort', 0, 80],
  ...HANDLERS.flatMap((handler) => prefixCases(handler, [['httpGet.host', '', '10.0.0.1'], ['tcpSocket.host', '', '10.0.0.1']])),
];

test.each<Case>([
  ['hostNetwork', false, true],
  ['hostPID', false, true],
  ['hostIPC', false, true],
  ...prefixCases('securityContext', CONTEXT),
  ...['initContainers', 'containers', 'ephemeralContainers'].flatMap((list) => prefixCases(`${list}[0]`, CONTAINER)),
])('%s may be unset or %j, and not %j', (path, allowed, forbidden) => {
  expect([undefined, null, allowed].flatMap((value) => findViolationPaths(nestValue(path, value)))).toEqual([]);
  expect(findViolationPaths(nestValue(path, forbidden))).toEqual([`spec.${path}`]);
  expect(findViolations(nestValue(path, forbidden))[0].message).toBe(`spec.${path} is ${JSON.stringify(forbidden)}, which Pod Security "restricted" forbids`);
});

test.each<[string, unknown]>([
  ['securityContext.capabilities.add', 'NET_ADMIN'],
  ['securityContext.sysctls.name', 'kernel.msgmax'],
  ['securityContext.seccompProfile[0].type', 'Unconfined'],
  ['ports.hostPort', 80],
])('a missing or extra list level does not hide %s', (path, value) => {
  expect(findViolationPaths(nestValue(`containers[0].${path}`, value))).toEqual([`spec.containers[0].${path}`]);
});

test('a volume must be of a listed type', () => {
  expect(findViolationPaths({ volumes: [{ name: 'a', emptyDir: {} }, { name: 'b', nfs: {} }] })).toEqual(['spec.volumes[1].nfs']);
});

test.each([['runtime/default', 0], ['localhost/web', 0], ['', 0], ['unconfined', 1]])('the AppArmor annotation %j has %d violations', (profile, count) => {
  const annotations = { 'container.apparmor.security.beta.kubernetes.io/app': profile, 'other': 'unconfined' };
  expect(findViolationPaths({ containers: [APP] }, { annotations })).toHaveLength(count);
});

describe('kubernetesVersion', () => {
  const countViolations = (spec: object, minorVersion: number) => findViolations(spec, {}, { kubernetesVersion: `1.${minorVersion}` }).length;
  const createSysctlSpec = (name: string) => nestValue('securityContext.sysctls[0].name', `net.ipv4.${name}`);

  test.each([
    [createSysctlSpec('ip_local_reserved_ports'), 27],
    [createSysctlSpec('tcp_keepalive_time'), 29],
    [nestValue('securityContext.seLinuxOptions.type', 'container_engine_t'), 31],
    [createSysctlSpec('tcp_wmem'), 32],
    [{ hostUsers: false, securityContext: { runAsUser: 0 } }, 35],
    [{ hostUsers: false, ...nestValue('containers[0].securityContext.runAsNonRoot', false) }, 35],
    [createSysctlSpec('tcp_slow_start_after_idle'), 37],
    [createSysctlSpec('tcp_notsent_lowat'), 37],
  ])('%j is allowed from 1.%i', (spec, minorVersion) => {
    expect([minorVersion - 1, minorVersion, 38].map((version) => countViolations(spec, version))).toEqual([1, 0, 0]);
    expect(findViolations(spec, {}, { kubernetesVersion: '1.26' })[0].fix).toContain(`kubernetesVersion of 1.${minorVersion} or later`);
  });

  test("a probe's host is forbidden from 1.34", () => {
    expect([33, 34].map((version) => countViolations(nestValue('containers[0].livenessProbe.httpGet.host', 'a'), version))).toEqual([0, 1]);
  });

  test.each([
    { securityContext: { runAsUser: 0 } },
    { hostUsers: true, securityContext: { runAsUser: 0 } },
    { hostUsers: false, ...nestValue('containers[0].securityContext.procMount', 'Unmasked') },
    nestValue('containers[0].hostCgroupNamespace', true),
    nestValue('securityContext.sysctls[0].name', 'constructor'),
  ])('%j is forbidden in 1.38', (spec) => {
    expect(countViolations(spec, 38)).toBe(1);
  });

  test('defaults to 1.34', () => {
    expect(['tcp_wmem', 'tcp_notsent_lowat'].map((name) => findViolations(createSysctlSpec(name)).length)).toEqual([0, 1]);
  });
});
