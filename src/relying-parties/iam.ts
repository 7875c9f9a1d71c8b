// What AWS's two ways of giving a pod a role have in common.
import { IamPolicy, IamStatement } from './documents';
import { StringFormat, validateOptionalString } from './options';
import { throwValidationError } from '../common/errors';
import { isPlaceholder, removePlaceholders } from '../common/placeholder';
import { quote } from '../common/values';

export const ROLE_ARN: StringFormat = {
  pattern: /^arn:aws(-[a-z]+)*:iam::\d{12}:role\/([!-~]{1,510}\/)?[\w+=,.@-]{1,64}$/,
  description: 'the ARN of an IAM role',
  example: 'arn:aws:iam::111122223333:role/uploader',
};

/** IAM's default for "Role trust policy length", in characters other than whitespace. */
const DEFAULT_TRUST_POLICY_QUOTA = 2048;

export interface IamRoleOptions {
  readonly roleArn: string;
  readonly region?: string;
  /** Absent: IAM's default quota. */
  readonly trustPolicyQuota?: number;
}

const REGION: StringFormat = { pattern: /^[a-z]{2,4}(-[a-z]+)+-\d+$/, description: 'an AWS region', example: 'eu-west-1' };

/** How the regions of each partition but `aws` start. */
const REGION_PREFIXES = new Map([
  ['aws-cn', 'cn-'], ['aws-us-gov', 'us-gov-'], ['aws-eusc', 'eusc-'], ['aws-iso', 'us-iso-'], ['aws-iso-b', 'us-isob-'], ['aws-iso-e', 'eu-isoe-'], ['aws-iso-f', 'us-isof-'],
]);

/** The partition and account of a role, either of which may be a placeholder. Undefined when the whole ARN is one. */
export function parseRoleArn(roleArn: string): { partition: string; account: string } | undefined {
  const [, partition, account] = /^arn:([^:]+):iam::([^:]+):/.exec(roleArn) ?? [];
  return partition ? { partition, account } : undefined;
}

/** botocore reads only the second of these. */
export function getRegionVariables(roleArn: string, option: string | undefined): Record<string, string | undefined> {
  const region = validateOptionalString('region', option, REGION);
  const partition = region && !isPlaceholder(region) && parseRoleArn(roleArn)?.partition;
  if (partition && (partition === 'aws' || REGION_PREFIXES.has(partition))) {
    const actual = [...REGION_PREFIXES].find(([, prefix]) => region.startsWith(prefix))?.[0] ?? 'aws';
    if (actual !== partition) throwValidationError(`the region ${quote(region)} is in the partition ${actual}, where a role of ${partition} does not exist`, 'correct region or roleArn', ['region']);
  }
  return { AWS_REGION: region, AWS_DEFAULT_REGION: region };
}

/** `StringEquals` takes `*` and `?` literally. */
export function createAllowStatement(
  principal: IamStatement['Principal'], action: IamStatement['Action'], equals: IamStatement['Condition']['StringEquals'],
): IamStatement {
  return { Effect: 'Allow', Principal: principal, Action: action, Condition: { StringEquals: equals } };
}

export function getTrustPolicyQuota({ trustPolicyQuota: quota = DEFAULT_TRUST_POLICY_QUOTA }: IamRoleOptions): number {
  if (Number.isInteger(quota) && quota >= DEFAULT_TRUST_POLICY_QUOTA) return quota;
  return throwValidationError(
    `trustPolicyQuota is ${quote(quota)}, which is not a whole number of at least ${DEFAULT_TRUST_POLICY_QUOTA}`,
    'set it to the AWS account\'s quota for "Role trust policy length", or leave it out',
    ['trustPolicyQuota'],
  );
}

/** Throws a ValidationError if the policy exceeds `quota`. A placeholder's length is unknown, and counts as 0. */
export function createTrustPolicy(statements: readonly IamStatement[], quota: number): IamPolicy {
  const policy = { Version: '2012-10-17', Statement: statements };
  const { length } = removePlaceholders(JSON.stringify(policy)).replace(/\s/g, '');
  if (length > quota) {
    throwValidationError(
      `the IAM trust policy has ${length} characters, over the quota of ${quota}, so IAM would reject it`,
      'spread the ServiceAccounts over several roles, or have AWS raise the quota "Role trust policy length" and set trustPolicyQuota to it',
    );
  }
  return policy;
}

/** IAM returns a one-item list as a string, which tools that compare the two would report as drift. */
export function unwrapSingleItem(values: readonly string[]): string | readonly string[] {
  return values.length === 1 ? values[0] : values;
}

export function describeTrustPolicy(roleArn: string): string {
  return `the trust policy of ${roleArn}`;
}
