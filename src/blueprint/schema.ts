// The blueprint format. Validation, the TypeScript types and the JSON Schema all come from this definition.
//
// Users keep these files, so a release may add optional keys to a version and change nothing else about it.
import * as v from 'valibot';
import { choice, duration, fields, flag, labels, list, mode, name, optional, required, text } from './fields';
import { RELYING_PARTY_SCHEMAS } from './relying-parties';
import { credential } from './rotation';
import { source } from './sources';
import { PLATFORMS } from '../kubernetes/cluster';
import { Selector } from '../kubernetes/selector';
import { TRUST_FORMATS } from '../relying-parties/trust-record';
import { RULES } from '../validation/rules';

/** The newest version of the format. A file that names none is version 1, in every release. */
export const FORMAT_VERSION = 1;

const CONDITIONS = {
  kind: optional(name, 'The object\'s kind, such as Deployment.'),
  name: optional(name, 'The object\'s name, or a glob such as "web-*".'),
  namespace: optional(name, 'The object\'s namespace, or a glob.'),
  labels: optional(labels, 'Labels that the object itself must have, rather than its pods.'),
};

const excludedSelector: v.GenericSchema<Selector> = v.lazy(() => nestedSelector);

const SELECTOR = {
  ...CONDITIONS,
  exclude: optional(list(excludedSelector), 'Selectors for the objects to leave out. Each may match nothing.'),
};

const nestedSelector = fields(SELECTOR);

const WORKLOADS = {
  ...SELECTOR,
  optional: optional(flag, 'Whether the selector may match no workload. Default: false.'),
};

const identity = fields({
  name: required(name, 'Names the identity and its volume. The name of an inherited identity changes that one.'),
  audience: optional(text, 'The service that may accept the token.'),
  ...RELYING_PARTY_SCHEMAS,
  apiAccess: optional(v.literal(true, 'can only be true; remove it otherwise'), 'Makes this the standard directory for the API server, with a one-hour token.'),
  expiration: optional(duration, 'How long each token is valid, from 10m to 24h. Default: 1h, or longer in a pod that is slow to stop.'),
  mountPath: optional(text, 'The directory in the container. Default: /var/run/secrets/identities/VOLUME_NAME.'),
  tokenPath: optional(text, 'The token\'s path in the volume. Default: token.'),
  tokenEnv: optional(text, 'An environment variable to set to the token file\'s path.'),
  volumeName: optional(text, 'The volume\'s name in the pod. Default: the identity\'s name.'),
  mode: optional(mode, 'The mode of the files. Default: 0440 with an fsGroup, or 0444 where one would do harm.'),
  sources: optional(list(source), 'What the directory holds beside the token.'),
  oidcReceiver: optional(flag, 'Whether to write what a service that verifies the token itself must check. Default: false.'),
  tokenReviewer: optional(fields({ namespace: name, name }), 'The ServiceAccount of a service that checks the token by TokenReview, for its RBAC.'),
  attachTo: optional(list(fields({
    ...WORKLOADS,
    containers: optional(list(name), 'The containers that get it. Default: the only app container.'),
  })), 'The workloads that get the identity. A selector with kind: ServiceAccount attaches it to ServiceAccounts alone.'),
});

export const blueprintSchema = fields({
  $schema: optional(text, 'The JSON Schema, for editors.'),
  version: optional(v.literal(FORMAT_VERSION, `is not a version of the format; write ${FORMAT_VERSION}`), 'The version of the format. Default: 1.'),
  extends: optional(
    v.union([name, list(name)], 'is not a path or a list of paths; write it like ../platform/blueprint.yaml'),
    'Blueprints to build on: paths relative to this file, or installed npm packages.',
  ),
  resources: optional(list(name), 'Manifests: files or directories relative to this file, or "-" for standard input.'),
  namespace: optional(name, 'The namespace to which objects that name none will be applied.'),
  platform: optional(choice(PLATFORMS), 'What runs the pods. Default: kubernetes.'),
  kubernetesVersion: optional(text, 'The cluster\'s version, in quotes, such as "1.34".'),
  featureGates: optional(list(name), 'The feature gates that are turned on, or with =false off.'),
  issuer: optional(text, 'The issuer of the cluster\'s tokens, which some trust documents need.'),
  trustDocuments: optional(flag, 'Whether to write the trust documents, in a directory beside the manifests. Default: true if trustFormat is set.'),
  trustFormat: optional(choice(TRUST_FORMATS), 'With terraform, the trust directory is also a Terraform module. Default: json.'),
  identities: optional(list(identity), 'Tokens and projected volumes, and the workloads that get them.'),
  secure: optional(list(fields({
    ...WORKLOADS,
    apiAccess: optional(flag, 'False takes the automounted API token away. Default: it becomes a one-hour token.'),
  })), 'The workloads that must meet Pod Security "restricted".'),
  replaceAutomount: optional(list(fields(WORKLOADS)), 'Workloads whose automounted API token becomes a one-hour one, with no other change.'),
  rotation: optional(list(credential), 'Certificate authorities, signing keys and shared secrets that rotate in two phases.'),
  suppressions: optional(list(fields({
    rule: required(choice(RULES.map(({ id }) => id)), 'The rule\'s id.'),
    reason: required(name, 'Why the findings are acceptable.'),
    ...SELECTOR,
  })), 'Findings to accept.'),
});

/** A blueprint file as it is written. */
export type BlueprintFile = v.InferInput<typeof blueprintSchema>;

/** A blueprint file once it is validated, with durations in seconds. */
export type Declarations = v.InferOutput<typeof blueprintSchema>;
export type IdentityEntry = v.InferOutput<typeof identity>;
