import { JsonObject, readInteger, readString } from '../common/values';

/** Lifetimes, in seconds. */
export const LIFETIME = {
  /** The API server rejects less. */
  minimum: 600,
  default: 3600,
  /** The kubelet renews every token after a day, so a longer lifetime only extends the validity of a leaked token. */
  day: 86_400,
  /** The value that admission requests. For its own audience, the API server extends it to a year. */
  extended: 3607,
  year: 31_536_000,
  /** The API server rejects more. */
  limit: 2 ** 32,
} as const;

/** The kubelet renews a token when `1 / RENEWAL_DIVISOR` of its lifetime remains. */
const RENEWAL_DIVISOR = 5;
const DEFAULT_GRACE_SECONDS = 30;

export const API_ACCESS_DIRECTORY = '/var/run/secrets/kubernetes.io/serviceaccount';

/** A token as an API server with default flags issues it. */
export interface Token {
  /** Absent for the API server's own. */
  readonly audience?: string;
  /** Whether the API server accepts it. */
  readonly isApiToken: boolean;
  readonly askedSeconds: number;
  readonly trueSeconds: number;
}

/** The audiences that distributions give the API server by default. */
export const DEFAULT_API_AUDIENCES = /^(https:\/\/)?kubernetes\.default\.svc(\.cluster\.local)?$/;

/** Without `--api-audiences`, the API server's audience is the cluster's `issuer`. */
export function isApiAudience(audience: string | undefined, issuer?: string): boolean {
  return audience === undefined || audience === issuer || DEFAULT_API_AUDIENCES.test(audience);
}

export function predictToken(projection: JsonObject, issuer?: string): Token {
  const audience = readString(projection.audience);
  const askedSeconds = readInteger(projection.expirationSeconds) ?? LIFETIME.default;
  const isApiToken = isApiAudience(audience, issuer);
  const extended = askedSeconds === LIFETIME.extended && isApiToken;
  return { audience, isApiToken, askedSeconds, trueSeconds: extended ? LIFETIME.year : askedSeconds };
}

/** The minimum remaining lifetime of the token when its pod starts to terminate, after which it is not renewed. */
export function getSecondsLeftAtRenewal({ askedSeconds, trueSeconds }: Token): number {
  return Math.floor(trueSeconds - Math.min(askedSeconds - askedSeconds / RENEWAL_DIVISOR, LIFETIME.day));
}

export function getGracePeriod(spec: JsonObject): number {
  return readInteger(spec.terminationGracePeriodSeconds) ?? DEFAULT_GRACE_SECONDS;
}

/** The shortest lifetime with which a token always outlasts the pod's shutdown. */
export function getLifetimeForGracePeriod(graceSeconds: number): number {
  return graceSeconds * RENEWAL_DIVISOR;
}

/** `minSeconds`, or up to a day in a pod whose grace period needs it. */
export function getDefaultLifetime(spec: JsonObject, minSeconds: number = LIFETIME.default): number {
  return Math.min(Math.max(minSeconds, getLifetimeForGracePeriod(getGracePeriod(spec))), LIFETIME.day);
}
