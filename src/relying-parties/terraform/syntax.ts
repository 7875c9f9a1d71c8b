// Terraform's JSON syntax, in which every string and every key of a value is a template.
import { createHash } from 'node:crypto';
import { isObject } from '../../common/values';

const MAX_LABEL_PREFIX_LENGTH = 60;

/** An expression that Terraform is to evaluate. It must not contain text from the user. */
export class Expression {
  constructor(public readonly source: string) {}
}

/** Converts a value to JSON that Terraform reads back as that value, evaluating only each `Expression`. */
export function toTerraformValue(value: unknown): unknown {
  if (value instanceof Expression) return `\${${value.source}}`;
  if (typeof value === 'string') return escapeTemplate(value);
  if (Array.isArray(value)) return value.map(toTerraformValue);
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [escapeTemplate(key), toTerraformValue(item)])) : value;
}

function escapeTemplate(text: string): string {
  return text.replace(/([$%])\{/g, '$1$1{');
}

/**
 * The name of a block. Users' state depends on it, so it must not change between releases.
 *
 * @param readableParts what a reader of a plan needs
 * @param key what identifies the remote object
 */
export function createLabel(readableParts: readonly string[], key: readonly string[]): string {
  const prefix = readableParts.join('_').replace(/[^\w-]+/g, '-').replace(/^(?![a-z_])/i, '_').slice(0, MAX_LABEL_PREFIX_LENGTH);
  return `${prefix}_${createHash('sha256').update(JSON.stringify(key)).digest('hex').slice(0, 8)}`;
}
