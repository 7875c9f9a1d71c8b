import { ServiceAccountRef, VolumeIdentityDefinition } from './definition';
import { createTrustDocument } from './documents';
import {
  createAllowStatement, createTrustPolicy, describeTrustPolicy, getRegionVariables, getTrustPolicyQuota, IamRoleOptions, parseRoleArn, ROLE_ARN,
  unwrapSingleItem,
} from './iam';
import { IssuerRules, requireIssuer } from './issuer';
import { StringFormat, validateAudienceLength, validateOptionalString, RelyingPartyOptions, requireString, createWebhookIdentity } from './options';
import { listUnappliedOptions, requireClusterFeature } from './pod-requirements';
import { toTrustedServiceAccounts, TrustedServiceAccount } from './service-accounts';
import { throwValidationError } from '../common/errors';
import { isPlaceholder } from '../common/placeholder';
import { omitUndefined, quote } from '../common/values';
import { AWS_KEYS } from '../kubernetes/identity-keys';
import { AWS_IRSA } from '../kubernetes/vendors';

export interface AwsOptions extends RelyingPartyOptions, IamRoleOptions {
  readonly sessionName?: string;
  /** Absent: the provider for the cluster's issuer in the role's account. */
  readonly oidcProviderArn?: string;
}

const SESSION_NAME: StringFormat = { pattern: /^[\w+=,.@-]{2,64}$/, description: 'a session name of 2 to 64 letters, digits and _+=,.@-', example: 'uploader' };
const PROVIDER_ARN: StringFormat = {
  pattern: /^arn:aws(-[a-z]+)*:iam::\d{12}:oidc-provider\/[^\s*?]+$/,
  description: 'the ARN of an IAM OIDC provider',
  example: 'arn:aws:iam::111122223333:oidc-provider/oidc.example.com',
};
const MAX_AUDIENCE_LENGTH = 255;
const ISSUER_RULES: IssuerRules = { title: 'IAM', maxLength: 255, forbidsPort: true };

/** An IAM role, assumed with the pod's token (IRSA). Its one document is the role's trust policy. */
export function defineAwsIdentity(name: string, options: AwsOptions): VolumeIdentityDefinition {
  const roleArn = requireString('roleArn', options.roleArn, ROLE_ARN);
  const providerArn = validateOptionalString('oidcProviderArn', options.oidcProviderArn, PROVIDER_ARN);
  const quota = getTrustPolicyQuota(options);
  validateAudienceLength(options.audience, MAX_AUDIENCE_LENGTH, AWS_IRSA);
  const identity = createWebhookIdentity(name, AWS_IRSA, options, {
    AWS_ROLE_ARN: roleArn,
    AWS_ROLE_SESSION_NAME: validateOptionalString('sessionName', options.sessionName, SESSION_NAME),
    ...getRegionVariables(roleArn, options.region),
    AWS_STS_REGIONAL_ENDPOINTS: options.region && 'regional',
  });
  const audience = identity.token!.audience!;
  return {
    identity,
    getServiceAccountSetup: () => ({
      annotations: omitUndefined({
        [AWS_KEYS.roleArn]: roleArn,
        [AWS_KEYS.audience]: options.audience,
        [AWS_KEYS.expiration]: options.expiration?.toString(),
        'eks.amazonaws.com/sts-regional-endpoints': options.region && 'true',
      }) as Record<string, string>,
      podRequirements: [requireClusterFeature("AWS's pod identity webhook, which EKS runs"), ...listUnappliedOptions(options, ['region', 'sessionName'])],
    }),
    describeTrust: (serviceAccounts) => ({
      identityName: name,
      role: { relyingParty: 'aws', name: roleArn },
      oidcProviders: [...groupByIssuer(serviceAccounts).keys()].map((issuer) => {
        return { relyingParty: 'aws', name: getProviderArn(getProviderName(issuer), roleArn, providerArn), issuer, audiences: [audience] };
      }),
    }),
    createTrustDocuments(serviceAccounts) {
      const statements = [...groupByIssuer(serviceAccounts)].map(([issuer, trusted]) => {
        const provider = getProviderName(issuer);
        return createAllowStatement({ Federated: getProviderArn(provider, roleArn, providerArn) }, 'sts:AssumeRoleWithWebIdentity', {
          [`${provider}:aud`]: audience,
          [`${provider}:sub`]: unwrapSingleItem(trusted.map(({ subject }) => subject)),
        });
      });
      return [createTrustDocument(name, 'aws-trust-policy', createTrustPolicy(statements, quota), { replaces: describeTrustPolicy(roleArn) })];
    },
  };
}

function groupByIssuer(serviceAccounts: readonly ServiceAccountRef[]): Map<string, TrustedServiceAccount[]> {
  return Map.groupBy(toTrustedServiceAccounts(serviceAccounts), ({ issuer }) => requireIssuer(issuer, 'the IAM trust policy', ISSUER_RULES));
}

function getProviderName(issuer: string): string {
  return /^https:\/\/(.*)/.exec(issuer)?.[1]
    ?? throwValidationError('the issuer is a token as a whole, so the IAM trust policy cannot name it without its scheme', 'write it as "https://" followed by a token for the rest');
}

function getProviderArn(provider: string, roleArn: string, declaredArn: string | undefined): string {
  if (declaredArn === undefined) {
    const { partition, account } = parseRoleArn(roleArn)
      ?? throwValidationError('roleArn is not known yet, so the IAM trust policy cannot name the OIDC provider in its account', 'set oidcProviderArn');
    return `arn:${partition}:iam::${account}:oidc-provider/${provider}`;
  }
  if (!isPlaceholder(declaredArn + provider) && !declaredArn.endsWith(`:oidc-provider/${provider}`)) {
    throwValidationError(`oidcProviderArn ${quote(declaredArn)} is not the provider for the issuer ${quote(`https://${provider}`)}`, 'correct one of them, or leave oidcProviderArn out');
  }
  return declaredArn;
}
