import { Origin } from './origin';
import { Plan, PlannedIdentity } from './plan';
import { suggestChoice } from '../common/suggest';
import { JsonObject, quote } from '../common/values';
import { Selector, matchesSelector } from '../kubernetes/selector';
import { SelectorIndex } from '../kubernetes/selector-index';
import { getObjectName } from '../kubernetes/workload';
import { InputError } from '../manifests/input-error';

/** One selector of a blueprint, and what it asks for the workloads that it matches. */
export interface Target {
  readonly selector: Selector & { readonly optional?: boolean };
  readonly origin: Origin;
  readonly identity?: PlannedIdentity;
  readonly containers?: readonly string[];
  readonly secure?: boolean;
  readonly replaceAutomount?: boolean;
  /** Whether the workload needs the API token that it had. The last blueprint to say so decides. */
  readonly apiAccess?: boolean;
}

/** Adds what the selectors that match one workload request to what constructs have requested for it. */
export function mergePlan(targets: readonly Target[], declared: Plan = { attachments: [] }): Plan {
  const attachments = [...declared.attachments, ...targets.flatMap(({ identity, containers }) => identity ? { identity, containers } : [])];
  // A Secure workload has never had an automounted token.
  if (declared.secure === 'new') return { ...declared, attachments };
  const isSecured = targets.some(({ secure }) => secure);
  const keepsApiAccess = targets.findLast(({ apiAccess }) => apiAccess !== undefined)?.apiAccess ?? true;
  const replaceAutomount = keepsApiAccess && (isSecured || targets.some((target) => target.replaceAutomount));
  return { attachments, secure: isSecured ? 'existing' : undefined, replaceAutomount };
}

/** A selector matches a ServiceAccount only if it names that kind, and only to attach an identity. */
function isServiceAccountTarget({ selector, identity }: Target): boolean {
  return selector.kind === 'ServiceAccount' && identity !== undefined;
}

/** Matches objects with a blueprint's selectors, and remembers which selectors found none. */
export class Selection {
  public readonly hasServiceAccountTargets: boolean;

  private readonly index: SelectorIndex<Target>;
  private readonly serviceAccountIndex: SelectorIndex<Target>;
  private readonly unmatched: Set<Target>;
  private readonly workloads: JsonObject[] = [];
  private readonly serviceAccounts: JsonObject[] = [];

  constructor(targets: readonly Target[]) {
    this.hasServiceAccountTargets = targets.some(isServiceAccountTarget);
    this.index = new SelectorIndex(targets);
    this.serviceAccountIndex = new SelectorIndex(targets.filter(isServiceAccountTarget));
    this.unmatched = new Set(targets.filter(({ selector }) => !selector.optional));
  }

  /** @param workload of which the kind and metadata are read */
  public match(workload: JsonObject): Target[] {
    return this.recordMatches(this.index.findMatches(workload), workload, this.workloads);
  }

  public matchServiceAccount(serviceAccount: JsonObject): Target[] {
    return this.recordMatches(this.serviceAccountIndex.findMatches(serviceAccount), serviceAccount, this.serviceAccounts);
  }

  /** One for each selector that has matched nothing. */
  public listUnmatchedErrors(): InputError[] {
    return [...this.unmatched].map((target, index) => {
      const { selector, origin } = target;
      const [noun, candidates] = isServiceAccountTarget(target) ? ['ServiceAccount', this.serviceAccounts] : ['workload', this.workloads];
      const fix = index < MAX_SUGGESTION_COUNT ? this.suggestNearMiss(selector, candidates) : undefined;
      return origin.createError(`the selector ${formatSelector(selector)} matches no ${noun}; ${fix ?? 'correct it, or add optional: true if that is expected'}`);
    });
  }

  private recordMatches(targets: Target[], { kind, metadata }: JsonObject, candidates: JsonObject[]): Target[] {
    if (this.unmatched.size > 0) {
      candidates.push({ kind, metadata });
      for (const target of targets) this.unmatched.delete(target);
    }
    return targets;
  }

  /** The fix, where one key of the selector is all that keeps it from matching. */
  private suggestNearMiss(selector: Selector, candidates: readonly JsonObject[]): string | undefined {
    const matchWithout = (key: keyof Selector): JsonObject[] => candidates.filter(
      (candidate) => matchesSelector({ ...selector, [key]: undefined }, candidate),
    );
    if (selector.exclude && matchWithout('exclude').length > 0) return 'its exclude covers all that it matches, so narrow that, or add optional: true';
    if (selector.namespace !== undefined && matchWithout('namespace').some(({ metadata }) => !metadata?.namespace)) {
      return 'the manifests name no namespace, so set namespace in the blueprint or pass --namespace';
    }
    for (const [key, getValue] of [['name', getObjectName], ['kind', ({ kind }: JsonObject): string => kind]] as const) {
      const others = selector[key] === undefined ? [] : [...new Set(matchWithout(key).map(getValue))];
      if (others.length > 0) return `for ${key}, ${suggestChoice(selector[key], others)} (or add optional: true)`;
    }
    return undefined;
  }
}

/** Looking for a near miss goes through every workload. */
const MAX_SUGGESTION_COUNT = 20;

function formatSelector({ kind, name, namespace, labels, exclude }: Selector): string {
  return quote({ kind, name, namespace, labels, exclude });
}
