import { App, Chart, Testing } from 'cdk8s';
import { AdmissionAction, ClusterProfile, IdentityAdmissionPolicy } from '../../src';
import { toCelLiteral } from '../../src/validation/cel';
import { parseObjects } from '../blueprint/support';
import { runCommand } from '../cli/program';

function synthesize(props = {}, profile = {}) {
  const chart = Testing.chart();
  new IdentityAdmissionPolicy(chart, 'policy', props);
  ClusterProfile.set(chart, profile);
  return Testing.synth(chart);
}

const ISSUER = 'https://oidc.example.com/object/variables.id';

test('by default it warns and audits, ignores its own errors, and excludes kube-system', () => {
  expect(synthesize()).toMatchObject([
    {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingAdmissionPolicy',
      spec: {
        failurePolicy: 'Ignore',
        matchConstraints: { namespaceSelector: { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['kube-system'] }] } },
      },
    },
    { kind: 'ValidatingAdmissionPolicyBinding', spec: { policyName: 'workload-identity', validationActions: ['Warn', 'Audit'] } },
  ]);
});

test('the manifests of one rule under deny, with shortenApiToken', () => {
  expect(synthesize({ action: AdmissionAction.DENY, shortenApiToken: true, rules: ['token-extended-lifetime'] })).toMatchSnapshot();
});

test.each([
  [[], {}, {}],
  [['--no-rules', '--shorten-api-token'], { rules: [], shortenApiToken: true }, {}],
  [
    [
      '--action=deny', '--shorten-api-token', '--rule=static-token', '--rule=token-extended-lifetime', '--no-suppressions', '--name=strict',
      '-n', 'shop', '-n', 'kube-system', '--exclude-namespace=legacy', '--namespace-label=example.com/tier=true', '--rule=platform-mismatch',
      '--kubernetes-version=1.34', '--feature-gates=MutatingAdmissionPolicy', `--issuer=${ISSUER}`, '--platform=windows',
    ],
    {
      action: 'deny',
      shortenApiToken: true,
      rules: ['token-extended-lifetime', 'static-token', 'platform-mismatch'],
      allowSuppressions: false,
      name: 'strict',
      namespaces: ['shop', 'kube-system'],
      excludeNamespaces: ['legacy'],
      namespaceLabels: { 'example.com/tier': 'true' },
    },
    { kubernetesVersion: '1.34', featureGates: ['MutatingAdmissionPolicy'], issuer: ISSUER, platform: 'windows' },
  ],
])('the command and the construct emit the same objects (%#)', (args, props, profile) => {
  const { stdout, ...result } = runCommand(['policy', ...args]);
  expect(result).toEqual({ status: 0, stderr: '' });
  expect(parseObjects(stdout)).toEqual(synthesize(props, profile));
});

test.each([
  [{ excludeNamespaces: ['legacy'] }, ['NotIn kube-system,legacy']],
  [{ namespaces: ['shop'] }, ['In shop', 'NotIn kube-system']],
  [{ namespaces: ['kube-system'] }, ['In kube-system']],
])('%j selects the namespaces %j in both policies', (props, expected) => {
  const [validating, , mutating] = synthesize({ ...props, shortenApiToken: true });
  for (const { spec } of [validating, mutating]) {
    expect(spec.matchConstraints.namespaceSelector.matchExpressions.map(({ operator, values }: any) => `${operator} ${values}`)).toEqual(expected);
  }
});

test('it matches only the kinds that its rules check', () => {
  expect(synthesize({ rules: ['static-token'] })[0].spec.matchConstraints.resourceRules).toMatchObject([{ operations: ['CREATE'], resources: ['secrets'] }]);
});

test('without suppressions, no expression reads their annotations', () => {
  expect(JSON.stringify(synthesize({ allowSuppressions: false, shortenApiToken: true }))).not.toContain('/ignore-');
});

test('the issuer is the same text in the expressions for the old object', () => {
  const [{ spec }] = synthesize({ action: AdmissionAction.DENY }, { issuer: ISSUER });
  expect(spec.variables.find(({ name }: any) => name === 'old_token_extended_lifetime').expression).toContain(toCelLiteral(ISSUER));
});

