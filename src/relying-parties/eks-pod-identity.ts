import { VolumeIdentityDefinition } from './definition';
import { createTrustDocument } from './documents';
import {
  createAllowStatement, createTrustPolicy, describeTrustPolicy, getRegionVariables, getTrustPolicyQuota, IamRoleOptions, ROLE_ARN, unwrapSingleItem,
} from './iam';
import { StringFormat, validateOptionalString, RelyingPartyOptions, requireString, createWebhookIdentity } from './options';
import { listUnappliedOptions, requireClusterFeature } from './pod-requirements';
import { requireSingleCluster } from './service-accounts';
import { throwValidationError } from '../common/errors';
import { EKS_AGENT, EKS_POD_IDENTITY } from '../kubernetes/vendors';

export interface EksPodIdentityOptions extends Omit<RelyingPartyOptions, 'audience'>, IamRoleOptions {
  /** Only the trust documents need it. */
  readonly clusterName?: string;
  readonly ipv6?: boolean;
}

const CLUSTER_NAME: StringFormat = { pattern: /^[0-9A-Za-z][\w-]{0,99}$/, description: 'the name of an EKS cluster', example: 'production' };

/** An IAM role that the node's Pod Identity agent fetches. Its documents are the role's trust policy, then an association for each ServiceAccount. */
export function defineEksPodIdentity(name: string, options: EksPodIdentityOptions): VolumeIdentityDefinition {
  const roleArn = requireString('roleArn', options.roleArn, ROLE_ARN);
  const clusterName = validateOptionalString('clusterName', options.clusterName, CLUSTER_NAME);
  const quota = getTrustPolicyQuota(options);
  return {
    identity: createWebhookIdentity(name, EKS_POD_IDENTITY, { ...options, audience: undefined }, {
      [EKS_AGENT.variable]: options.ipv6 ? EKS_AGENT.ipv6 : EKS_AGENT.ipv4,
      ...getRegionVariables(roleArn, options.region),
    }),
    describeTrust: () => ({ identityName: name, role: { relyingParty: 'aws', name: roleArn } }),
    // The association triggers the webhook, so there is no annotation.
    getServiceAccountSetup: () => ({
      podRequirements: [requireClusterFeature('the eks-pod-identity-agent add-on'), ...listUnappliedOptions(options, ['region', 'expiration'])],
    }),
    createTrustDocuments(serviceAccounts) {
      const trusted = requireSingleCluster(serviceAccounts);
      if (!clusterName) throwValidationError('a Pod Identity association must name its cluster', 'set clusterName');
      // One statement for each namespace, as the lists of a statement match in any combination.
      const statements = [...Map.groupBy(trusted, ({ namespace }) => namespace)].map(([namespace, members]) => {
        return createAllowStatement({ Service: 'pods.eks.amazonaws.com' }, ['sts:AssumeRole', 'sts:TagSession'], {
          'aws:RequestTag/eks-cluster-name': clusterName,
          'aws:RequestTag/kubernetes-namespace': namespace,
          'aws:RequestTag/kubernetes-service-account': unwrapSingleItem(members.map((member) => member.name)),
        });
      });
      return [
        createTrustDocument(name, 'eks-trust-policy', createTrustPolicy(statements, quota), { replaces: describeTrustPolicy(roleArn) }),
        ...trusted.map(({ namespace, name: serviceAccount }) => createTrustDocument(name, 'eks-association', { clusterName, namespace, serviceAccount, roleArn }, {
          qualifiers: [namespace, serviceAccount],
          replaces: `the Pod Identity association of ${namespace}/${serviceAccount} in ${clusterName}`,
        })),
      ];
    },
  };
}
