// The stored state. docs/rotation-state.md describes the format, which every later release must be able to read.
import * as v from 'valibot';
import { CREDENTIAL_KINDS, KEY_ALGORITHMS } from '../config';
import { computeDigest } from '../digest';

export const STATE_FILE = 'state.json';

/** Format 2 is format 1 with an imported generation, which a rotator that reads only format 1 would replace with a self-signed one. */
export const MAX_FORMAT_VERSION = 2;

/** Seconds since 1970, within the years that a certificate can encode. */
const timestampSchema = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(Date.UTC(9999, 11, 31) / 1000));

const materialSchema = v.object({
  algorithm: v.optional(v.picklist(KEY_ALGORITHMS)),
  /** A PKCS #8 private key in PEM, or the shared value. */
  secret: v.string(),
  certificate: v.optional(v.string()),
  imported: v.optional(v.object({
    /** The intermediates that follow a leaf in `tls.crt`. Empty for a root. */
    chain: v.string(),
    root: v.string(),
    notBefore: timestampSchema,
  })),
});

const generationSchema = v.pipe(
  v.object({ id: v.string(), createdAt: timestampSchema, expiresAt: timestampSchema, ...materialSchema.entries }),
  v.check((generation) => generation.id === computeGenerationId(generation)),
);

const stateSchema = v.pipe(
  v.object({
    version: v.picklist([1, MAX_FORMAT_VERSION]),
    kind: v.picklist(CREDENTIAL_KINDS),
    /** The id of the first generation. With `revision`, it identifies the state that a Secret was written from. */
    lineage: v.string(),
    /** Counts the steps. */
    revision: v.pipe(v.number(), v.integer(), v.minValue(1)),
    step: v.picklist(['steady', 'trusted', 'offered', 'switched']),
    current: generationSchema,
    next: v.optional(generationSchema),
    steppedAt: timestampSchema,
    /** When this step had first reached every target and finished every rollout. The overlap counts from here. */
    deliveredAt: v.optional(timestampSchema),
    /** The same, after the latest repair or restart. The propagation delay counts from here. */
    settledAt: v.optional(timestampSchema),
    /** When a repair or a restart cleared `settledAt`, while it is clear. */
    unsettledAt: v.optional(timestampSchema),
    completeRequested: v.optional(v.boolean()),
    /** Set from a reset until it is delivered: Secrets from another lineage may be overwritten. */
    resetting: v.optional(v.boolean()),
    /** The UID of each other namespace in which pods may have the credential's files. */
    namespaces: v.optional(v.array(v.object({ name: v.string(), uid: v.optional(v.string()) }))),
  }),
  v.check((state) => (state.step === 'steady') === (state.next === undefined)),
);

export type Material = v.InferOutput<typeof materialSchema>;

/** One key or value, from the step that creates it to the step that drops it. */
export type Generation = v.InferOutput<typeof generationSchema>;
export type State = v.InferOutput<typeof stateSchema>;
export type Step = State['step'];

export type ParsedState =
  | { readonly type: 'valid'; readonly state: State }
  | { readonly type: 'empty' }
  | { readonly type: 'newer'; readonly version: number }
  | { readonly type: 'corrupt'; readonly cause: string };

/** The id is also a checksum of the key material. */
export function computeGenerationId({ secret, algorithm, certificate, imported }: Material): string {
  return computeDigest(secret, algorithm ?? '', certificate ?? '', ...imported ? [imported.chain, imported.root] : []);
}

/** Parses the data of the state Secret. The parsers' own messages quote their input, so none is returned. */
export function parseState(data: Record<string, string>): ParsedState {
  if (Object.keys(data).length === 0) return { type: 'empty' };
  const json = v.safeParse(v.pipe(v.string(), v.parseJson(), v.looseObject({ version: v.number() })), data[STATE_FILE]);
  if (!json.success) return { type: 'corrupt', cause: `${STATE_FILE} is absent, or is not JSON with a version` };
  if (json.output.version > MAX_FORMAT_VERSION) return { type: 'newer', version: json.output.version };
  const state = v.safeParse(stateSchema, json.output);
  if (!state.success) return { type: 'corrupt', cause: `"${v.getDotPath(state.issues[0]) ?? 'next'}" in ${STATE_FILE} is not valid` };
  return { type: 'valid', state: state.output };
}

/** Uses the oldest format that can represent `state`. */
export function serializeState(state: State): string {
  return JSON.stringify({ ...state, version: listAcceptedGenerations(state).some(({ imported }) => imported) ? MAX_FORMAT_VERSION : 1 });
}

export function createInitialState(kind: State['kind'], current: Generation, resetting: boolean): State {
  return { version: 1, kind, lineage: current.id, revision: 1, step: 'steady', current, steppedAt: current.createdAt, resetting: resetting || undefined };
}

/** Takes one step. Only the step out of `steady` adds a generation. */
export function advanceState(state: State, step: Step, now: number, next: Generation | undefined = state.next): State {
  const { deliveredAt, settledAt, unsettledAt, ...undelivered } = state;
  const advanced = { ...undelivered, step, revision: state.revision + 1, steppedAt: now };
  return step === 'steady' ? { ...advanced, current: next!, next: undefined, completeRequested: undefined } : { ...advanced, next };
}

/** Restarts the propagation delay from the end of the repair or restart that follows. */
export function markUnsettled(state: State, now: number): State {
  return { ...state, settledAt: undefined, unsettledAt: now };
}

/** Records that the current step has reached every target. */
export function markSettled(state: State, now: number): State {
  // The clock has a resolution of one second, so the last write may be up to one second after `now`.
  const settledAt = now + 1;
  return { ...state, settledAt, deliveredAt: state.deliveredAt ?? settledAt, unsettledAt: undefined, resetting: undefined };
}

/** When the delivery that is in progress started. */
export function getDeliveryStartTime(state: State): number {
  return state.unsettledAt ?? state.steppedAt;
}

/** The generations that peers must accept, oldest first. */
export function listAcceptedGenerations(state: State): Generation[] {
  return state.next ? [state.current, state.next] : [state.current];
}

/** The generation that signs or is sent. In a manual rotation, client-only certificates switch one step early. */
export function getActiveGeneration(state: State, isClientOnly = false): Generation {
  return state.step === 'switched' || (state.step === 'offered' && isClientOnly) ? state.next! : state.current;
}

/** The root certificates of a CA's accepted generations, in PEM. Two imported intermediates may share one. */
export function getTrustBundle(state: State): string {
  return [...new Set(listAcceptedGenerations(state).map(({ imported, certificate }) => imported?.root ?? certificate))].join('');
}
