import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { withConstructPath } from './errors';
import { getClusterSettings } from './settings';
import { addObjectGenerator } from './synthesis/hooks';
import { throwValidationError } from '../common/errors';
import { quote } from '../common/values';

/** What the API server does with an object that violates a rule. It also records each violation in the audit log. */
export enum AdmissionAction {
  /** Admits it, and returns a warning to the client. */
  WARN = 'warn',
  /** Rejects a new violation. A workload that already has one can still scale, restart, be updated and be deleted. */
  DENY = 'deny',
}

/** Properties for an `IdentityAdmissionPolicy`. */
export interface IdentityAdmissionPolicyProps {
  /**
   * What happens to an object that violates a rule.
   *
   * @default AdmissionAction.WARN
   */
  readonly action?: AdmissionAction;

  /**
   * Whether a MutatingAdmissionPolicy gives each new pod an API token of an hour instead of a year.
   *
   * It needs Kubernetes 1.36, or 1.32 with the feature gate `MutatingAdmissionPolicy` in the `ClusterProfile`.
   *
   * @default false
   */
  readonly shortenApiToken?: boolean;

  /**
   * The ids of the rules to enforce, such as `token-subpath`. With `shortenApiToken` it may be empty.
   *
   * @default - every rule that admission can enforce
   */
  readonly rules?: string[];

  /**
   * Whether an object's suppression annotations apply.
   *
   * @default true
   */
  readonly allowSuppressions?: boolean;

  /**
   * The only namespaces to which the policies apply.
   *
   * @default - all but `kube-system`
   */
  readonly namespaces?: string[];

  /**
   * Namespaces to exclude. `kube-system` is excluded too, unless `namespaces` names it.
   *
   * @default - none
   */
  readonly excludeNamespaces?: string[];

  /**
   * Labels that a namespace must have for the policies to apply.
   *
   * @default - none
   */
  readonly namespaceLabels?: Record<string, string>;

  /**
   * The name of the policies and their bindings, which are cluster-wide.
   *
   * @default 'workload-identity'
   */
  readonly name?: string;
}

/** Enforces the rules in the API server with built-in admission policies, for the cluster of the `ClusterProfile`. */
export class IdentityAdmissionPolicy extends Construct {
  private readonly policyName: string;

  constructor(scope: Construct, id: string, props: IdentityAdmissionPolicyProps = {}) {
    super(scope, id);
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only by an app that has a policy
    const { createAdmissionPolicies, resolvePolicyOptions } = require('../admission') as typeof import('../admission');
    const settings = withConstructPath(this, () => {
      const resolved = resolvePolicyOptions(props);
      this.assertUniqueName(resolved.name);
      return resolved;
    });
    this.policyName = settings.name;
    addObjectGenerator(this, () => createAdmissionPolicies(settings, getClusterSettings(this)).map((manifest) => ({ manifest, scope: this })));
  }

  private assertUniqueName(name: string): void {
    const chart = this.node.scopes.findLast(Chart.isChart) ?? throwValidationError('the policy is not in a chart', 'pass a Chart as its scope');
    const other = chart.node.findAll().find((construct) => construct instanceof IdentityAdmissionPolicy && construct.policyName === name);
    if (other) throwValidationError(`${other.node.path} also has the name ${quote(name)}, so one would replace the other`, 'set name on one of them');
  }
}
