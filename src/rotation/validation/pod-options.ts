// The options for the rotator's pod. The API server would reject these values only after part of the manifests is applied.
import { createProblem, DNS_SUBDOMAIN, Problems, validateChoice } from './problems';
import { quote } from '../../common/values';
import { OS_LABEL } from '../../kubernetes/cluster';
import { CredentialDeclaration, DEFAULTS } from '../declaration';

export const TOLERATION_OPERATORS = ['Equal', 'Exists'] as const;
export const TOLERATION_EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'] as const;

const LABEL_VALUE = /^[a-z0-9](?:[\w.-]{0,61}[a-z0-9])?$/i;
const LABEL_FORMAT = 'at most 63 letters, digits and inner "-", "_" or "."';

function isQualifiedName(key: string): boolean {
  const separator = key.indexOf('/');
  return LABEL_VALUE.test(key.slice(separator + 1)) && (separator < 0 || DNS_SUBDOMAIN.test(key.slice(0, separator)));
}

export function* validatePodOptions(declaration: CredentialDeclaration): Problems {
  if (declaration.image?.trim() === '') yield createProblem(['image'], 'image is empty', `name an image with Node.js, or remove it for ${DEFAULTS.image}`);
  for (const field of ['podLabels', 'podAnnotations', 'nodeSelector'] as const) {
    for (const [key, value] of Object.entries(declaration[field] ?? {})) {
      if (!isQualifiedName(key)) yield createProblem([field, key], `${field} has the key ${quote(key)}`, `use ${LABEL_FORMAT}, with an optional prefix such as "example.com/"`);
      if (field !== 'podAnnotations' && value !== '' && !LABEL_VALUE.test(value)) yield createProblem([field, key], `${field} has the value ${quote(value)}`, `use ${LABEL_FORMAT}`);
    }
  }
  if ((declaration.nodeSelector?.[OS_LABEL] ?? 'linux') !== 'linux') yield createProblem(['nodeSelector', OS_LABEL], 'the rotator runs only on Linux', `remove ${OS_LABEL} from nodeSelector`);
  for (const [index, { key, operator = 'Equal', value, effect, tolerationSeconds }] of (declaration.tolerations ?? []).entries()) {
    const fieldPath = ['tolerations', index];
    yield* validateChoice(operator, TOLERATION_OPERATORS, [...fieldPath, 'operator'], "a toleration's operator");
    if (effect) yield* validateChoice(effect, TOLERATION_EFFECTS, [...fieldPath, 'effect'], "a toleration's effect");
    if (operator === 'Equal' && !key) yield createProblem(fieldPath, 'a toleration has no key', 'set key, or set operator to Exists');
    if (operator === 'Exists' && value) yield createProblem([...fieldPath, 'value'], 'a toleration with the operator Exists has a value', 'remove one of them');
    if (tolerationSeconds !== undefined && effect !== 'NoExecute') yield createProblem([...fieldPath, 'effect'], 'tolerationSeconds needs the effect NoExecute', 'set that effect');
  }
}
