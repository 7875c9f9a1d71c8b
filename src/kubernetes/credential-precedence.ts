// The environment variables that each relying party's SDK prefers to a workload identity.
import { ObjectLookup } from './referenced-objects';
import { AWS_IRSA, AZURE, EKS_POD_IDENTITY, GOOGLE_CREDENTIALS_VARIABLE, RelyingParty, VAULT } from './vendors';
import { FieldPath, JsonObject, quote, readObjectArray, readString } from '../common/values';

/** A variable of a container that makes the SDK ignore an identity. Its value is never exposed. */
export interface CredentialOverride {
  readonly variable: string;
  /** The entry of `env` or `envFrom`, relative to the container. */
  readonly fieldPath: FieldPath;
  /** What the override depends on that is not in the input. */
  readonly uncertaintyReason?: string;
}

/** A non-empty variable. `value` is absent unless it is a literal. */
interface VariableDefinition extends Omit<CredentialOverride, 'variable'> {
  readonly value?: string;
}

type VariableResolver = (name: string) => VariableDefinition | undefined;

interface CredentialPrecedence {
  readonly variables: readonly string[];
  /** Whether the container's other settings make the SDK use the identity regardless. */
  readonly isDisabled?: (resolve: VariableResolver) => boolean;
}

/** The identity that GKE's metadata server supplies. It has no token, so it is not among `RELYING_PARTIES`. */
export const GKE_METADATA_SERVER: RelyingParty = { title: "GKE's metadata server" };

// Google's federation has no entry: it sets GOOGLE_APPLICATION_CREDENTIALS, the first source of Application Default Credentials.
const PRECEDENCE = new Map<RelyingParty, CredentialPrecedence>([
  // The default credential chain: static keys, then web identity, then the container endpoint.
  [AWS_IRSA, { variables: ['AWS_ACCESS_KEY_ID'] }],
  [EKS_POD_IDENTITY, { variables: ['AWS_ACCESS_KEY_ID', AWS_IRSA.tokenVariable] }],
  // DefaultAzureCredential tries EnvironmentCredential before WorkloadIdentityCredential, unless AZURE_TOKEN_CREDENTIALS selects one.
  [AZURE, {
    variables: ['AZURE_CLIENT_SECRET', 'AZURE_CLIENT_CERTIFICATE_PATH', 'AZURE_PASSWORD'],
    isDisabled: (resolve) => /^(WorkloadIdentity|ManagedIdentity)Credential$/i.test(resolve('AZURE_TOKEN_CREDENTIALS')?.value?.trim() ?? ''),
  }],
  [GKE_METADATA_SERVER, { variables: [GOOGLE_CREDENTIALS_VARIABLE] }],
  // Vault's CLI prefers VAULT_TOKEN to the token of a login. Bank-Vaults reads the value `vault:login` as a request to log in.
  [VAULT, { variables: ['VAULT_TOKEN'], isDisabled: (resolve) => resolve('VAULT_TOKEN')?.value === 'vault:login' }],
]);

/** The variables of `container`, from `env` or `envFrom`, that the SDK of `relyingParty` prefers to its identity. */
export function findCredentialOverrides(relyingParty: RelyingParty, container: JsonObject, lookup: ObjectLookup): CredentialOverride[] {
  const precedence = PRECEDENCE.get(relyingParty);
  const resolve: VariableResolver = (name) => resolveVariable(name, container, lookup);
  if (!precedence || precedence.isDisabled?.(resolve)) return [];
  return precedence.variables.flatMap((variable) => {
    const definition = resolve(variable);
    return definition ? { variable, fieldPath: definition.fieldPath, uncertaintyReason: definition.uncertaintyReason } : [];
  });
}

/** `env` takes precedence over `envFrom`, and within each the last entry does. SDKs treat an empty value as unset. */
function resolveVariable(name: string, container: JsonObject, lookup: ObjectLookup): VariableDefinition | undefined {
  const env = readObjectArray(container.env);
  const index = env.findLastIndex((entry) => entry.name === name);
  if (index < 0) return resolveEnvFrom(name, container, lookup);

  const fieldPath = ['env', index];
  const { value, valueFrom } = env[index];
  if (!valueFrom) return readString(value) ? { value, fieldPath } : undefined;
  const reference = valueFrom.secretKeyRef ?? valueFrom.configMapKeyRef;
  if (!reference) return { fieldPath };
  const kind = valueFrom.secretKeyRef ? 'Secret' : 'ConfigMap';
  const source = lookup(kind, readString(reference.name) ?? '');
  if (source?.emptyKeys?.has(reference.key)) return undefined;
  if (reference.optional !== true || source?.keys?.has(reference.key)) return { fieldPath };
  return source?.keys ? undefined : { fieldPath, uncertaintyReason: `the keys of the optional ${kind} ${quote(reference.name)} are not in the input` };
}

function resolveEnvFrom(name: string, container: JsonObject, lookup: ObjectLookup): VariableDefinition | undefined {
  for (const [index, { prefix, configMapRef, secretRef }] of [...readObjectArray(container.envFrom).entries()].reverse()) {
    const namePrefix = readString(prefix) ?? '';
    const key = name.slice(namePrefix.length);
    const source = lookup(configMapRef ? 'ConfigMap' : 'Secret', readString((configMapRef ?? secretRef)?.name) ?? '');
    if (name.startsWith(namePrefix) && source?.keys?.has(key)) return source.emptyKeys?.has(key) ? undefined : { fieldPath: ['envFrom', index] };
  }
  return undefined;
}
