import { throwValidationError } from '../common/errors';
import { resolveRealPath } from '../common/paths';
import { isPlaceholder } from '../common/placeholder';
import { FieldPath, omitUndefined, quote } from '../common/values';
import { Identity, TokenOptions, getTokenFile, createWorkloadIdentity } from '../kubernetes/identity';
import { RelyingParty, TokenLayout } from '../kubernetes/vendors';

/** The options of every relying party that accepts a token. */
export interface RelyingPartyOptions extends Omit<TokenOptions, 'audience' | 'tokenPath'> {
  /** Absent: the relying party's default. */
  readonly audience?: string;
}

/** The format of one option's value. */
export interface StringFormat {
  readonly pattern: RegExp;
  /** What the value must be, such as "a GUID". */
  readonly description: string;
  readonly example: string;
}

export function requireString(key: string, value: unknown, { pattern, description, example }: StringFormat, fieldPath: FieldPath = [key]): string {
  if (value === undefined) throwValidationError(`${key} is missing`, `set it to ${description}, like ${quote(example)}`, fieldPath);
  if (typeof value !== 'string' || !(pattern.test(value) || isPlaceholder(value))) throwValidationError(`${key} is ${quote(value)}, which is not ${description}`, `write it like ${quote(example)}`, fieldPath);
  return value;
}

export function validateOptionalString(key: string, value: unknown, format: StringFormat): string | undefined {
  return value === undefined ? undefined : requireString(key, value, format);
}

export function requireOneOf<Name extends string>(key: string, value: Name, names: readonly Name[]): Name {
  return names.includes(value) ? value : throwValidationError(`${key} is ${quote(value)}, which is unknown`, `use one of ${names.join(', ')}`, [key]);
}

export function validateAudienceLength(audience: string | undefined, maxLength: number, { title }: RelyingParty): void {
  if (audience && audience.length > maxLength) throwValidationError(`the audience has ${audience.length} characters, which ${title} rejects`, `use at most ${maxLength}`, ['audience']);
}

/** An undefined variable is omitted. */
type Variables = Readonly<Record<string, string | undefined>>;

/** Adds the variables that the relying party's SDKs read, including the token's path if they take it from a variable. */
export function addRelyingParty(identity: Identity, relyingParty: RelyingParty, variables: Variables): Identity {
  const env = omitUndefined(variables) as Record<string, string>;
  if (relyingParty.tokenVariable) env[relyingParty.tokenVariable] = getTokenFile(identity);
  for (const name in identity.env) {
    env[name] ??= identity.env[name];
    if (env[name] !== identity.env[name]) throwValidationError(`tokenEnv is ${name}, which the identity sets to something else`, 'choose another name, or leave tokenEnv out', ['tokenEnv']);
  }
  return { ...identity, env, relyingParty };
}

/**
 * A token for a relying party that has a webhook. The webhook reuses a volume that has its default name.
 * With any other `volumeName` it adds its own volume, so its mount path and file name must stay unused.
 */
export function createWebhookIdentity(
  name: string, relyingParty: RelyingParty & { layout: TokenLayout }, options: RelyingPartyOptions, variables: Variables,
): Identity {
  const { layout } = relyingParty;
  const { volumeName = layout.volumeName, audience = layout.audience } = options;
  const webhookLayout = volumeName === layout.volumeName ? layout : undefined;
  const { mountPath = webhookLayout?.mountPath } = options;
  const identity = createWorkloadIdentity(name, { ...options, volumeName, audience, mountPath, tokenPath: webhookLayout?.tokenPath });
  if (!webhookLayout && resolveRealPath(String(identity.mountPath)) === resolveRealPath(layout.mountPath)) {
    throwValidationError(`the webhook for ${relyingParty.title} mounts its own volume at ${quote(layout.mountPath)}, so the API server would reject the pod`, 'leave out volumeName or mountPath', ['mountPath']);
  }
  return addRelyingParty(identity, relyingParty, variables);
}
