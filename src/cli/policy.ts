import { Command, EXIT, parseChoice, parseOptions, PROGRAM } from './command';
import { CLUSTER_OPTIONS, CLUSTER_OPTIONS_HELP, parseClusterOptions } from './input';
import { print } from './output';
import { createAdmissionPolicies } from '../admission/index';
import { ADMISSION_ACTIONS, DEFAULT_POLICY_NAME, resolvePolicyOptions } from '../admission/options';
import { throwValidationError } from '../common/errors';
import { quote } from '../common/values';
import { toYaml } from '../manifests/write';

function parseLabels(entries: readonly string[]): Record<string, string> {
  const labels = new Map<string, string>();
  for (const entry of entries) {
    const [, key, value] = /^([^=]*)=(.*)$/s.exec(entry) ?? throwValidationError(`--namespace-label ${quote(entry)} has no value`, 'write KEY=VALUE');
    if (labels.getOrInsert(key, value) !== value) throwValidationError(`--namespace-label has two values for ${quote(key)}, so no namespace matches`, 'remove one');
  }
  return Object.fromEntries(labels);
}

export const policy: Command = {
  help: `Usage: ${PROGRAM} policy [OPTIONS]

Prints admission policies that enforce the rules in the API server. It does not
contact a cluster: pipe the output to kubectl apply -f -.

Options:
  --action ACTION           warn or deny (default: warn)
  --shorten-api-token       give each new pod an API token of an hour, not a year
  --rule ID                 enforce only this rule; repeatable
  --no-rules                enforce no rule, and only shorten the API token
  --no-suppressions         disregard the suppression annotations
  -n, --namespace NAME      apply only to this namespace; repeatable
  --exclude-namespace NAME  exclude this namespace as well as kube-system; repeatable
  --namespace-label K=V     apply only to namespaces with this label; repeatable
  --name NAME               the name of the objects (default: ${DEFAULT_POLICY_NAME})
${CLUSTER_OPTIONS_HELP}

Exit status: 0 success, 2 bad usage or a cluster that does not serve a policy.
`,

  run(args) {
    const { values, positionals } = parseOptions(args, {
      ...CLUSTER_OPTIONS,
      'action': { type: 'string', default: 'warn' },
      'shorten-api-token': { type: 'boolean' },
      'rule': { type: 'string', multiple: true },
      'no-rules': { type: 'boolean' },
      'no-suppressions': { type: 'boolean' },
      'namespace': { type: 'string', short: 'n', multiple: true },
      'exclude-namespace': { type: 'string', multiple: true },
      'namespace-label': { type: 'string', multiple: true },
      'name': { type: 'string' },
    });
    if (positionals.length > 0) throwValidationError(`policy takes no argument, but got ${quote(positionals[0])}`, 'repeat an option for each of its values');
    if (values['no-rules'] && values.rule) throwValidationError('--no-rules contradicts --rule', 'remove one of them');
    const settings = resolvePolicyOptions({
      name: values.name,
      action: parseChoice('action', values.action, ADMISSION_ACTIONS),
      shortenApiToken: values['shorten-api-token'],
      rules: values['no-rules'] ? [] : values.rule,
      allowSuppressions: !values['no-suppressions'],
      namespaces: values.namespace,
      excludeNamespaces: values['exclude-namespace'],
      namespaceLabels: values['namespace-label'] && parseLabels(values['namespace-label']),
    });
    print(createAdmissionPolicies(settings, parseClusterOptions(values)).map(toYaml).join('---\n'));
    return EXIT.clean;
  },
};
