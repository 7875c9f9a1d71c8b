import { EKS_AGENT, GOOGLE_CREDENTIALS_VARIABLE } from './vendors';
import { JsonObject, readString } from '../common/values';

export const TOKEN_VARIABLE = /(TOKEN|JWT)_?(FILE|PATH|FILE_?PATH)$/i;

/** Whether a variable of this name holds the path of a token, or of a file that names one. */
export function isTokenVariable(name: unknown): boolean {
  return typeof name === 'string' && (name === GOOGLE_CREDENTIALS_VARIABLE || TOKEN_VARIABLE.test(name));
}

/** The entries of a ConfigMap that name a token if a container imports them with `envFrom`. */
export function findTokenVariables(data: JsonObject): Map<string, string> | undefined {
  let variables: Map<string, string> | undefined;
  for (const key in data) {
    if ((isTokenVariable(key) || key === EKS_AGENT.variable) && readString(data[key])) (variables ??= new Map()).set(key, data[key]);
  }
  return variables;
}
