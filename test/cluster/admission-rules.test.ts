// The validating policy and the checker report the same rules.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart, Testing } from 'cdk8s';
import { createDryRun, createPolicies, SERVES_VALIDATING_POLICY, usePolicies, withFailurePolicyFail } from './admission-client';
import { apply, getObject, useNamespace, waitUntil } from './cluster';
import { ADMISSION_RULES } from '../../src/admission/options';
import { isWorkloadKind } from '../../src/kubernetes/workload';
import { GENERATED_ISSUER, generateWorkloads } from '../admission/generated-workloads';
import { createObject, WORKLOAD_KINDS } from '../admission/pods';
import { parseObjects, synth, synthFile } from '../blueprint/support';
import { listCodeBlocks, readProjectFile, ROOT } from '../markdown';
import { createServiceAccount } from '../rules/cases';
import { getFindings } from '../support';

const RULE_IDS = ADMISSION_RULES.map(({ id }) => id);

function getExpectedRuleIds(object: object) {
  const errors = getFindings([object], { issuer: GENERATED_ISSUER }).filter(({ severity, suppressed }) => severity === 'error' && !suppressed);
  return RULE_IDS.filter((id) => errors.some(({ rule }) => rule === id)).sort();
}

const isMatched = ({ kind }: any) => isWorkloadKind(kind) || kind === 'Secret';

(SERVES_VALIDATING_POLICY ? describe : describe.skip)('a policy that warns', () => {
  const namespace = useNamespace('admission-rules');
  const createServiceAccounts = (names: string[]) => apply(namespace, [...new Set(names)].map((name) => createServiceAccount({}, { name })));
  beforeAll(() => createServiceAccounts(['web']));
  usePolicies(namespace, () => withFailurePolicyFail(createPolicies(namespace, {}, GENERATED_ISSUER)));

  /** The rule ids of each object that the API server's own validation accepts. */
  async function assertAgreement(objects: any[]) {
    const results: string[][] = [];
    for (const object of objects) {
      const { isAdmitted, body, messages, ruleIds } = await createDryRun(namespace, object);
      if (!isAdmitted) continue;
      const errors = messages.filter((message) => message.includes('AdmissionPolicy') && !/\]"$/.test(message));
      // The policy sees a Pod after the ServiceAccount plugin has mounted its token.
      const checked = object.kind === 'Pod' ? { ...object, spec: body.spec } : object;
      const manifest = JSON.stringify(object);
      expect({ manifest, ruleIds, errors }).toEqual({ manifest, ruleIds: getExpectedRuleIds(checked), errors: [] });
      results.push(ruleIds);
    }
    return results;
  }

  test('has no warning in its status', async () => {
    const { status } = await waitUntil(() => {
      const policy = getObject(namespace, 'validatingadmissionpolicy', namespace);
      expect(policy.status.observedGeneration).toBe(policy.metadata.generation);
      return policy;
    });
    expect(status.typeChecking.expressionWarnings).toBeUndefined();
  });

  test.each(WORKLOAD_KINDS)('gives the author of a %s the rule and the fix', async (kind) => {
    expect(await createDryRun(namespace, createObject(kind))).toMatchObject({ isAdmitted: true, messages: [] });
    expect(await createDryRun(namespace, createObject(kind, { mount: { subPath: 'token' } }))).toMatchObject({
      isAdmitted: true,
      messages: [expect.stringMatching(/container .+app.+ mounts the token in volume .+id.+; remove subPath .+ \[token-subpath\]/)],
    });
  });

  test('agrees with the checker on the examples of the rules page', async () => {
    const examples = listCodeBlocks(readProjectFile('docs/rules.md'), 'yaml').flatMap((text) => parseObjects(`apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n${text}`));
    expect((await assertAgreement(examples.filter(isMatched))).flat()).toEqual(expect.arrayContaining(['token-subpath', 'token-extended-lifetime', 'static-token', 'mode-invalid', 'path-conflict']));
  });

  test('agrees with the checker on generated workloads', async () => {
    const count = Number(process.env.ADMISSION_WORKLOADS ?? 1000);
    const results = await assertAgreement(await generateWorkloads(count, 3607));
    expect(results.length).toBeGreaterThan(count * 0.7);
    expect(results.filter((ruleIds) => ruleIds.length === 0).length).toBeGreaterThan(count * 0.1);
    expect(RULE_IDS.filter((id) => results.filter((ruleIds) => ruleIds.includes(id)).length < count / 100)).toEqual(['static-token']);
  });

  test('admits what the constructs and the blueprints emit, with no warning', async () => {
    const examples = readdirSync(join(ROOT, 'examples'), { recursive: true, encoding: 'utf8' })
      // That example needs an AWS CDK app as well.
      .filter((file) => file.endsWith('/main.ts') && !file.startsWith('aws-cdk/'));
    const constructed = examples.flatMap((file) => {
      const [, createChart] = Object.entries(jest.requireActual<Record<string, (app: App) => Chart>>(join(ROOT, 'examples', file))).find(([name]) => name.endsWith('Chart'))!;
      return Testing.synth(createChart(Testing.app()));
    });
    const everyEdit = `namespace: ${namespace}
rotation: [{name: mesh, kind: CertificateAuthority, certificates: [{name: api-tls, dnsNames: [api]}]}]
identities:
- {name: tls, mountPath: /var/run/tls, sources: [{certificate: api-tls}], attachTo: [{}]}
- {name: store, audience: store, attachTo: [{}]}
- {name: uploads, aws: {roleArn: "arn:aws:iam::111122223333:role/uploader"}, attachTo: [{}]}
secure: [{name: secured}]
replaceAutomount: [{name: plain}]`;
    const inputs = ['secured', 'plain'].flatMap((name) => WORKLOAD_KINDS.map((kind) => createObject(kind, { metadata: { name }, spec: { serviceAccountName: 'web', automountServiceAccountToken: undefined } })));
    const edited = synth(everyEdit, inputs);
    expect(edited.errors).toEqual([]);
    const objects = [...constructed, ...edited.objects, ...synthFile(join(ROOT, 'examples/pipeline/blueprint.yaml')).objects];
    createServiceAccounts(objects.filter(({ kind }) => kind === 'ServiceAccount').map(({ metadata }) => metadata.name));
    expect(objects.filter(isMatched).length).toBeGreaterThan(30);
    for (const object of objects.filter(isMatched)) {
      const { messages } = await createDryRun(namespace, object);
      expect([object.kind, object.metadata.name, ...messages]).toEqual([object.kind, object.metadata.name]);
    }
  });
});
