import { hasVendorKey } from '../../kubernetes/identity-keys';
import { checkAwsIdentity } from '../identity-checks/aws';
import { checkAzureIdentity } from '../identity-checks/azure';
import { checkGkeIdentity } from '../identity-checks/gke';
import { checkServiceAccountKeys, checkWorkloadKeys } from '../identity-checks/keys';
import { checkVaultInjection } from '../identity-checks/vault';
import { Rule } from '../rule';

const VENDOR_CHECKS = [
  { domain: 'eks.amazonaws.com', check: checkAwsIdentity },
  { domain: 'azure.workload.identity', check: checkAzureIdentity },
  { domain: 'iam.gke.io', check: checkGkeIdentity },
  { domain: 'vault.hashicorp.com', check: checkVaultInjection },
];

export const identityNotApplied: Rule = {
  id: 'identity-not-applied',
  severity: 'error',
  summary: 'A cloud or Vault identity is declared but cannot take effect',
  hasRepair: true,
  object({ header }, report) {
    if (header.kind === 'ServiceAccount') checkServiceAccountKeys(header, report);
  },
  pod(pod, report, context) {
    const reportedKeys = checkWorkloadKeys(pod, report, context);
    if (!hasVendorKey(pod.workload.metadata) && !pod.serviceAccount?.hasVendorKey) return;
    for (const { domain, check } of VENDOR_CHECKS) {
      // A vendor's check would report the consequence of the same key again.
      if (!reportedKeys.some(({ key }) => key.startsWith(domain))) check(pod, report, context);
    }
  },
};
