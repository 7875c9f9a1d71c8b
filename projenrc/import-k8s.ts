// Writes imports/k8s.d.ts from the OpenAPI document of the cluster that `npx projen import` starts.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { compile, JSONSchema } from 'json-schema-to-typescript';

/** The kinds that the library reads or writes, by group and version. */
const KINDS = {
  'core.v1': ['Pod', 'ServiceAccount', 'Secret', 'ConfigMap', 'Event'],
  'apps.v1': ['Deployment', 'StatefulSet', 'DaemonSet'],
  'batch.v1': ['Job', 'CronJob'],
  'rbac.v1': ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'],
  'admissionregistration.v1': ['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding'],
  'admissionregistration.v1beta1': ['MutatingAdmissionPolicy', 'MutatingAdmissionPolicyBinding'],
};

function getFromServer(path: string): string {
  return execFileSync('kubectl', ['get', '--raw', path], { encoding: 'utf8', maxBuffer: 2 ** 28 });
}

/** Names each definition by the last part of its id and drops the prose. */
function reviveDefinitions(key: string, value: unknown): unknown {
  if (key === 'description' && typeof value === 'string') return undefined;
  if (key !== 'definitions') return value;
  return Object.fromEntries(Object.entries(value as Record<string, JSONSchema>).map(([id, schema]) => [id, { ...schema, title: id.split('.').pop() }]));
}

async function main(): Promise<void> {
  const { definitions } = JSON.parse(getFromServer('/openapi/v2'), reviveDefinitions);
  const { gitVersion } = JSON.parse(getFromServer('/version'));
  const oneOf = Object.entries(KINDS).flatMap(([group, kinds]) => kinds.map((kind) => ({ $ref: `#/definitions/io.k8s.api.${group}.${kind}` })));
  const types = await compile({ oneOf, definitions }, 'KubernetesObject', {
    additionalProperties: false,
    bannerComment: `// Generated from the OpenAPI document of Kubernetes ${gitVersion} (Apache-2.0) by \`npx projen import\`. Do not edit.`,
    style: { singleQuote: true },
  });
  writeFileSync('imports/k8s.d.ts', types);
}

void main();
