// Distinguishes an unrendered template from a manifest that only has braces in its strings.

export const UNRENDERED = 'is an unrendered template; render it first, with `helm template` for example, and pass the output';

/** An action that only Helm would fill in. Prometheus, Argo and Vault have `{{ }}` of their own. */
const HELM_ACTION = /\{\{[^{}\n]{0,200}?(?:\.(?:Values|Release|Chart)\b|\b(?:include|template) ")/;

/** At the start of a line or of a value: a Jinja or ERB tag, or a placeholder such as `{NAME}`, `%NAME%` or `@NAME@`. */
const OTHER_TEMPLATE_TAG = /(?:^|[:-] )[ \t]*(?:[{<]%|[{%@][A-Z][A-Z0-9_]+[}%@])/m;

/** Whether a tag of another template language explains a syntax error at the 1-based `line`. */
export function hasOtherTemplateTag(text: string, line: number): boolean {
  return OTHER_TEMPLATE_TAG.test(text.split('\n', line).slice(-2).join('\n'));
}

export function containsHelmAction(value: unknown): boolean {
  return typeof value === 'string' && value.includes('{{') && HELM_ACTION.test(value);
}

/** The offset of the template action that explains a syntax error at `position`, if there is one. */
export function findTemplateAction(text: string, position: number): number | undefined {
  const lineStart = text.lastIndexOf('\n', position - 1) + 1;
  const previousStart = text.lastIndexOf('\n', lineStart - 2) + 1;
  const lineEnd = text.indexOf('\n', position);
  const nearby = text.slice(previousStart, lineEnd === -1 ? undefined : lineEnd);
  // Braces that open a line or a value cannot be part of a quoted string.
  const action = /(?<=^|\n|[:-] ) *\{\{/.exec(nearby) ?? HELM_ACTION.exec(nearby);
  if (action) return previousStart + action.index + action[0].indexOf('{');
  return /^\{\{/m.exec(text)?.index;
}
