import { JsonObject, quote, readInteger } from '../../common/values';
import { AZURE_KEYS } from '../../kubernetes/identity-keys';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { getDefaultLifetime, LIFETIME } from '../../kubernetes/token';
import { AZURE } from '../../kubernetes/vendors';
import { RequestedExpiration, Webhook } from '../../prediction/pod';
import { getSiblingPath, describeToken } from '../messages';
import { Repair } from '../repair';
import { Rule, RuleProblem } from '../rule';

const TOO_LONG = "so a leaked one stays useful long after the kubelet's daily renewal";

/** Azure's webhook rejects an invalid value, even where it adds no token. AWS's ignores it, or raises it to the minimum. */
function validateAnnotation(webhook: Webhook, { seconds }: RequestedExpiration): RuleProblem | undefined {
  const { name, relyingParty, layout, reusedVolume, containers } = webhook;
  const minSeconds = relyingParty === AZURE ? AZURE.layout.expirationSeconds : LIFETIME.minimum;
  const fix = `write a whole number of seconds from ${minSeconds} to ${LIFETIME.day}, such as "${LIFETIME.default}"`;
  if (relyingParty === AZURE) {
    return seconds !== undefined && seconds >= minSeconds && seconds <= LIFETIME.day ? undefined : { message: `so ${name} rejects the pod`, fix };
  }
  if (reusedVolume || containers.length === 0) return undefined;
  if (seconds === undefined) return { message: `which ${name} ignores, so the token lasts ${layout.expirationSeconds} s`, fix, severity: 'warning' };
  return seconds > LIFETIME.day ? { message: `more than a day for a token, ${TOO_LONG}`, fix, severity: 'warning' } : undefined;
}

/** A quoted number loses its quotes, and a lifetime below the minimum is raised to the least that suits the pod. */
function getRepair(requested: unknown, podSpec: JsonObject): Repair | undefined {
  const seconds = typeof requested === 'string' && /^[1-9]\d*$/.test(requested) ? Number(requested) : readInteger(requested);
  if (seconds === undefined || seconds > LIFETIME.limit) return undefined;
  return { type: 'setValue', value: seconds < LIFETIME.minimum ? getDefaultLifetime(podSpec, LIFETIME.minimum) : seconds };
}

export const tokenLifetime: Rule = {
  id: 'token-lifetime',
  severity: 'error',
  summary: 'A token requests less than 600 s (an error) or more than 24 hours (a warning)',
  hasRepair: true,
  volume(volume, report, podSpec = {}) {
    const fix = `set expirationSeconds to a whole number from ${LIFETIME.minimum} to ${LIFETIME.day}, such as ${LIFETIME.default}`;
    const tokens = volume.files.filter((file) => file.token);
    volume.sources.filter(({ kind }) => kind === 'serviceAccountToken').forEach(({ fields }, index) => {
      const seconds = fields.expirationSeconds ?? LIFETIME.default;
      if (hasTemplateExpression(seconds)) return;
      const isRejected = !Number.isInteger(seconds) || seconds < LIFETIME.minimum || seconds > LIFETIME.limit;
      if (!isRejected && seconds <= LIFETIME.day) return;
      const request = `${describeToken(tokens[index], volume)} requests ${quote(seconds)} s`;
      const fieldPath = getSiblingPath(tokens[index], 'expirationSeconds');
      report(isRejected
        ? { message: `${request}, which the API server rejects`, fix: typeof seconds === 'string' ? `${fix}, without quotes` : fix, fieldPath, repair: getRepair(seconds, podSpec) }
        : { message: `${request}, ${TOO_LONG}`, fix, fieldPath, severity: 'warning' });
    });
  },
  pod({ webhooks, workload, serviceAccountName }, report) {
    for (const webhook of webhooks) {
      const { requestedExpiration } = webhook;
      const problem = requestedExpiration && !hasTemplateExpression(requestedExpiration.text) && validateAnnotation(webhook, requestedExpiration);
      if (!problem) continue;
      report({
        ...problem,
        message: `${requestedExpiration.key} of ${requestedExpiration.isOnServiceAccount ? `the ServiceAccount ${quote(serviceAccountName)}` : 'the pod'} is ${quote(requestedExpiration.text)}, ${problem.message}`,
        fieldPath: requestedExpiration.isOnServiceAccount ? webhook.fieldPath : [...workload.fieldPath, 'metadata', 'annotations', requestedExpiration.key],
      });
    }
  },
  // The API server itself rejects an invalid expirationSeconds, which leaves the pod's annotation for Azure's webhook.
  admission() {
    const minSeconds = AZURE.layout.expirationSeconds;
    const isValid = `text.matches('^[+]?0*[0-9]{1,9}$') && int(text) >= ${minSeconds} && int(text) <= ${LIFETIME.day}`;
    return {
      violations: `[?variables.template.?metadata.?annotations[?'${AZURE_KEYS.expiration}']]
        .filter(text, text != '' && variables.template.metadata.?labels[?'${AZURE_KEYS.use}'].orValue('') == 'true' && !(${isValid}))
        .map(text, '${AZURE_KEYS.expiration} is "' + text + '", so the Azure webhook rejects the pod')`,
      fix: `write a whole number of seconds from ${minSeconds} to ${LIFETIME.day}`,
    };
  },
};
