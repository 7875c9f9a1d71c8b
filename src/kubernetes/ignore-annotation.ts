/** Followed by a rule's id, the key of an annotation that suppresses the rule. Its value is the reason. */
export const IGNORE_ANNOTATION = 'cdk8s-workload-identity/ignore-';

export function isReason(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== '';
}
