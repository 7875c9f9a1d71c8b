import { isUnresolved, PredictedContainer, resolvePath, TokenReader, Variable } from './containers';
import { isAbsolute } from '../common/paths';
import { API_TOKEN_PATH } from '../kubernetes/identity';
import { API_ACCESS_DIRECTORY } from '../kubernetes/token';
import { isTokenVariable } from '../kubernetes/token-variables';
import { API_SERVER, EKS_AGENT, EKS_POD_IDENTITY, GOOGLE, GOOGLE_CREDENTIALS_VARIABLE, isEksAgent, RELYING_PARTIES, RelyingParty, VAULT } from '../kubernetes/vendors';

const RELYING_PARTY_BY_VARIABLE = new Map(RELYING_PARTIES.map((relyingParty) => [relyingParty.tokenVariable, relyingParty]));
export const VAULT_VARIABLE = /^(VAULT|BAO)_/;
export const API_TOKEN_FILE = `${API_ACCESS_DIRECTORY}/${API_TOKEN_PATH}`;

/** Lists the token files that a container's variables name, directly or through Google's credential file. */
export function addTokenReaders(container: PredictedContainer): void {
  container.env.forEach((variable, name) => {
    const path = variable.value ?? '';
    if (isTokenVariable(name) && isAbsolute(path) && !isUnresolved(path)) container.readers.push(createTokenReader(container, name, variable));
  });
}

function createTokenReader(container: PredictedContainer, name: string, { value, fieldPath, addedBy, uncertaintyReason }: Variable): TokenReader {
  const path = value!;
  const target = resolvePath(container, path);
  if (name !== GOOGLE_CREDENTIALS_VARIABLE) {
    return { origin: name, path, target, relyingParty: findRelyingPartyByVariable(name, container), fieldPath, addedBy, uncertaintyReason };
  }
  const credentialFile = target.file?.externalAccount;
  if (!credentialFile) return { origin: name, path, target, fieldPath, uncertaintyReason };
  const { tokenFile, audience } = credentialFile;
  return { origin: `the credential file in ${name}`, path: tokenFile, target: resolvePath(container, tokenFile), relyingParty: GOOGLE, audience, fieldPath, uncertaintyReason };
}

function findRelyingPartyByVariable(name: string, { env }: PredictedContainer): RelyingParty | undefined {
  const relyingParty = RELYING_PARTY_BY_VARIABLE.get(name) ?? (VAULT_VARIABLE.test(name) ? VAULT : undefined);
  // The same variable serves any endpoint for container credentials, and that may take any token.
  const endpoint = relyingParty === EKS_POD_IDENTITY ? env.get(EKS_AGENT.variable) : undefined;
  return endpoint && !isEksAgent(endpoint.value) ? undefined : relyingParty;
}

/** Kubernetes' client libraries need no variable. */
export function createApiClientReader(container: PredictedContainer): TokenReader {
  return { origin: "the client libraries' default path", path: API_TOKEN_FILE, target: resolvePath(container, API_TOKEN_FILE), relyingParty: API_SERVER, fieldPath: container.fieldPath };
}
