// What Google's two ways of identifying a pod have in common.
import { GoogleIamBinding } from './documents';
import { StringFormat } from './options';

export const GOOGLE_IAM = '//iam.googleapis.com';

export const SERVICE_ACCOUNT_EMAIL: StringFormat = {
  pattern: /^[a-z0-9][a-z0-9-]*@([a-z0-9-]+\.)+gserviceaccount\.com$/,
  description: 'the email address of a Google service account',
  example: 'uploader@my-project.iam.gserviceaccount.com',
};

export const PROJECT_ID: StringFormat = { pattern: /^([a-z0-9.-]+:)?[a-z][a-z0-9-]{4,28}[a-z0-9]$/, description: 'the id of a Google Cloud project', example: 'my-project' };

/** @param pool such as `projects/123/locations/global/workloadIdentityPools/clusters` */
export function formatPrincipal(pool: string, subject: string): string {
  return `principal:${GOOGLE_IAM}/${pool}/subject/${subject}`;
}

/** Without a service account to impersonate, the role and the resource are the user's to choose. */
export function createBinding(members: string[], serviceAccount: string | undefined): GoogleIamBinding {
  return serviceAccount ? { serviceAccount, role: 'roles/iam.workloadIdentityUser', members } : { members };
}
