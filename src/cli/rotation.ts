import { Command, EXIT, PROGRAM } from './command';
import { formatContextName } from './coverage';
import { formatCount, print, printAll, printError } from './output';
import { ClusterError, Credential, CredentialList, getCurrentContext, listCredentials } from './rotation-clusters';
import { parseRotationOptions, RotationOptions } from './rotation-options';
import { formatResultsJson, formatResultsText, formatStatusJson, formatStatusText } from './rotation-reports';
import { Outcome, sendRequests } from './rotation-requests';
import { isPending, waitForPhase } from './rotation-wait';
import { DEFAULT_PROCESS_LIMIT, setProcessLimit } from './subprocess';
import { throwValidationError } from '../common/errors';
import { escapeControlCharacters } from '../common/escape';
import { quote } from '../common/values';
import { CREDENTIAL_LABEL } from '../rotation/names';
import { Request } from '../rotation/status';

const EXIT_BY_OUTCOME: Record<Outcome, number> = {
  Requested: EXIT.clean,
  AlreadyRequested: EXIT.clean,
  InProgress: EXIT.clean,
  Reached: EXIT.clean,
  Rejected: EXIT.findings,
  Blocked: EXIT.findings,
  TimedOut: EXIT.findings,
  Failed: EXIT.badInput,
};

export const rotation: Command = {
  help: `Usage: ${PROGRAM} rotation status|prepare|complete [NAME...] [OPTIONS]

Reports and drives rotating credentials through kubectl, with no access to a Secret.

  status     list each credential with its phase, health and expiry
  prepare    start a rotation
  complete   finish a manual rotation that is in phase Prepared

prepare and complete need a NAME, --selector or --all.

Options:
  --context NAME              a cluster; repeatable (default: the current context)
  -n, --namespace NAME        the credentials' namespace (default: all)
  -l, --selector LABELS       a label selector on the CronJob and the status
  --all                       act on every credential
  --wait                      wait for phase Prepared, or Steady after complete
  --timeout DURATION          limit --wait, such as 30m (default: no limit)
  --request-timeout DURATION  limit each kubectl call (default: 60s)
  --concurrency COUNT         kubectl calls at once (default: ${DEFAULT_PROCESS_LIMIT})
  --format FORMAT             text or json (default: text)

Exit status: 0 success; 1 a credential is overdue or stalled, its rotator is
suspended or has not run, or a request did not succeed; 2 bad usage, an unknown
NAME, or a cluster that cannot be read or written.
`,

  async run(args) {
    const options = parseRotationOptions(args);
    setProcessLimit(options.concurrency);
    const contexts = options.contexts.length > 0 ? options.contexts : [await getCurrentContext()];
    const list = await listCredentials(contexts, options);
    return options.action === 'status' ? reportStatus(list, options) : requestPhase(options.action, list, options);
  },
};

/** The credentials that have one of `names`, and an error for each name that none has. */
function selectByName({ credentials, errors }: CredentialList, { names }: RotationOptions): CredentialList {
  if (names.size === 0) return { credentials, errors };
  const unknownNames = names.difference(new Set(credentials.map(({ name }) => name)));
  const nameErrors = [...unknownNames].map((name) => ({ message: `found no credential named ${quote(name)}; run "rotation status" to list the names` }));
  return { credentials: credentials.filter(({ name }) => names.has(name)), errors: [...errors, ...nameErrors] };
}

function printErrors(errors: readonly ClusterError[]): void {
  for (const { context, message } of errors) printError(escapeControlCharacters(`${context === undefined ? PROGRAM : formatContextName(context)}: ${message}`));
}

function reportStatus(list: CredentialList, options: RotationOptions): number {
  const selected = selectByName(list, options);
  printErrors(selected.errors);
  printAll(options.format === 'json' ? formatStatusJson(selected) : formatStatusText(selected));
  if (selected.errors.length > 0) return EXIT.badInput;
  return selected.credentials.some(({ problems }) => problems.length > 0) ? EXIT.findings : EXIT.clean;
}

/** A name such as `ca` can belong to unrelated credentials, which a request must not rotate together by accident. */
function assertUnambiguousNames(credentials: readonly Credential[]): void {
  const duplicates = Map.groupBy(credentials, ({ context, name }) => `${name} ${context}`).values().find((group) => group.length > 1);
  if (!duplicates) return;
  const [{ context, name, namespace }, other] = duplicates;
  throwValidationError(
    `context ${quote(context)} has a credential named ${quote(name)} in ${duplicates.length} namespaces, such as ${namespace} and ${other.namespace}`,
    `set --namespace, or act on all of them with --selector ${CREDENTIAL_LABEL}=${name}`,
  );
}

async function requestPhase(request: Request, list: CredentialList, options: RotationOptions): Promise<number> {
  const { names, selector, format, waitTimeoutSeconds } = options;
  const { credentials, errors } = selectByName(list, options);
  if (names.size > 0 && selector === undefined) assertUnambiguousNames(credentials);
  if (credentials.length + errors.length === 0) throwValidationError('no credential matches', 'check --context, --namespace and --selector');
  printErrors(errors);

  // If every cluster was read, an unknown name is bad usage, and nothing is changed.
  const isBadUsage = list.errors.length === 0 && errors.length > 0;
  if (isBadUsage) printError(`${PROGRAM}: no request was sent`);
  let results = await sendRequests(request, isBadUsage ? [] : credentials, options);
  if (format === 'text') printAll(formatResultsText(results));
  if (waitTimeoutSeconds !== undefined && results.some(isPending)) {
    if (format === 'text') print(`\nWaiting for ${formatCount(results.filter(isPending).length, 'credential')}\n\n`);
    results = await waitForPhase(request, results, options, waitTimeoutSeconds);
    if (format === 'text') printAll(formatResultsText(results));
  }
  if (format === 'json') printAll(formatResultsJson(results, errors));
  return results.reduce<number>((status, { outcome }) => Math.max(status, EXIT_BY_OUTCOME[outcome]), errors.length > 0 ? EXIT.badInput : EXIT.clean);
}
