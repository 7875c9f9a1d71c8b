import { quote, readString } from '../../common/values';
import { InputKind } from '../../kubernetes/object-index';
import { STATIC_TOKEN_TYPE } from '../../kubernetes/referenced-objects';
import { getObjectName, isWorkloadKind } from '../../kubernetes/workload';
import { findStaticTokens, SecretUse, StaticToken } from '../../prediction/static-tokens';
import { formatList } from '../messages';
import { Rule } from '../rule';

/** The inventory lists them all. */
const MAX_LISTED_USES = 20;

function quoteShellWord(text: string): string {
  return /^[a-z0-9][a-z0-9.-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** `--` keeps kubectl from parsing a name as an option. */
function formatCommand(command: string, namespace: string | undefined, name: string): string {
  return `\`kubectl ${command}${namespace ? ` --namespace=${quoteShellWord(namespace)}` : ''}${name.startsWith('-') ? ' --' : ''} ${quoteShellWord(name)}\``;
}

function describeUse({ object, container, how }: SecretUse): string {
  return `${container === undefined ? '' : `container ${quote(container)} of `}${object} ${how}`;
}

function describeHistory({ lastUsed, invalidSince }: StaticToken<unknown>): string {
  const lastUse = lastUsed ? `it was last used on ${quote(lastUsed)}` : 'no last use is recorded';
  return invalidSince ? `${lastUse}, and the cluster has rejected it since ${quote(invalidSince)}` : lastUse;
}

/** What replaces the token for the object of `use`. */
function getMigration({ object, container }: SecretUse, inputKind: InputKind): string {
  const [kind] = object.split('/', 1);
  if (container !== undefined || isWorkloadKind(kind)) {
    return `move each workload that uses it to ${inputKind === 'construct' ? 'an ApiAccessVolume or a WorkloadIdentityVolume' : 'a projected token'}`;
  }
  if (kind === 'ServiceMonitor' || kind === 'PodMonitor') return "move each monitor to a scrape class that reads the Prometheus pod's own token file";
  if (kind === 'Role' || kind === 'ClusterRole') return 'move the subjects that read it through a role to the TokenRequest API';
  return 'configure the controller of each object that refers to it to request its own token';
}

function getFix({ indexedObject: { header, inputKind }, serviceAccountName, uses }: StaticToken<unknown>): string {
  const namespace = readString(header.metadata.namespace);
  const migration = [...new Set(uses.slice(0, MAX_LISTED_USES).map((use) => `${getMigration(use, inputKind)}, `))].join('');
  const removal = { manifest: 'remove the manifest and ', helm: "turn the Secret off in the chart's values and ", construct: 'remove the construct and ', cluster: '' }[inputKind];
  const clients = `give clients outside the cluster ${formatCommand('create token', namespace, serviceAccountName ?? 'SERVICE_ACCOUNT')}`;
  // Argo Workflows finds a ServiceAccount's token by this name, which no manifest shows.
  const condition = getObjectName(header) === `${serviceAccountName}.service-account-token` ? 'if Argo Workflows reads it by its name, suppress this finding; otherwise ' : '';
  return `${condition}${migration}${clients}, then ${removal}run ${formatCommand('delete secret', namespace, getObjectName(header))}`;
}

export const staticToken: Rule = {
  id: 'static-token',
  severity: 'error',
  summary: 'A Secret holds a ServiceAccount token that never expires',
  objects(relations, report) {
    for (const token of findStaticTokens(relations.objectIndex, relations)) {
      const { indexedObject, serviceAccountName, uses } = token;
      const subject = serviceAccountName ? ` of the ServiceAccount ${quote(serviceAccountName)}` : '';
      const users = formatList(uses, MAX_LISTED_USES, describeUse) || 'no object in the input refers to it';
      report(indexedObject, { message: `this Secret holds a token${subject} that never expires; ${users}; ${describeHistory(token)}`, fix: getFix(token), fieldPath: ['type'] });
    }
  },
  admission: () => ({
    secretType: STATIC_TOKEN_TYPE,
    violations: `dyn(object).type == '${STATIC_TOKEN_TYPE}' ? ['this Secret holds a ServiceAccount token that never expires'] : []`,
    fix: 'give pods a projected token, and clients outside the cluster `kubectl create token`',
  }),
};
