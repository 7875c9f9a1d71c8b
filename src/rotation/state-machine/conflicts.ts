// The conditions in which a write could destroy a key or replace a credential that is in use.
import { listSkippedNamespaces } from './delivery';
import { isAhead, isEmpty, isForeign, isWrittenByRotator } from './outputs';
import { SecretSnapshot, Snapshot } from './snapshot';
import { State } from './state';
import { CLOCK_SKEW, RotatorConfig } from '../config';
import { getMarkerName, getStateSecretName, getStatusName, REQUEST_ANNOTATION } from '../names';
import { describeRef } from '../object-ref';
import { Output } from '../outputs';
import { Stall } from '../status';
import { formatTime } from '../time';

export const RESET_ADVICE = `or, to start again and break all existing trust, annotate it with ${REQUEST_ANNOTATION}=reset`;

export const describeStateSecret = (config: RotatorConfig): string => describeRef({ kind: 'Secret', name: getStateSecretName(config.name) });

/** Whether `secret` was written for a credential of this name. Release 0.1.0 set no labels, but only it uses the name of its trust or signer Secret. */
function isOwnSecret(config: RotatorConfig, snapshot: Snapshot, output: Output, secret: SecretSnapshot): boolean {
  return secret.owner === undefined ? isWrittenByRotator(secret) && !output.certificate : secret.owner === `${snapshot.namespace}/${config.name}`;
}

function describeForeignSecret(config: RotatorConfig, snapshot: Snapshot, output: Output, secret: SecretSnapshot): Stall {
  const subject = describeRef(output);
  const reason = 'SecretConflict';
  if (!isWrittenByRotator(secret)) {
    return { reason, message: `${subject} holds data that no rotator wrote; choose another name, or delete that Secret if nothing depends on it` };
  }
  if (isOwnSecret(config, snapshot, output, secret)) {
    return { reason, message: `${subject} did not come from the key in ${describeStateSecret(config)}; if that is the key to keep, delete ${subject}; otherwise restore the state from the matching backup` };
  }
  const owner = secret.owner === undefined ? 'another credential' : `the credential "${secret.owner}"`;
  return {
    reason,
    message: `${subject} belongs to ${owner}; if that was renamed, change the name back or copy its state to ${describeStateSecret(config)}; otherwise choose another name for the Secret, or delete it if nothing depends on it`,
  };
}

/** Why an empty state cannot be treated as a first run, if it cannot. */
export function findCreationConflict(config: RotatorConfig, snapshot: Snapshot): Stall | undefined {
  const nonEmpty = [...snapshot.secrets].filter(([, secret]) => !isEmpty(secret));
  const [ownOutput] = nonEmpty.find(([output, secret]) => isOwnSecret(config, snapshot, output, secret)) ?? [];
  const recordName = snapshot.status?.data.revision ? getStatusName(config.name) : snapshot.hasMarker && getMarkerName(config.name);
  const evidence = ownOutput ? `${describeRef(ownOutput)} has been filled` : recordName && `ConfigMap "${recordName}" records an earlier credential`;
  if (evidence) {
    return {
      reason: 'StateLost',
      message: `${describeStateSecret(config)} is missing or empty but ${evidence}, so the state has been lost; restore it from a backup ${RESET_ADVICE}, after creating it empty if it is missing`,
    };
  }
  const foreign = nonEmpty.find(([{ namespace }, secret]) => namespace === undefined || isWrittenByRotator(secret));
  if (foreign) return describeForeignSecret(config, snapshot, ...foreign);

  const skipped = new Set<string | undefined>(listSkippedNamespaces(snapshot));
  const unread = snapshot.status
    ? snapshot.outputs.find((output) => !snapshot.secrets.has(output) && !skipped.has(output.namespace))
    : { kind: 'ConfigMap' as const, name: getStatusName(config.name) };
  return unread && { reason: 'ApiError', message: `the credential is not created, because without ${describeRef(unread)} a first run cannot be distinguished from lost state` };
}

/** The Secrets that came from another lineage than `state`. */
export function listForeignSecrets(config: RotatorConfig, snapshot: Snapshot, state: State): (Stall & { namespace?: string })[] {
  const foreign = state.resetting ? [] : [...snapshot.secrets].filter(([, secret]) => isForeign(state, secret));
  return foreign.map(([output, secret]) => ({ ...describeForeignSecret(config, snapshot, output, secret), namespace: output.namespace }));
}

/** Why nothing may be written from `state`, if nothing may. A foreign Secret in another namespace affects only itself. */
export function findStateConflict(config: RotatorConfig, snapshot: Snapshot, state: State, now: number): Stall | undefined {
  const subject = describeStateSecret(config);
  if (state.kind !== config.kind) {
    return { reason: 'StateIncompatible', message: `${subject} holds a ${state.kind}, not a ${config.kind}; give the new credential another name ${RESET_ADVICE}` };
  }
  const [ahead] = [...snapshot.secrets].find(([, secret]) => !state.resetting && isAhead(state, secret)) ?? [];
  if (ahead) {
    return { reason: 'SecretConflict', message: `${describeRef(ahead)} holds data that is newer than the state; restore ${subject} from a later backup ${RESET_ADVICE}` };
  }
  const writtenAt = Math.max(state.steppedAt, state.settledAt ?? 0);
  if (writtenAt > now + CLOCK_SKEW) {
    return { reason: 'ClockSkew', message: `${subject} was written at ${formatTime(writtenAt)}, which is in the future; correct the cluster's clock or wait until then ${RESET_ADVICE}` };
  }
  return listForeignSecrets(config, snapshot, state).find(({ namespace }) => namespace === undefined);
}
