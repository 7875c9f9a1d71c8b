import { concatLists, getOrigin, MergedEntry } from './merge';
import { assertNoInputErrors } from './origin';
import { PlannedIdentity, ProjectedCredential } from './plan';
import { RELYING_PARTY_FACTORIES, RelyingPartyKey } from './relying-parties';
import { Rotation } from './rotation';
import { IdentityEntry } from './schema';
import { toProjection } from './sources';
import { assertNoProblems, collectProblems, formatProblem, prefixFieldPaths, throwValidationError } from '../common/errors';
import { suggestChoice } from '../common/suggest';
import { FieldPath, quote } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';
import { IdentityDefinition, IdentityFactory } from '../relying-parties/definition';
import { defineServiceIdentity } from '../relying-parties/service';
import { defineApiAccess, defineProjectedVolume } from '../relying-parties/volumes';
import { validateGatedSources, validateIdentity } from '../validation/identity';

/** An identity of a blueprint. */
export interface DeclaredIdentity extends PlannedIdentity {
  readonly owner: MergedEntry<IdentityEntry>;
}

type Key = keyof IdentityEntry;

const RELYING_PARTY_KEYS = Object.keys(RELYING_PARTY_FACTORIES) as RelyingPartyKey[];
const RECEIVER_KEYS: readonly Key[] = ['oidcReceiver', 'tokenReviewer'];

/** Turns each entry into the definition that its construct would have, with the same validation. Throws InputErrors. */
export function declareIdentities(entries: readonly MergedEntry<IdentityEntry>[], rotation: Rotation, cluster: ClusterSettings): DeclaredIdentity[] {
  const identities: DeclaredIdentity[] = [];
  assertNoInputErrors(entries.flatMap((owner) => {
    const description = `identity ${quote(owner.value.name)}`;
    const problems = collectProblems(() => {
      assertNotEmpty(owner.value, entries);
      const definition = defineIdentity(owner.value, rotation);
      validateDefinition(definition, owner, cluster);
      identities.push({ owner, description, definition, credentials: listCredentials(owner.value, rotation) });
    });
    return problems.map((problem) => getOrigin(owner, toEntryPath(owner.value, problem.fieldPath)).createError(`${description}: ${formatProblem(problem)}`));
  }));
  return identities;
}

function listRelyingPartyKeys(entry: IdentityEntry): RelyingPartyKey[] {
  return RELYING_PARTY_KEYS.filter((key) => entry[key]);
}

/** An entry with only a name and selectors is usually a misspelled reference to an inherited identity. */
function assertNotEmpty(entry: IdentityEntry, entries: readonly MergedEntry<IdentityEntry>[]): void {
  if (entry.audience !== undefined || entry.apiAccess || entry.sources || listRelyingPartyKeys(entry).length > 0) return;
  const otherNames = entries.map(({ value }) => value.name).filter((name) => name !== entry.name);
  const hint = otherNames.length > 0 ? `, or if another identity is meant, ${suggestChoice(entry.name, otherNames)}` : '';
  throwValidationError('it has no audience, relying party or sources', `give it one${hint}`, ['name']);
}

function defineIdentity(entry: IdentityEntry, rotation: Rotation): IdentityDefinition {
  const { name, audience } = entry;
  const sources = entry.sources?.map((source, index) => prefixFieldPaths(['sources', index], () => toProjection(source, rotation)));
  const options = { ...entry, sources };
  const [relyingParty, ...others] = listRelyingPartyKeys(entry);
  if (relyingParty) {
    const { define, fixedKeys } = RELYING_PARTY_FACTORIES[relyingParty];
    assertKeysAbsent(entry, [...others, 'apiAccess', ...RECEIVER_KEYS, ...fixedKeys], `an identity for ${relyingParty}`);
    return (define as IdentityFactory<object>)(name, { ...options, ...entry[relyingParty] });
  }
  if (entry.apiAccess) {
    assertKeysAbsent(entry, ['audience', 'mountPath', 'tokenPath', ...RECEIVER_KEYS], 'API access');
    return defineApiAccess(name, options);
  }
  if (audience !== undefined) return defineServiceIdentity(name, { ...options, audience });
  assertKeysAbsent(entry, ['expiration', 'tokenPath', 'tokenEnv', ...RECEIVER_KEYS], 'a volume with no audience');
  return defineProjectedVolume(name, options);
}

function validateDefinition({ identity }: IdentityDefinition, { value, parts }: MergedEntry<IdentityEntry>, cluster: ClusterSettings): void {
  if (identity) {
    assertNoProblems(validateIdentity(identity));
    // A shared blueprint may offer an identity that this team's cluster cannot run, and that it does not use.
    if (value.attachTo) assertNoProblems(validateGatedSources(identity, cluster));
  } else if (concatLists(parts, 'attachTo').some((selector) => selector.value.containers)) {
    throwValidationError('it applies to the whole pod, so it cannot be limited to some containers', 'remove containers', ['attachTo']);
  }
}

function listCredentials({ sources = [] }: IdentityEntry, rotation: Rotation): ProjectedCredential[] {
  return sources.flatMap((source) => rotation.resolveSource(source)?.credential ?? []);
}

/** A factory's options are flat. In a blueprint, those of a relying party are nested under its key. */
function toEntryPath(entry: IdentityEntry, fieldPath: FieldPath = []): FieldPath {
  const [relyingParty] = listRelyingPartyKeys(entry);
  return relyingParty && !(fieldPath[0] in entry) ? [relyingParty, ...fieldPath] : fieldPath;
}

function assertKeysAbsent(entry: IdentityEntry, keys: readonly Key[], description: string): void {
  const presentKeys = keys.filter((key) => entry[key] !== undefined);
  assertNoProblems(presentKeys.map((key) => ({ message: `${key} does not apply to ${description}`, fix: 'remove it', fieldPath: [key] })));
}
