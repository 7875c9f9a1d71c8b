import { isWithin, resolveRealPath } from '../../common/paths';
import { quote } from '../../common/values';
import { AWS_KEYS } from '../../kubernetes/identity-keys';
import { Token } from '../../kubernetes/token';
import { TOKEN_VARIABLE } from '../../kubernetes/token-variables';
import { API_SERVER, AWS_IRSA, findRelyingPartyByAudience, VAULT, EKS_AGENT, EKS_POD_IDENTITY, RELYING_PARTIES } from '../../kubernetes/vendors';
import { PredictedContainer, TokenReader } from '../../prediction/containers';
import { PredictedPod } from '../../prediction/pod';
import { createApiClientReader, API_TOKEN_FILE, VAULT_VARIABLE } from '../../prediction/token-readers';
import { bindVariable, celString, cleanCelPath, flattenStrings, isCelApiAudience, testCelTarget, toCelLiteral, toCelRecord } from '../cel';
import { getSiblingPath, describeAudience, describeContainer } from '../messages';
import { ReportProblem, Rule } from '../rule';

const API_TOKEN_REAL_PATH = resolveRealPath(API_TOKEN_FILE);

function parseProvider(audience: string | undefined): string | undefined {
  return /^(?:https:)?(\/\/iam\.googleapis\.com\/.*)/.exec(audience ?? '')?.[1];
}

function isForOtherRelyingParty(token: Token, reader: TokenReader, pod: PredictedPod): boolean {
  const relyingParty = token.isApiToken ? API_SERVER : findRelyingPartyByAudience(token.audience);
  if (!relyingParty) return false;
  if (relyingParty === reader.relyingParty) {
    const [tokenProvider, readerProvider] = [parseProvider(token.audience), parseProvider(reader.audience)];
    return tokenProvider !== undefined && readerProvider !== undefined && tokenProvider !== readerProvider;
  }
  // Vault's kubernetes method is commonly configured to accept the API server's tokens.
  if (reader.relyingParty === VAULT && relyingParty === API_SERVER) return false;
  // The ServiceAccount can name the audience that its role trusts.
  return !(reader.relyingParty === AWS_IRSA && token.audience !== undefined && token.audience === pod.serviceAccount?.annotations[AWS_KEYS.audience]);
}

function getFix({ relyingParty, audience }: TokenReader): string {
  if (relyingParty === API_SERVER) return 'remove the audience, or mount this token elsewhere';
  const expectedAudience = relyingParty?.layout?.audience ?? (parseProvider(audience) && `https:${parseProvider(audience)}`);
  return `set the audience to ${expectedAudience ? quote(expectedAudience) : `the one that ${relyingParty?.title} is configured to accept`}, or name another token's file`;
}

function checkReader(reader: TokenReader, container: PredictedContainer, pod: PredictedPod, report: ReportProblem): void {
  const { relyingParty, target: { mount, file } } = reader;
  if (!relyingParty || !file?.token || !isForOtherRelyingParty(file.token, reader, pod)) return;
  report({
    message: `in ${describeContainer(container)}, ${reader.origin} leads to ${quote(reader.path)}, a token for ${describeAudience(file.token)} that ${relyingParty.title} rejects${relyingParty === API_SERVER ? '' : ' unless it is configured to accept that audience'}`,
    fix: getFix(reader),
    fieldPath: mount!.volume!.addedBy ? reader.fieldPath : getSiblingPath(file, 'audience'),
    uncertaintyReason: reader.uncertaintyReason ?? mount!.uncertaintyReason,
  });
}

/** `findRelyingPartyByAudience` in CEL: the title, or the empty string. */
function findCelRelyingParty(token: string, issuer: string | undefined): string {
  const branches = RELYING_PARTIES.map(({ audiences, title }) => `audience.matches(${toCelLiteral(audiences!.source)}) ? '${title}' : `);
  return bindVariable('audience', `${token}.?audience.orValue('')`, `${isCelApiAudience('audience', issuer)} ? '${API_SERVER.title}' : ${branches.join('')}''`);
}

