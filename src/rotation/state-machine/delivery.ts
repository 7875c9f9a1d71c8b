// Which targets a step must reach, and which of them block it.
import { isForeign } from './outputs';
import { SecretSnapshot, Snapshot } from './snapshot';
import { getDeliveryStartTime, State } from './state';
import { getCertificateValidity, listOtherNamespaces, RENEW_AT, RolloutTarget, RotatorConfig } from '../config';
import { describeRef, ObjectRef } from '../object-ref';
import { Output } from '../outputs';
import { Stall } from '../status';
import { formatTime } from '../time';

/** A target that the current step has not reached. */
export interface BlockingResource {
  readonly reason: 'RolloutBlocked' | 'DeliveryBlocked';
  readonly description: string;
  /** Absent after an API error, which is reported separately. */
  readonly fix?: string;
  /** Whether the step proceeds without it at the deadline. An API error that may be transient always blocks. */
  readonly canOverride: boolean;
}

/** No pod can have the credential's files in a namespace that does not exist, or that the rotator has never been able to access. */
export function listSkippedNamespaces(snapshot: Snapshot, state?: State): string[] {
  const isRecorded = (name: string): boolean => {
    const uid = snapshot.namespaceUids.get(name);
    return state?.namespaces?.some((record) => record.name === name && (!uid || !record.uid || record.uid === uid)) ?? false;
  };
  return [...snapshot.missingNamespaces, ...[...snapshot.deniedNamespaces].filter((name) => !isRecorded(name))].sort();
}

/** The value that `state.namespaces` must have before any Secret is written. */
export function listAccessedNamespaces(config: RotatorConfig, snapshot: Snapshot, state: State): State['namespaces'] {
  const accessible = new Set([...snapshot.secrets.keys(), ...snapshot.workloads.keys()].map(({ namespace }) => namespace));
  const recorded = new Map(state.namespaces?.map((record) => [record.name, record]));
  const records = listOtherNamespaces(config).flatMap((name) => {
    return accessible.has(name) ? { name, uid: snapshot.namespaceUids.get(name) ?? recorded.get(name)?.uid } : recorded.get(name) ?? [];
  });
  return records.length > 0 ? records : undefined;
}

/** The outputs that have been read and may be written. */
export function listWritableOutputs(snapshot: Snapshot, state: State): [Output, SecretSnapshot][] {
  return [...snapshot.secrets].filter(([, secret]) => state.resetting || !isForeign(state, secret));
}

function toBlockingResource(snapshot: Snapshot, ref: ObjectRef): BlockingResource {
  return { reason: 'DeliveryBlocked', description: describeRef(ref), canOverride: ref.namespace !== undefined && snapshot.deniedNamespaces.has(ref.namespace) };
}

function toBlockingRollout(snapshot: Snapshot, target: RolloutTarget): BlockingResource {
  const fix = snapshot.workloads.has(target) ? 'find out why its new pods are not available' : undefined;
  return { reason: 'RolloutBlocked', description: `the rollout of ${describeRef(target)}`, fix, canOverride: true };
}

/** Call it when nothing is left to write, so that every object in `snapshot` has the current step. */
export function listBlockingResources(config: RotatorConfig, snapshot: Snapshot, state: State): BlockingResource[] {
  const skipped = new Set<string | undefined>(listSkippedNamespaces(snapshot, state));
  const secrets = snapshot.outputs.filter((output) => !snapshot.secrets.has(output) && !skipped.has(output.namespace));
  const caBundleTargets = (config.caBundleTargets ?? []).filter((target) => !snapshot.caBundles.has(target));
  const rollouts = config.rollouts.filter((target) => !snapshot.workloads.get(target)?.rolledOut && !skipped.has(target.namespace));
  // It may have been renamed and still depend on the credential, so a missing target blocks too.
  const missing = { fix: 'it does not exist, so create it under that name or remove it from the credential', canOverride: true };
  return [
    ...secrets.map((output) => toBlockingResource(snapshot, output)),
    ...caBundleTargets.map((target) => ({ ...toBlockingResource(snapshot, target), ...snapshot.missingTargets.has(target) && missing })),
    ...rollouts.map((target) => ({ ...toBlockingRollout(snapshot, target), ...snapshot.missingTargets.has(target) && missing })),
  ];
}

/** Until its rollout ends, a workload's old pods keep a certificate that may have only its last fifth left. This reports at half of that. */
export function findStalledRollout(config: RotatorConfig, snapshot: Snapshot, state: State, now: number): Stall | undefined {
  if (state.settledAt !== undefined) return undefined;
  const since = getDeliveryStartTime(state);
  const isAtRisk = ({ certificate }: Output): boolean => {
    return certificate !== undefined && now - since >= (1 - RENEW_AT) / 2 * getCertificateValidity(config, certificate);
  };
  const [target] = [...snapshot.workloads].find(([, { rolledOut, outputs }]) => !rolledOut && outputs.some(isAtRisk)) ?? [];
  return target && {
    reason: 'RolloutBlocked',
    message: `a rollout has been unfinished since ${formatTime(since)}, so the certificate of its old pods may expire; find out why the new pods of ${describeRef(target)} are not available`,
  };
}
