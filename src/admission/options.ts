import { LabelSelector, LabelSelectorRequirement } from '../../imports/k8s';
import { DNS_LABEL } from '../common/dns-label';
import { throwValidationError } from '../common/errors';
import { isObject, omitUndefined, quote } from '../common/values';
import { Rule } from '../validation/rule';
import { RULES } from '../validation/rules/index';

export const ADMISSION_ACTIONS = ['warn', 'deny'] as const;
export const DEFAULT_POLICY_NAME = 'workload-identity';
export const ADMISSION_RULES = RULES.filter(({ admission }) => admission);

const SYSTEM_NAMESPACE = 'kube-system';
const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';
const LABEL_VALUE = /^([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?$/;
const LABEL_KEY = /^([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?\/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;

/** The props of `IdentityAdmissionPolicy`, and the options of the `policy` command. */
export interface PolicyOptions {
  readonly name?: string;
  readonly action?: typeof ADMISSION_ACTIONS[number];
  readonly shortenApiToken?: boolean;
  readonly rules?: readonly string[];
  readonly allowSuppressions?: boolean;
  readonly namespaces?: readonly string[];
  readonly excludeNamespaces?: readonly string[];
  readonly namespaceLabels?: Record<string, string>;
}

/** Validated options, with their defaults. */
export interface PolicySettings {
  readonly name: string;
  readonly action: typeof ADMISSION_ACTIONS[number];
  readonly shortenApiToken: boolean;
  readonly rules: readonly Rule[];
  readonly allowSuppressions: boolean;
  readonly namespaceSelector: LabelSelector;
}

/** @throws ValidationError */
export function resolvePolicyOptions(options: PolicyOptions): PolicySettings {
  const { name = DEFAULT_POLICY_NAME, action = 'warn', shortenApiToken = false, allowSuppressions = true } = options;
  assertDnsLabel('policy name', name);
  for (const key of ['rules', 'namespaces', 'excludeNamespaces'] as const) {
    if (options[key] !== undefined && !Array.isArray(options[key])) throwValidationError(`${key} is not a list`, 'pass a list of strings');
  }
  if (!ADMISSION_ACTIONS.includes(action)) throwValidationError(`the action ${quote(action)} is unknown`, `use ${ADMISSION_ACTIONS.join(' or ')}`);
  const rules = selectRules(options.rules);
  if (rules.length === 0 && !shortenApiToken) throwValidationError('the list of rules is empty, so the policy has no effect', 'name a rule, or omit the list to enforce all');
  return { name, action, shortenApiToken, rules, allowSuppressions, namespaceSelector: createNamespaceSelector(options) };
}

function assertDnsLabel(subject: string, value: string): void {
  if (typeof value !== 'string' || !DNS_LABEL.test(value)) {
    throwValidationError(`the ${subject} ${quote(value)} is not a DNS label`, 'use at most 63 lower-case letters, digits and inner dashes');
  }
}

function selectRules(ids: readonly string[] | undefined): readonly Rule[] {
  const availableIds = ADMISSION_RULES.map(({ id }) => id);
  for (const id of ids ?? []) {
    if (availableIds.includes(id)) continue;
    const cause = RULES.some((rule) => rule.id === id) ? `admission cannot enforce the rule ${quote(id)}` : `the rule ${quote(id)} is unknown`;
    throwValidationError(cause, `choose from ${availableIds.join(', ')}`);
  }
  return ADMISSION_RULES.filter(({ id }) => ids?.includes(id) ?? true);
}

function createNamespaceSelector({ namespaces, excludeNamespaces = [], namespaceLabels }: PolicyOptions): LabelSelector {
  for (const namespace of [...namespaces ?? [], ...excludeNamespaces]) assertDnsLabel('namespace', namespace);
  if (namespaces?.every((namespace) => excludeNamespaces.includes(namespace))) {
    throwValidationError('the list of namespaces is empty or wholly excluded, so the policy has no effect', 'name a namespace that is not excluded, or omit the list');
  }
  if (namespaceLabels !== undefined && !isObject(namespaceLabels)) throwValidationError('the namespace labels are not a map', 'map each key to its value');
  for (const [key, value] of Object.entries(namespaceLabels ?? {})) {
    if (!LABEL_KEY.test(key) || typeof value !== 'string' || !LABEL_VALUE.test(value)) {
      throwValidationError(`the namespace label ${quote(key)} with the value ${quote(value)} is not a valid label`, 'use at most 63 letters, digits and inner "-", "_" or "." in its name and its value');
    }
  }
  const excluded = namespaces?.includes(SYSTEM_NAMESPACE) ? excludeNamespaces : [SYSTEM_NAMESPACE, ...excludeNamespaces];
  const matchNames = (operator: string, names: readonly string[] = []): LabelSelectorRequirement[] => {
    return names.length > 0 ? [{ key: NAMESPACE_NAME_LABEL, operator, values: [...new Set(names)] }] : [];
  };
  return omitUndefined({ matchLabels: namespaceLabels && { ...namespaceLabels }, matchExpressions: [...matchNames('In', namespaces), ...matchNames('NotIn', excluded)] });
}