/** The readers of `container` whose relying party is known and whose path is a literal; see `addTokenReaders`. */
function listCelReaders(): string {
  const env = 'container.?env.orValue([])';
  const titles = Object.fromEntries(RELYING_PARTIES.flatMap(({ tokenVariable, title }) => tokenVariable ? [[tokenVariable, title]] : []));
  const isKnown = `entry.name in ${toCelLiteral(Object.keys(titles))} || entry.name.matches('${VAULT_VARIABLE.source}') && entry.name.matches('(?i)${TOKEN_VARIABLE.source}')`;
  const hasOtherEndpoint = `entry.name == '${EKS_POD_IDENTITY.tokenVariable}'
    && ${env}.exists(other, other.name == '${EKS_AGENT.variable}' && !(other.?value.orValue('') in ${toCelLiteral([EKS_AGENT.ipv4, EKS_AGENT.ipv6])}))`;
  const reader = toCelRecord({ origin: 'entry.name', path: 'entry.value', relyingParty: `${JSON.stringify(titles)}[?entry.name].orValue('${VAULT.title}')` });
  // Of two variables with one name, the later applies.
  return `(${env}.map(entry, ${isKnown}, ${bindVariable('entries', `${env}.filter(other, other.name == entry.name)`, 'entries[entries.size() - 1]')})
    .map(entry, entry.?value.orValue('').matches('^/[^$]*$') && !(${hasOtherEndpoint}), ${reader})
    + [${toCelRecord({ origin: `'${API_TOKEN_FILE}'`, path: `'${API_TOKEN_FILE}'`, relyingParty: `'${API_SERVER.title}'` })}])`;
}

export const tokenAudienceMismatch: Rule = {
  id: 'token-audience-mismatch',
  severity: 'error',
  summary: 'A token for one known relying party is mounted where another reads it',
  pod(pod, report) {
    for (const container of pod.containers) {
      const coversApiToken = container.mounts.some(({ realPath }) => isWithin(API_TOKEN_REAL_PATH, realPath));
      if (coversApiToken) checkReader(createApiClientReader(container), container, pod, report);
      container.readers.forEach((reader) => checkReader(reader, container, pod, report));
    }
  },
  admission({ issuer }) {
    const isMismatch = (issuedFor: string): string => {
      return `(${issuedFor} != '' && ${issuedFor} != reader.relyingParty && !(reader.relyingParty == '${VAULT.title}' && ${issuedFor} == '${API_SERVER.title}'))`;
    };
    const token = `volume.sources.map(source, has(source.serviceAccountToken) && ${cleanCelPath('source.serviceAccountToken.path')} == path, source.serviceAccountToken)`;
    // The AWS webhook takes the audience of its volume from the ServiceAccount, whose role trusts it.
    const hasWrongToken = `path in volume.paths && volume.files[volume.paths.lastIndexOf(path)].source == 'serviceAccountToken'
      && !(request.kind.kind == 'Pod' && volume.name == '${AWS_IRSA.layout.volumeName}')
      && ${bindVariable('tokens', token, bindVariable('issuedFor', findCelRelyingParty('tokens[tokens.size() - 1]', issuer), isMismatch('issuedFor')))}`;
    const message = celString`in container "${'container.name'}", ${'reader.origin'} leads to a token whose audience ${'reader.relyingParty'} rejects`;
    const titles = toCelLiteral([API_SERVER, ...RELYING_PARTIES].map(({ title }) => title));
    return {
      variables: {
        tokenRelyingParties: bindVariable(
          'found',
          flattenStrings(`variables.volumes.map(volume, volume.sources.map(source, has(source.serviceAccountToken), ${findCelRelyingParty('source.serviceAccountToken', issuer)}))`),
          `${titles}.filter(title, title in found)`,
        ),
      },
      violations: flattenStrings(`variables.containers.map(container, ${listCelReaders()}
        .map(reader, variables.tokenRelyingParties.exists(title, ${isMismatch('title')}) && ${testCelTarget('container', 'reader.path', hasWrongToken)}, ${message}))`),
      fix: "set the audience that its receiver accepts, or name another token's file",
    };
  },
};
