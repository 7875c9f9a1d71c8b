import { GOOGLE_KEYS } from './identity-keys';
import { isApiAudience } from './token';
import { resolveRealPath } from '../common/paths';
import { JsonObject, readString } from '../common/values';

/** Where a relying party's webhook or sidecar injector puts its token. */
export interface TokenLayout {
  readonly audience: string;
  readonly volumeName: string;
  readonly mountPath: string;
  readonly tokenPath: string;
  readonly expirationSeconds: number;
}

/** The pod annotation that names the containers which a webhook must not mutate. */
export interface SkipList {
  readonly annotation: string;
  readonly separator: string;
  readonly read: (value: string) => string[];
}

/** A service that accepts tokens, and whose usual audience and variables are public. */
export interface RelyingParty {
  readonly title: string;
  /** The audiences that are specific to this relying party. It can be configured to accept others. */
  readonly audiences?: RegExp;
  /** The variable from which its SDKs read the token's path. */
  readonly tokenVariable?: string;
  readonly layout?: TokenLayout;
  readonly skipList?: SkipList;
  /** Whether its webhook writes the variable as `C:\var\run\...` on Windows. */
  readonly needsDrive?: boolean;
}

/** The webhook reads one record of CSV, so a space after a comma becomes part of the next name. */
const AWS_SKIP_LIST: SkipList = {
  annotation: 'eks.amazonaws.com/skip-containers',
  separator: ',',
  read: (value) => (/[^\r\n]+/.exec(value)?.[0] ?? '').split(',').map((name) => name.replace(/^"(.*)"$/, '$1')),
};

const AZURE_SKIP_LIST: SkipList = {
  annotation: 'azure.workload.identity/skip-containers',
  separator: ';',
  read: (value) => value.split(';').map((name) => name.trim()),
};

export function readSkippedContainers({ annotation, read }: SkipList, podAnnotations: JsonObject | undefined): Set<string> {
  return new Set(read(readString(podAnnotations?.[annotation]) ?? '').filter(Boolean));
}

export const API_SERVER = { title: 'the API server' } as const satisfies RelyingParty;

export const AWS_IRSA = {
  title: 'AWS STS',
  audiences: /^(sts\.)?amazonaws\.com(\.cn)?$/,
  tokenVariable: 'AWS_WEB_IDENTITY_TOKEN_FILE',
  layout: {
    audience: 'sts.amazonaws.com',
    volumeName: 'aws-iam-token',
    mountPath: '/var/run/secrets/eks.amazonaws.com/serviceaccount',
    tokenPath: 'token',
    expirationSeconds: 86_400,
  },
  skipList: AWS_SKIP_LIST,
  needsDrive: true,
} as const satisfies RelyingParty;

export const AWS_ROLE_VARIABLE = 'AWS_ROLE_ARN';
export const AZURE_CLIENT_VARIABLE = 'AZURE_CLIENT_ID';

export const EKS_POD_IDENTITY = {
  title: 'EKS Pod Identity',
  audiences: /^pods\.eks\.amazonaws\.com$/,
  tokenVariable: 'AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE',
  layout: {
    audience: 'pods.eks.amazonaws.com',
    volumeName: 'eks-pod-identity-token',
    mountPath: '/var/run/secrets/pods.eks.amazonaws.com/serviceaccount',
    tokenPath: 'eks-pod-identity-token',
    expirationSeconds: 86_400,
  },
  skipList: AWS_SKIP_LIST,
  needsDrive: true,
} as const satisfies RelyingParty;

/** Where the SDKs send the Pod Identity token. With any other address in this variable, they send it to something else. */
export const EKS_AGENT = {
  variable: 'AWS_CONTAINER_CREDENTIALS_FULL_URI',
  ipv4: 'http://169.254.170.23/v1/credentials',
  ipv6: 'http://[fd00:ec2::23]/v1/credentials',
} as const;

export function isEksAgent(uri: string | undefined): boolean {
  return uri === EKS_AGENT.ipv4 || uri === EKS_AGENT.ipv6;
}

/** The layout is that of Azure's webhook up to 1.5.1, which later versions do not mutate. */
export const AZURE = {
  title: 'Microsoft Entra ID',
  audiences: /^api:\/\/AzureADTokenExchange\w*$/,
  tokenVariable: 'AZURE_FEDERATED_TOKEN_FILE',
  layout: {
    audience: 'api://AzureADTokenExchange',
    volumeName: 'azure-identity-token',
    mountPath: '/var/run/secrets/azure/tokens',
    tokenPath: 'azure-identity-token',
    expirationSeconds: 3600,
  },
  skipList: AZURE_SKIP_LIST,
} as const satisfies RelyingParty;

/** Azure's webhook from 1.6.0 on reserves this directory and these volume names. */
export const AZURE_RESERVED = { mountPath: '/var/run/secrets/azure/wi', volumePrefix: 'azure-workload-identity-reserved-' } as const;
export const AZURE_DIRECTORY = resolveRealPath(AZURE_RESERVED.mountPath);

export const GOOGLE = {
  title: 'Google Cloud',
  audiences: /^(https:)?\/\/iam\.googleapis\.com\/|^sts\.googleapis\.com$/,
} as const satisfies RelyingParty;

/** Names the credential file, which in turn names the token. */
export const GOOGLE_CREDENTIALS_VARIABLE = 'GOOGLE_APPLICATION_CREDENTIALS';

/** pfnet-research's webhook for Google: the ServiceAccount annotation that triggers it, and where it mounts. */
export const GOOGLE_WEBHOOK = { annotation: GOOGLE_KEYS.provider, mountPath: '/var/run/secrets/sts.googleapis.com/serviceaccount' } as const;

export const VAULT = { title: 'Vault', audiences: /^vault$/ } as const satisfies RelyingParty;

const MESH_TOKENS = '/var/run/secrets/tokens';

const ISTIO: RelyingParty = {
  title: 'Istio',
  audiences: /^istio-ca$/,
  layout: { audience: 'istio-ca', volumeName: 'istio-token', mountPath: MESH_TOKENS, tokenPath: 'istio-token', expirationSeconds: 43_200 },
};

const LINKERD: RelyingParty = {
  title: 'Linkerd',
  audiences: /^identity\.l5d\.io$/,
  layout: { audience: 'identity.l5d.io', volumeName: 'linkerd-identity-token', mountPath: MESH_TOKENS, tokenPath: 'linkerd-identity-token', expirationSeconds: 86_400 },
};

export const RELYING_PARTIES: readonly RelyingParty[] = [AWS_IRSA, EKS_POD_IDENTITY, AZURE, GOOGLE, VAULT, ISTIO, LINKERD];

export function findRelyingPartyByAudience(audience: string | undefined): RelyingParty | undefined {
  return isApiAudience(audience) ? API_SERVER : RELYING_PARTIES.find((relyingParty) => relyingParty.audiences?.test(audience!));
}
