// CEL that the validating and the mutating policy share.
import { Variable } from '../../imports/k8s';
import { IGNORE_ANNOTATION } from '../kubernetes/ignore-annotation';

/** Whether `owner`, an object or a pod template, has the suppression annotation of `ruleId` with a reason. */
export function hasSuppression(owner: string, ruleId: string): string {
  return `${owner}.?metadata.?annotations[?'${IGNORE_ANNOTATION}${ruleId}'].orValue('').trim() != ''`;
}

/** Removes the line breaks and indentation of the source code. String literals contain no raw line break. */
export function formatExpression(expression: string): string {
  return expression.replace(/\n\s*(\.)?/g, (_, dot?: string) => dot ?? ' ');
}

export function toVariables(expressions: Record<string, string>): Variable[] {
  return Object.entries(expressions).map(([name, expression]) => ({ name, expression: formatExpression(expression) }));
}
