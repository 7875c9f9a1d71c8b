import { ClusterProfileProps } from './cluster-profile';
import { IdentityPolicyProps, Severity } from './identity-policy';
import { throwValidationError } from '../common/errors';
import { quote, formatFieldPath } from '../common/values';
import { validateClusterSettings } from '../kubernetes/cluster';
import { checkObjects } from '../validation/engine';
import { isAtLeast, SEVERITIES, SeverityName } from '../validation/rule';
import { Suppressions } from '../validation/suppression';

/** The `properties` of the plugin's entry in `cdk8s.yaml`. */
export interface IdentityValidationProps extends IdentityPolicyProps, ClusterProfileProps {}

const PROPERTIES: readonly (keyof IdentityValidationProps)[] = ['failOn', 'suppressions', 'platform', 'kubernetesVersion', 'featureGates', 'issuer'];

/** The checker as a validation plugin, which `cdk8s synth` runs on the files that it has written. */
export class IdentityValidation {
  private readonly suppressions: Suppressions;

  constructor(private readonly props: IdentityValidationProps = {}) {
    // These come from YAML, so no compiler has seen them.
    const unknown = Object.keys(props).find((key) => !PROPERTIES.some((known) => known === key));
    if (unknown) throwValidationError(`cdk8s.yaml: IdentityValidation has no property ${quote(unknown)}`, `use ${PROPERTIES.join(', ')}`);
    if (props.failOn && !SEVERITIES.includes(props.failOn)) throwValidationError(`cdk8s.yaml: failOn cannot be ${quote(props.failOn)}`, `use ${SEVERITIES.join(', ')}`);
    validateClusterSettings(props);
    this.suppressions = new Suppressions(props.suppressions);
  }

  /** Called by cdk8s-cli with its `ValidationContext`. */
  public async validate(context: any): Promise<void> {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- apps that never read YAML should not pay to load the reader
    const { readObjectIndex }: typeof import('../manifests/index-reader') = require('../manifests/index-reader');
    const { objectIndex, errors } = readObjectIndex(context.manifests, this.props);
    if (errors.length > 0) throw new Error(errors.map(({ file, line, message }) => `${file}:${line ?? 1}: ${message}`).join('\n'));

    const isFailure = (severity: SeverityName): boolean => isAtLeast(severity, this.props.failOn ?? Severity.ERROR);
    const findings = checkObjects(objectIndex, this.suppressions)
      .filter(({ severity, suppressed }) => !suppressed && (severity !== 'info' || isFailure(severity)));
    for (const { rule, severity, message, fix, ref, fieldPath, object } of findings) {
      context.report.addViolation({
        ruleName: `${rule} (${severity})`,
        recommendation: message,
        fix,
        violatingResources: [{ resourceName: object.split('/').pop(), manifestPath: ref.file, locations: [`${formatFieldPath(fieldPath)} (line ${ref.locate(fieldPath).line})`] }],
      });
    }
    context.report.submit(findings.some(({ severity }) => isFailure(severity)) ? 'failure' : 'success');
  }
}
