/** `${NAME}` (OpenShift, Flux, envsubst), `$(params.name)` (Tekton) and `{{name}}` (Argo Workflows). */
const TEMPLATE_EXPRESSION = /\$[{(]|\{\{/;

/** Whether `value` holds an expression that a tool replaces before the pod is created. */
export function hasTemplateExpression(value: unknown): boolean {
  return typeof value === 'string' && TEMPLATE_EXPRESSION.test(value);
}
