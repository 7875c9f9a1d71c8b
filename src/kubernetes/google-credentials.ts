import { readString } from '../common/values';

/** What Google's `external_account` file tells its libraries about the token. */
export interface ExternalAccount {
  readonly tokenFile: string;
  /** The provider, as `//iam.googleapis.com/projects/...`. */
  readonly audience?: string;
  /** The email address of the Google service account to impersonate. */
  readonly serviceAccount?: string;
}

/** Parses `text` as an `external_account` file with a file-sourced token; undefined for any other value. */
export function readExternalAccount(text: unknown): ExternalAccount | undefined {
  if (typeof text !== 'string' || !text.includes('"external_account"')) return undefined;
  try {
    const file = JSON.parse(text);
    const tokenFile = readString(file.credential_source?.file);
    const serviceAccount = /\/serviceAccounts\/([^/:]+):generateAccessToken$/.exec(file.service_account_impersonation_url)?.[1];
    return file.type === 'external_account' && tokenFile ? { tokenFile, audience: readString(file.audience), serviceAccount } : undefined;
  } catch {
    return undefined;
  }
}

/** The text of such a file. It holds no secret. */
export function writeExternalAccount({ tokenFile, audience, serviceAccount }: ExternalAccount): string {
  return JSON.stringify({
    type: 'external_account',
    audience,
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: 'https://sts.googleapis.com/v1/token',
    credential_source: { file: tokenFile, format: { type: 'text' } },
    service_account_impersonation_url: serviceAccount && `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${serviceAccount}:generateAccessToken`,
  });
}