describe('the API versions', () => {
  const GATES = ['MutatingAdmissionPolicy'];

  test.each([
    [undefined, [], 'v1'], ['1.32', GATES, 'v1alpha1'], ['1.33', GATES, 'v1alpha1'], ['v1.34.3', GATES, 'v1beta1'], ['1.35', GATES, 'v1beta1'], ['1.36', [], 'v1'], ['1.38', GATES, 'v1'],
  ])('Kubernetes %s with the gates %j gets the mutating policy in %s', (kubernetesVersion, featureGates, version) => {
    const objects = synthesize({ shortenApiToken: true }, { kubernetesVersion, featureGates });
    expect(objects.map(({ apiVersion }) => apiVersion.split('/')[1])).toEqual(['v1', 'v1', version, version]);
  });

  test('Kubernetes 1.29 with its gate gets the validating policy in v1beta1', () => {
    expect(synthesize({}, { kubernetesVersion: '1.29', featureGates: ['ValidatingAdmissionPolicy'] })[0].apiVersion).toBe('admissionregistration.k8s.io/v1beta1');
  });

  test.each([
    ['1.28', ['ValidatingAdmissionPolicy'], /1\.28 serves no ValidatingAdmissionPolicy .*upgrade to 1\.30/],
    ['1.29', [], /feature gate ValidatingAdmissionPolicy is off/],
    ['1.31', GATES, /1\.31 serves no MutatingAdmissionPolicy .*upgrade to 1\.36/],
    ['1.35', [], /^test\/policy: .* MutatingAdmissionPolicy is off.*--runtime-config=admissionregistration\.k8s\.io\/v1beta1=true/],
    ['1.36', ['MutatingAdmissionPolicy=false'], /MutatingAdmissionPolicy is off/],
    [undefined, GATES, /declare the Kubernetes version/],
  ])('Kubernetes %s with the gates %j fails the synthesis', (kubernetesVersion, featureGates, message) => {
    expect(() => synthesize({ shortenApiToken: true }, { kubernetesVersion, featureGates })).toThrow(message);
  });

  test("follow the app's profile that was set earlier, in every synthesis", () => {
    const app = new App();
    ClusterProfile.set(app, { kubernetesVersion: '1.34', featureGates: GATES });
    new IdentityAdmissionPolicy(new Chart(app, 'platform'), 'policy', { shortenApiToken: true });
    const manifests = app.synthYaml();
    expect(manifests).toContain('admissionregistration.k8s.io/v1beta1');
    expect(app.synthYaml()).toBe(manifests);
  });
});

test.each([
  [{ action: 'Deny' }, 'the action "Deny" is unknown'],
  [{ name: 'My Policy' }, 'the policy name "My Policy" is not a DNS label'],
  [{ rules: ['subpath'] }, 'the rule "subpath" is unknown; choose from token-subpath'],
  [{ rules: ['key-missing'] }, 'admission cannot enforce the rule "key-missing"'],
  [{ rules: [] }, 'the list of rules is empty'],
  [{ namespaces: [] }, 'the list of namespaces is empty'],
  [{ namespaces: ['shop'], excludeNamespaces: ['shop'] }, 'wholly excluded'],
  [{ excludeNamespaces: ['team-*'] }, 'the namespace "team-*" is not a DNS label'],
  [{ excludeNamespaces: 'legacy' }, 'excludeNamespaces is not a list'],
  [{ namespaceLabels: { 'a b': 'c' } }, 'is not a valid label'],
])('the props %j are rejected', (props, message) => {
  expect(() => synthesize(props)).toThrow(message);
});

test('two policies of one chart cannot have one name', () => {
  const chart = Testing.chart();
  new IdentityAdmissionPolicy(chart, 'first');
  new IdentityAdmissionPolicy(chart, 'second', { name: 'strict' });
  expect(() => new IdentityAdmissionPolicy(chart, 'third')).toThrow('test/third: test/first also has the name "workload-identity"');
});

test.each([
  [['--action=audit'], '--action cannot be "audit"'],
  [['--exclude-namespace', 'a', 'b'], 'policy takes no argument, but got "b"'],
  [['--namespace-label=tier'], 'has no value'],
  [['--namespace-label=tier=a', '--namespace-label=tier=b'], 'two values for "tier"'],
  [['--no-rules', '--rule=static-token'], 'contradicts'],
  [['--shorten-api-token', '--kubernetes-version=1.34'], 'MutatingAdmissionPolicy is off'],
])('the command rejects %j and prints no manifest', (args, message) => {
  expect(runCommand(['policy', ...args])).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
