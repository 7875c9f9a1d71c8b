/** The string tokens of the AWS CDK and CDKTF, and what cdk8s's resolvers put in their place until the stack is deployed. */
const PLACEHOLDER = /\$\{(Tf)?Token\[[^\]]*\]\}|Failed fetching value for output /;

/** Whether a string contains a placeholder for a value that another tool supplies later, so that its format cannot be validated. */
export function isPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text);
}

export function removePlaceholders(text: string): string {
  return text.replace(new RegExp(PLACEHOLDER, 'g'), '');
}
