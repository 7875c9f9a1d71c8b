import { selectApiVersion } from './api-versions';
import { skipBuiltInControllers, skipOperators } from './controllers';
import { hasSuppression, toVariables } from './expressions';
import { PolicySettings } from './options';
import { createSharedVariables } from './variables';
import { MatchCondition, NamedRuleWithOperations, ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding, Validation } from '../../imports/k8s';
import { CHECKED_KINDS } from '../kubernetes/checked-kinds';
import { ClusterSettings } from '../kubernetes/cluster';
import { isWorkloadKind } from '../kubernetes/workload';
import { AdmissionCheck, toCelLiteral } from '../validation/cel';

interface RuleCheck extends AdmissionCheck {
  readonly id: string;
  readonly summary: string;
  /** The variable that holds its violations. */
  readonly variableName: string;
}

/** An update cannot change the volumes of a Pod or the type of a Secret, so those are checked only on creation. */
const IMMUTABLE_KINDS = ['Pod', 'Secret'];

const OLD_PREFIX = 'old_';

/** Subresources such as `scale`, `status` and `eviction` are not matched, and neither is DELETE. */
function createResourceRules(checks: readonly RuleCheck[]): NamedRuleWithOperations[] {
  const kinds = CHECKED_KINDS.filter(({ kind }) => checks.some(({ secretType }) => secretType ? kind === 'Secret' : isWorkloadKind(kind)));
  return [...Map.groupBy(kinds, ({ group, kind }) => `${group} ${IMMUTABLE_KINDS.includes(kind)}`).values()].map((members) => ({
    apiGroups: [members[0].group],
    // Each has only v1. The wildcard turns off the controller manager's type check, which finds nothing in `dyn`
    // expressions but would compile every variable once for each validation and kind.
    apiVersions: ['*'],
    operations: IMMUTABLE_KINDS.includes(members[0].kind) ? ['CREATE'] : ['CREATE', 'UPDATE'],
    resources: members.map(({ resource }) => resource),
  }));
}

function createMatchConditions(checks: readonly RuleCheck[], isDenying: boolean): MatchCondition[] {
  const secretTypes = checks.flatMap(({ secretType }) => secretType ?? []);
  return [
    ...secretTypes.length > 0 ? [{ name: 'checked-secret-type', expression: `request.kind.kind != 'Secret' || dyn(object).type in ${toCelLiteral(secretTypes)}` }] : [],
    skipBuiltInControllers(),
    ...isDenying ? [skipOperators()] : [],
  ];
}

function listViolationVariables(checks: readonly RuleCheck[], cluster: ClusterSettings): Record<string, string> {
  return Object.assign(createSharedVariables(cluster), ...checks.map(({ variableName, variables, violations, secretType }) => ({
    ...variables,
    [variableName]: `request.kind.kind ${secretType ? '!=' : '=='} 'Secret' ? [] : ${violations}`,
  })));
}

/** The same variables for `oldObject`. They are evaluated only for an update whose new object has a violation. */
function deriveOldVariables(variables: Record<string, string>): Record<string, string> {
  // The first two alternatives consume string literals, which may hold the user's issuer.
  const reference = /"(?:[^"\\]|\\.)*"|'[^']*'|(\bvariables\.)|(\bobject\b)/g;
  return Object.fromEntries(Object.entries(variables).map(([name, expression]) => [
    OLD_PREFIX + name,
    expression.replace(reference, (text, variable?: string, object?: string) => variable ? text + OLD_PREFIX : object ? 'oldObject' : text),
  ]));
}

function createValidation({ id, summary, fix, variableName }: RuleCheck, { action, allowSuppressions }: PolicySettings): Validation {
  const violations = action === 'deny'
    ? `variables.${variableName}.filter(violation, request.operation == 'CREATE' || !(violation in variables.${OLD_PREFIX}${variableName}))`
    : `variables.${variableName}`;
  const suppressions = allowSuppressions ? ['dyn(object)', 'variables.template'].map((owner) => hasSuppression(owner, id)) : [];
  const suffix = `; ${fix} [${id}]`;
  return {
    expression: [`${violations}.size() == 0`, ...suppressions].join(' || '),
    messageExpression: `string(${violations}[0]) + ${toCelLiteral(suffix)}`,
    // The server falls back on this if a name in the message has a line break.
    message: summary + suffix,
  };
}

export function createValidatingPolicy(
  settings: PolicySettings, cluster: ClusterSettings,
): [ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding] {
  const { name, rules, namespaceSelector } = settings;
  const apiVersion = selectApiVersion('ValidatingAdmissionPolicy', cluster);
  const isDenying = settings.action === 'deny';
  const checks = rules.map(({ id, summary, admission }) => ({ ...admission!(cluster), id, summary, variableName: id.replaceAll('-', '_') }));
  const variables = listViolationVariables(checks, cluster);
  return [
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicy',
      metadata: { name },
      spec: {
        // With Fail, an evaluation error or CEL's cost limit would reject a valid object.
        failurePolicy: 'Ignore',
        matchConstraints: { namespaceSelector, resourceRules: createResourceRules(checks) },
        matchConditions: createMatchConditions(checks, isDenying),
        variables: toVariables({ ...variables, ...isDenying ? deriveOldVariables(variables) : {} }),
        validations: checks.map((check) => createValidation(check, settings)),
      },
    },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: [isDenying ? 'Deny' : 'Warn', 'Audit'] },
    },
  ];
}
