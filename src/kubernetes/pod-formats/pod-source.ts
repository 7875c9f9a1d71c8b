import { throwValidationError } from '../../common/errors';
import { FieldPath, JsonObject } from '../../common/values';

/** The assembled pods of one input may hold this many values, plus `EXPANSION_FACTOR` times as many as their objects. */
export const EXPANSION_VALUES = 250_000;
export const EXPANSION_FACTOR = 16;
/** A string counts as one more value for each of this many characters. */
const CHARACTERS_PER_VALUE = 64;

/** Like a YAML alias, a field that many pods or containers inherit multiplies the input, so the total is limited. */
export class ExpansionBudget {
  remainingValues: number = EXPANSION_VALUES;
}

/** A custom resource from which pods are assembled. */
export class PodSource {
  constructor(readonly object: JsonObject, private readonly budget: ExpansionBudget) {
    budget.remainingValues = Math.max(budget.remainingValues, 0) + EXPANSION_FACTOR * countValues(object);
  }

  /** @throws ValidationError if `value`, the field at `sourcePath`, takes the pods past the limit */
  recordUse(value: unknown, sourcePath: FieldPath): void {
    this.budget.remainingValues -= countValues(value);
    if (this.budget.remainingValues >= 0) return;
    throwValidationError(
      `its pods and containers repeat shared fields past the limit of ${EXPANSION_VALUES} values plus ${EXPANSION_FACTOR} times those of the objects`,
      'share fewer fields, or leave the file out',
      sourcePath,
    );
  }
}

function countValues(value: unknown): number {
  if (typeof value === 'string') return 1 + Math.floor(value.length / CHARACTERS_PER_VALUE);
  return typeof value === 'object' && value !== null ? Object.values(value).reduce<number>((count, child) => count + countValues(child), 1) : 1;
}
