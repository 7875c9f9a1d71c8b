// What each cloud requires of the cluster's issuer, beyond being an https URL.
import { throwValidationError } from '../common/errors';
import { isPlaceholder } from '../common/placeholder';
import { quote } from '../common/values';
import { SHOW_ISSUER_COMMAND } from '../kubernetes/cluster';

/** The rules of a cloud that fetches the issuer's keys from the internet. */
export interface IssuerRules {
  readonly title: string;
  readonly maxLength: number;
  readonly forbidsPort?: boolean;
}

const PRIVATE_HOSTS = [
  /^[^.:]+$|^kubernetes\.default$|\.(svc|local|localhost|internal)$/,
  /^(10\.\d+|127\.\d+|169\.254|172\.(1[6-9]|2\d|3[01])|192\.168)\.\d+\.\d+$/,
  /^\[(::1\]|f[cd]\w\w:|fe80:)/,
];

/** Issuers of managed clusters with a trailing slash dropped or added. A cloud compares `iss` exactly. */
const MISSPELLED_ISSUERS = [
  { pattern: /^https:\/\/[^/]+\.oic\.prod-aks\.azure\.com\/[^/]+\/[^/]+$/, cause: 'lacks the trailing slash of an AKS issuer' },
  { pattern: /^https:\/\/oidc\.eks\.[^/]+\/id\/[^/]+\/$/, cause: 'has a trailing slash, which an EKS issuer does not have' },
];

/** @param document what needs the issuer, as the subject of a sentence */
export function requireIssuer(issuer: string | undefined, document: string, rules?: IssuerRules): string {
  if (issuer === undefined) {
    throwValidationError(
      `${document} needs the cluster's issuer, which is not set`,
      `set issuer in the cluster profile or the blueprint, or pass --issuer to synth; ${SHOW_ISSUER_COMMAND} prints it`,
    );
  }
  validateIssuerSpelling(issuer);
  if (rules && !isPlaceholder(issuer)) validatePublicIssuer(issuer, rules);
  return issuer;
}

export function validateIssuerSpelling(issuer: string): void {
  const misspelling = MISSPELLED_ISSUERS.find(({ pattern }) => pattern.test(issuer));
  if (misspelling) {
    throwValidationError(`the issuer ${quote(issuer)} ${misspelling.cause}, so no token would match it`, `copy it exactly as ${SHOW_ISSUER_COMMAND} prints it`);
  }
}

function validatePublicIssuer(issuer: string, { title, maxLength, forbidsPort }: IssuerRules): void {
  const [, host, port] = /^https:\/\/(.*?)(:\d+)?(?:\/|$)/.exec(issuer.toLowerCase())!;
  const throwIssuerError = (cause: string): never => throwValidationError(
    `the issuer ${quote(issuer)} ${cause}`,
    `publish the cluster's discovery document and keys at a public URL that ${title} accepts, and set the API server's --service-account-issuer to it`,
  );
  if (PRIVATE_HOSTS.some((pattern) => pattern.test(host))) throwIssuerError(`has a private host, so ${title} cannot fetch its keys`);
  if (port && forbidsPort) throwIssuerError(`has a port, which ${title} does not allow`);
  if (issuer.length > maxLength) throwIssuerError(`has ${issuer.length} characters, and ${title} allows ${maxLength}`);
}
