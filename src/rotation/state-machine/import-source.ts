// Whether the Secret that `importFrom` names can supply the next generation.
import { Snapshot } from './snapshot';
import { Generation, listAcceptedGenerations, State } from './state';
import { RotatorConfig } from '../config';
import { Stall } from '../status';
import { formatTime } from '../time';

export interface ImportResult {
  /** A valid CA that is not in the state yet. */
  readonly replacement?: Generation;
  readonly stall?: Stall;
}

/** `state` is absent when the credential is being created or reset. */
export function evaluateImportSource(config: RotatorConfig, { importSource: source }: Snapshot, state: State | undefined, now: number): ImportResult {
  if (config.importFrom === undefined) return {};
  const fail = (cause: string): ImportResult => ({ stall: { reason: 'ImportInvalid', message: `cannot import the CA from Secret "${config.importFrom}": ${cause}` } });
  const generations = state ? listAcceptedGenerations(state) : [];
  if (!source) return state ? {} : fail('it could not be read');
  if (source.type === 'invalid') return fail(source.cause);
  // The state has its own copy of the key, so the source may be deleted once it is imported.
  if (source.type === 'missing') return generations.some(({ imported }) => imported) ? {} : fail("it does not exist; create it in the credential's namespace");

  const { id, expiresAt, imported } = source.generation;
  if (generations.some((generation) => generation.id === id)) return {};
  if (now >= expiresAt) return fail(`its chain expired at ${formatTime(expiresAt)}; replace it`);
  if (now < imported!.notBefore) return fail(`its chain is not valid before ${formatTime(imported!.notBefore)}; wait until then or replace it`);
  return { replacement: { ...source.generation, createdAt: now } };
}
