// The status ConfigMap: what the rotator reports about a credential. It holds no secret. docs/rotation-status.md describes it.
import * as v from 'valibot';
import { CREDENTIAL_KINDS } from './config';
import { CREDENTIAL_LABEL, qualifyKey, REQUEST_ANNOTATION } from './names';
import { ConfigMap } from '../../imports/k8s';
import { throwValidationError } from '../common/errors';

export const STATUS_VERSION = '1';

/** Labels that repeat `phase` and `reason`, for label selectors and kube-state-metrics. Only status ConfigMaps have them. */
export const PHASE_LABEL = qualifyKey('phase');
export const REASON_LABEL = qualifyKey('reason');

/** The value of `REASON_LABEL` while the status has no `reason`. */
export const NO_REASON = 'None';

/** `Unknown` means that no run has been able to load the state. */
export const PHASES = ['Unknown', 'Creating', 'Steady', 'Preparing', 'Prepared', 'Completing'] as const;
export type Phase = typeof PHASES[number];

/** The values of `REQUEST_ANNOTATION` that the status ConfigMap accepts. */
export const REQUESTS = ['prepare', 'complete'] as const;
export type Request = typeof REQUESTS[number];

/** Why a run failed. */
export type StallReason =
  | 'Overdue'
  | 'RolloutBlocked'
  | 'DeliveryBlocked'
  | 'ImportInvalid'
  | 'ImportExpiring'
  | 'StateLost'
  | 'StateCorrupt'
  | 'StateIncompatible'
  | 'SecretConflict'
  | 'ClockSkew'
  | 'Forbidden'
  | 'ApiError'
  | 'WriteConflict';

export interface Stall {
  readonly reason: StallReason;
  /** The cause and the fix. */
  readonly message: string;
}

/** RFC 3339, in UTC. */
const timestampSchema = v.pipe(v.string(), v.isoTimestamp());
const countSchema = v.pipe(v.string(), v.digits(), v.transform(Number));

const dataSchema = v.object({
  version: v.literal(STATUS_VERSION),
  kind: v.picklist(CREDENTIAL_KINDS),
  mode: v.picklist(['automatic', 'manual']),
  /** The time between scheduled runs. */
  intervalSeconds: countSchema,
  /** When the latest run ended, whether or not it succeeded. */
  lastRunAt: timestampSchema,
  phase: v.picklist(PHASES),
  /** Counts the steps since the credential was created or reset. */
  revision: v.optional(countSchema),
  lastStepAt: v.optional(timestampSchema),
  /** When the oldest accepted generation expires. */
  expiresAt: v.optional(timestampSchema),
  /** When that generation is overdue for replacement. */
  overdueAt: v.optional(timestampSchema),
  nextStep: v.optional(v.string()),
  /** When the next step happens without any further request. Absent while that is unknown. */
  nextStepAt: v.optional(timestampSchema),
  /** The request that the next run would accept. */
  allowedRequest: v.optional(v.picklist(REQUESTS)),
  /** A request that the rotator has accepted, and that waits for the propagation delay or a rollout. */
  acceptedRequest: v.optional(v.string()),
  /** The time and the cause of the latest refused request, until the next step. */
  refused: v.optional(v.string()),
  /** The latest request that came from a manifest. Applying it again has no effect. */
  consumedRequest: v.optional(v.string()),
  /** Comma-separated. They do not exist, or have never granted the rotator access. */
  skippedNamespaces: v.optional(v.string()),
  /** A `StallReason`, if the latest run failed. A later release may add reasons. */
  reason: v.optional(v.string()),
  message: v.optional(v.string()),
});

/** The `data` of the status ConfigMap. */
export type StatusData = v.InferInput<typeof dataSchema>;

export interface RotationStatus extends v.InferOutput<typeof dataSchema> {
  /** The credential's name. Its CronJob is in the same namespace, with this value for `CREDENTIAL_LABEL`. */
  readonly name: string;
  readonly namespace: string;
  /** A request that no run has read yet. */
  readonly unreadRequest?: string;
}

/** @throws ValidationError if `configMap` is not a status that this release can read */
export function parseStatus({ metadata, data }: ConfigMap): RotationStatus {
  const result = v.safeParse(dataSchema, data ?? {});
  if (!result.success) {
    const key = v.getDotPath(result.issues[0])!;
    const fix = key === 'version' && data?.version ? 'upgrade cdk8s-workload-identity' : "check the log of the credential's rotator, whose next run rewrites it";
    throwValidationError(`data.${key} of the status ConfigMap is missing or not supported`, fix, ['data', key]);
  }
  const name = metadata?.labels?.[CREDENTIAL_LABEL]
    ?? throwValidationError(`the status ConfigMap has no label ${CREDENTIAL_LABEL}`, 'wait for the next run, which restores it', ['metadata', 'labels']);
  return { ...result.output, name, namespace: metadata!.namespace!, unreadRequest: metadata!.annotations?.[REQUEST_ANNOTATION] };
}
