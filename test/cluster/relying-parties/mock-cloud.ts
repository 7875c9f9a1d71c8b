// Answers as each cloud's token service does, from the cluster's keys and the trust documents alone.
import { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { createLocalJWKSet, JSONWebKeySet, jwtVerify } from 'jose';

/** What an administrator has installed on the cloud's side. */
export interface CloudConfiguration {
  readonly keys: JSONWebKeySet;
  readonly issuer: string;
  /** By the kind of document, as in its file's name. */
  readonly documents: Record<string, any>;
  /** The role, client or provider that the documents were installed on. */
  readonly target: string;
}

type Route = (configuration: CloudConfiguration, request: IncomingMessage, body: string) => Promise<string | object>;

function assertTrusted(condition: unknown, what: string): asserts condition {
  if (!condition) throw new Error(`untrusted ${what}`);
}

async function verify({ keys, issuer }: CloudConfiguration, token: string | null | undefined) {
  const { payload } = await jwtVerify<any>(token ?? '', createLocalJWKSet(keys), { issuer, algorithms: ['RS256'] });
  return payload;
}

/** IAM's reading of one statement: every condition must match one of its values. */
function evaluate({ Statement: [statement, ...others] }: any, principal: object, actions: string[], context: Record<string, string>) {
  assertTrusted(others.length === 0 && statement.Effect === 'Allow' && JSON.stringify(statement.Principal) === JSON.stringify(principal), 'principal');
  assertTrusted(actions.every((action) => [statement.Action].flat().includes(action)), 'action');
  for (const [key, values] of Object.entries(statement.Condition.StringEquals)) {
    assertTrusted([values].flat().includes(context[key]), key.endsWith(':aud') ? 'audience' : 'ServiceAccount');
  }
}

const getExpiration = () => new Date(Date.now() + 3_600_000).toISOString();

const assumeRole: Route = async (configuration, _, body) => {
  const form = new URLSearchParams(body);
  const { iss, aud, sub } = await verify(configuration, form.get('WebIdentityToken'));
  assertTrusted(form.get('RoleArn') === configuration.target, 'role');
  const provider = iss.slice('https://'.length);
  const principal = { Federated: `${configuration.target.split(':role/')[0]}:oidc-provider/${provider}` };
  evaluate(configuration.documents['aws-trust-policy'], principal, [`sts:${form.get('Action')}`], { [`${provider}:aud`]: aud[0], [`${provider}:sub`]: sub });
  return `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult><Credentials>
    <AccessKeyId>id</AccessKeyId><SecretAccessKey>key</SecretAccessKey><SessionToken>for ${sub}</SessionToken><Expiration>${getExpiration()}</Expiration>
    </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;
};

const podIdentityAgent: Route = async (configuration, request) => {
  const { aud, sub, 'kubernetes.io': { namespace, serviceaccount: { name } } } = await verify(configuration, request.headers.authorization);
  const association = configuration.documents['eks-association'];
  assertTrusted(aud.includes('pods.eks.amazonaws.com'), 'audience');
  assertTrusted(association.namespace === namespace && association.serviceAccount === name && association.roleArn === configuration.target, 'ServiceAccount');
  evaluate(configuration.documents['eks-trust-policy'], { Service: 'pods.eks.amazonaws.com' }, ['sts:AssumeRole', 'sts:TagSession'], {
    'aws:RequestTag/eks-cluster-name': association.clusterName,
    'aws:RequestTag/kubernetes-namespace': namespace,
    'aws:RequestTag/kubernetes-service-account': name,
  });
  return { AccessKeyId: 'id', SecretAccessKey: 'key', Token: `for ${sub}`, Expiration: getExpiration() };
};

const entraDiscovery: Route = async (_, { headers, url }) => {
  const tenant = `https://${headers.host}/${url!.split('/')[1]}`;
  return { issuer: `${tenant}/v2.0`, token_endpoint: `${tenant}/oauth2/v2.0/token`, authorization_endpoint: `${tenant}/authorize`, jwks_uri: `${tenant}/keys` };
};

const entraToken: Route = async (configuration, request, body) => {
  const form = new URLSearchParams(body);
  const { iss, aud, sub } = await verify(configuration, form.get('client_assertion'));
  const credential = configuration.documents['azure-federated-credential'];
  assertTrusted(`${request.url!.split('/')[1]}/${form.get('client_id')}` === configuration.target, 'client');
  assertTrusted(credential.issuer === iss, 'issuer');
  assertTrusted(credential.audiences.includes(aud[0]), 'audience');
  assertTrusted(credential.subject === sub, 'ServiceAccount');
  return { token_type: 'Bearer', expires_in: 3600, access_token: `for ${sub}` };
};

/** Google would exchange the token of any ServiceAccount, and reject an unbound one at the resource. Here both happen at once. */
const googleExchange: Route = async (configuration, _, body) => {
  const form = new URLSearchParams(body);
  const { aud, sub } = await verify(configuration, form.get('subject_token'));
  const provider = `//iam.googleapis.com/${configuration.target}`;
  assertTrusted(form.get('audience') === provider && form.get('subject_token_type') === 'urn:ietf:params:oauth:token-type:jwt', 'provider');
  assertTrusted([provider, `https:${provider}`].includes(aud[0]), 'audience');
  assertTrusted(configuration.documents['gcp-binding'].members.includes(`principal:${provider.split('/providers/')[0]}/subject/${sub}`), 'ServiceAccount');
  return { token_type: 'Bearer', expires_in: 3600, access_token: `for ${sub}` };
};

const googleImpersonation: Route = async ({ documents }, { url, headers }) => {
  const { serviceAccount, role } = documents['gcp-binding'];
  assertTrusted(url === `/v1/projects/-/serviceAccounts/${serviceAccount}:generateAccessToken` && role === 'roles/iam.workloadIdentityUser', 'impersonation');
  return { accessToken: `${serviceAccount} ${headers.authorization!.replace('Bearer ', '')}`, expireTime: getExpiration() };
};

const ROUTES: [RegExp, Route][] = [
  [/^\/$/, assumeRole],
  [/^\/v1\/credentials$/, podIdentityAgent],
  [/\/openid-configuration$/, entraDiscovery],
  [/\/oauth2\/v2\.0\/token/, entraToken],
  [/^\/v1\/token$/, googleExchange],
  [/:generateAccessToken$/, googleImpersonation],
];

export function createMockHandler(configuration: CloudConfiguration, rejections: Set<string>) {
  return (request: IncomingMessage, response: ServerResponse) => {
    text(request).then(async (body) => {
      const route = ROUTES.find(([path]) => path.test(request.url!))?.[1];
      assertTrusted(route, `path ${request.url}`);
      const result = await route(configuration, request, body);
      response.setHeader('content-type', typeof result === 'string' ? 'text/xml' : 'application/json');
      response.end(typeof result === 'string' ? result : JSON.stringify(result));
    }).catch(({ message }) => {
      // After a rejection, AWS's SDK tries once more without its token.
      if (rejections.size === 0) rejections.add(message);
      response.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify({ error: 'invalid_grant', error_description: message }));
    });
  };
}
