// Sidecars that a webhook injects, and that log in with the pod's ServiceAccount token.
import { VAULT_KEYS } from './identity-keys';
import { FieldPath, JsonObject } from '../common/values';

export interface InjectedAgent {
  readonly title: string;
  /** The label or annotation that requests the injection, relative to the pod's metadata. */
  readonly requestPath: FieldPath;
  /** The annotation that names a volume to use instead of the automounted token. */
  readonly volumeAnnotation?: string;
  /** Set where the agent needs the token only in some configurations. */
  readonly uncertaintyReason?: string;
}

export const VAULT_AGENT: InjectedAgent = { title: "Vault's agent", requestPath: ['annotations', VAULT_KEYS.inject], volumeAnnotation: VAULT_KEYS.tokenVolume };

const AGENTS: readonly InjectedAgent[] = [
  VAULT_AGENT,
  ...['labels', 'annotations'].map((field) => {
    return { title: "Kuma's sidecar", requestPath: [field, 'kuma.io/sidecar-injection'], volumeAnnotation: 'kuma.io/service-account-token-volume' };
  }),
  { title: "Consul's sidecar", requestPath: ['annotations', 'consul.hashicorp.com/connect-inject'], uncertaintyReason: 'Consul logs in only if ACLs are enabled' },
];

/** The agents that the pod's `metadata` requests. */
export function findInjectedAgents(metadata: JsonObject): InjectedAgent[] {
  return AGENTS.filter(({ requestPath: [field, key] }) => {
    const value = metadata[field]?.[key];
    return typeof value === 'string' && /^(1|t|true|enabled)$/i.test(value);
  });
}
