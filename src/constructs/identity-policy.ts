import { Construct } from 'constructs';
import { withConstructPath } from './errors';
import { getRegistry } from './synthesis/hooks';
import { getAppliedManifest } from '../blueprint/plan';
import { escapeControlCharacters } from '../common/escape';
import { isAtLeast } from '../validation/rule';
import { Suppressions } from '../validation/suppression';

/** How serious a finding is. */
export enum Severity {
  /** It depends on something that is not in the input, or is only advice. */
  INFO = 'info',
  /** It works, but less safely than it seems to. */
  WARNING = 'warning',
  /** It fails, or exposes a credential that does not expire in time. */
  ERROR = 'error',
}

/** Accepts one rule's findings for some objects, without editing them. */
export interface Suppression {
  /** The rule's id, such as `token-automounted`. */
  readonly rule: string;

  /** Why the findings are acceptable. */
  readonly reason: string;

  /**
   * The objects' kind.
   *
   * @default - any
   */
  readonly kind?: string;

  /**
   * The object's name.
   *
   * @default - any
   */
  readonly name?: string;

  /**
   * The objects' namespace.
   *
   * @default - any
   */
  readonly namespace?: string;

  /**
   * Labels that the objects themselves must have.
   *
   * @default - any
   */
  readonly labels?: Record<string, string>;
}

/** Properties for an `IdentityPolicy`. */
export interface IdentityPolicyProps {
  /**
   * The least severity that fails the synthesis. Warnings below it are printed to standard error.
   *
   * @default Severity.ERROR
   */
  readonly failOn?: Severity;

  /**
   * Findings to accept in objects that cannot be annotated, such as those of a Helm chart.
   *
   * @default - none
   */
  readonly suppressions?: Suppression[];
}

/** Runs the checker's rules over everything in its scope, an app or a chart, before any manifest is written. */
export class IdentityPolicy extends Construct {
  constructor(scope: Construct, id: string = 'IdentityPolicy', props: IdentityPolicyProps = {}) {
    super(scope, id);
    const suppressions = withConstructPath(this, () => new Suppressions(props.suppressions));
    getRegistry(this).policies.push({
      construct: this,
      evaluate: (findings, warn) => findings.flatMap(({ ref, severity, rule, message, fix, suppressed }) => {
        if (suppressed || suppressions.reasonFor(rule, getAppliedManifest(ref))) return [];
        const line = escapeControlCharacters(`${ref.description}: ${severity}: ${message}; ${fix} [${rule}]`);
        if (isAtLeast(severity, props.failOn ?? Severity.ERROR)) return line;
        if (severity === 'warning') warn(line);
        return [];
      }),
    });
  }
}
