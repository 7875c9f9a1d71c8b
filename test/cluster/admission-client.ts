// Requests to the test cluster's API server over one connection. Unlike kubectl, it attributes each warning to its object.
import { once } from 'node:events';
import { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { json } from 'node:stream/consumers';
import { apply, GATES, kubectl, toListJson, VERSION, waitUntil } from './cluster';
import { createAdmissionPolicies } from '../../src/admission';
import { PolicyOptions, resolvePolicyOptions } from '../../src/admission/options';
import { createPod } from '../admission/pods';

const { clusters: [{ cluster }], users: [{ user }] } = JSON.parse(kubectl(['config', 'view', '--raw', '--flatten', '--minify', '-o', 'json']));
const [ca, cert, key] = [cluster['certificate-authority-data'], user['client-certificate-data'], user['client-key-data']].map((data) => data && atob(data));
const agent = new Agent({ ca, cert, key, keepAlive: true, timeout: 5000 });

const servedResources = kubectl(['api-resources', '--api-group=admissionregistration.k8s.io', '-o', 'name']);
export const SERVES_VALIDATING_POLICY = servedResources.includes('validatingadmissionpolicies');
export const SERVES_MUTATING_POLICY = servedResources.includes('mutatingadmissionpolicies');

/** Creates `object` as a dry run. `messages` are the warnings, and the error if the server rejects it. */
export async function createDryRun(namespace: string, object: any, headers: Record<string, string | string[]> = {}) {
  const path = `/${object.apiVersion === 'v1' ? 'api' : 'apis'}/${object.apiVersion}/namespaces/${namespace}/${object.kind.toLowerCase()}s?dryRun=All`;
  const outgoing = request(cluster.server + path, { method: 'POST', agent, headers: { 'content-type': 'application/json', ...headers } });
  const [response] = await once(outgoing.end(JSON.stringify({ ...object, metadata: { ...object.metadata, namespace } })), 'response') as [IncomingMessage];
  const body = await json(response) as any;
  const isAdmitted = response.statusCode === 201;
  const messages: string[] = [...response.headersDistinct.warning ?? [], ...isAdmitted ? [] : [body.message]];
  return { isAdmitted, body, messages, ruleIds: messages.flatMap((message) => /AdmissionPolicy.* \[([a-z-]+)\]"?$/s.exec(message)?.[1] ?? []).sort() };
}

/** The policies of `namespace` alone, named after it. */
export function createPolicies(namespace: string, options: PolicyOptions = {}, issuer?: string) {
  return createAdmissionPolicies(
    resolvePolicyOptions({ name: namespace, namespaces: [namespace], ...options }), { kubernetesVersion: VERSION, featureGates: GATES, issuer },
  );
}

/** The server then reports an evaluation error, which would otherwise look like a clean result. */
export function withFailurePolicyFail([policy, binding]: any[]) {
  return [{ ...policy, spec: { ...policy.spec, failurePolicy: 'Fail' } }, binding];
}

/** Applies `policies`, and waits until the API server has loaded each of them. */
export async function installPolicies(namespace: string, policies: any[]) {
  apply(namespace, policies);
  const kinds = policies.map(({ kind }) => kind);
  await waitUntil(async () => {
    if (kinds.includes('ValidatingAdmissionPolicy') && (await createDryRun(namespace, createPod({ mount: { subPath: 'token' } }))).ruleIds.length === 0) {
      throw new Error(`the validating policy of ${namespace} has no effect`);
    }
    if (kinds.includes('MutatingAdmissionPolicy') && getInjectedLifetime((await createDryRun(namespace, createPod({ spec: { automountServiceAccountToken: true } }))).body) !== 3600) {
      throw new Error(`the mutating policy of ${namespace} has no effect`);
    }
  }, 60);
}

export function deletePolicies(policies: object[]) {
  kubectl(['delete', '--ignore-not-found', '-f', '-'], toListJson(policies));
}

/** Installs the policies for the enclosing `describe`. */
export function usePolicies(namespace: string, create: () => object[]) {
  beforeAll(() => installPolicies(namespace, create()));
  afterAll(() => deletePolicies(create()));
}

export function getInjectedLifetime(pod: any) {
  return pod.spec?.volumes.find(({ name }: any) => name.startsWith('kube-api-access-'))?.projected.sources[0].serviceAccountToken.expirationSeconds;
}
