// Writes what is readable without access to a key: the status ConfigMap and the Events.
import { Api, ApiError } from './api';
import { createOwnerLabels } from './ownership';
import { ConfigMap, Event } from '../../../imports/k8s';
import { RotatorConfig } from '../config';
import { EventReason, getEventName, getRotatorName, getStatusName } from '../names';
import { IdleAction } from '../state-machine/plan';
import { getPhase } from '../state-machine/progress';
import { getConsumedRequest, getRequest, REFUSED_ANNOTATION } from '../state-machine/requests';
import { Snapshot } from '../state-machine/snapshot';
import { getOverdueTime } from '../state-machine/timing';
import { NO_REASON, PHASE_LABEL, REASON_LABEL, Stall, STATUS_VERSION, StatusData } from '../status';
import { formatOptionalTime, formatTime } from '../time';

const WARNING_REASONS: EventReason[] = ['Refused', 'Stalled'];

export interface RunSummary {
  /** Absent if the run stopped early. */
  readonly idle?: IdleAction;
  /** The first one gives the status its reason. */
  readonly stalls: Stall[];
  readonly skippedNamespaces: string[];
}

function describeProgress(config: RotatorConfig, snapshot: Snapshot, { idle, skippedNamespaces }: RunSummary): Partial<StatusData> {
  // The last known values stay, as they record that the credential exists and when it expires.
  if (!idle) return { ...snapshot.status!.data, nextStep: undefined, nextStepAt: undefined, allowedRequest: undefined };
  const { state, nextStep, nextStepAt, allowedRequest } = idle;
  return {
    phase: getPhase(config, state),
    revision: String(state.revision),
    lastStepAt: formatTime(state.steppedAt),
    expiresAt: formatTime(state.current.expiresAt),
    overdueAt: formatTime(getOverdueTime(config, state)),
    nextStep,
    nextStepAt: formatOptionalTime(nextStepAt),
    allowedRequest,
    acceptedRequest: getRequest(snapshot),
    refused: snapshot.state.annotations[REFUSED_ANNOTATION],
    consumedRequest: getConsumedRequest(snapshot),
    skippedNamespaces: skippedNamespaces.join(',') || undefined,
  };
}

export class Reporter {
  private readonly events = new Map<EventReason, { message: string; time: number }>();

  constructor(private readonly config: RotatorConfig, private readonly api: Api, private readonly log: (line: string) => void) {}

  /** Events are sent with the status, because they reference its UID. */
  public queueEvent(reason: EventReason, message: string): void {
    this.events.set(reason, { message, time: this.api.getServerTime() });
  }

  /** Rejects with an `ApiError` if the status cannot be written. An Event that cannot be written is only logged. */
  public async writeStatus(snapshot: Snapshot, summary: RunSummary): Promise<void> {
    const { config, api } = this;
    const name = getStatusName(config.name);
    const { reason, message } = summary.stalls.at(0) ?? {};
    const data: StatusData = {
      phase: 'Unknown',
      ...describeProgress(config, snapshot, summary),
      version: STATUS_VERSION,
      kind: config.kind,
      mode: config.manual ? 'manual' : 'automatic',
      intervalSeconds: String(config.interval),
      lastRunAt: formatTime(api.getServerTime()),
      reason,
      message,
    };
    const labels = { ...createOwnerLabels(config.name, api.namespace), [PHASE_LABEL]: data.phase, [REASON_LABEL]: reason ?? NO_REASON };
    const manifest: ConfigMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, labels }, data };
    const { metadata } = await api.request<ConfigMap>('apply', { kind: 'ConfigMap', name }, manifest);
    if (message) this.queueEvent('Stalled', `${reason}: ${message}`);
    await this.sendEvents(metadata?.uid);
  }

  private async sendEvents(statusUid?: string): Promise<void> {
    const { config, api } = this;
    for (const [reason, { message, time }] of this.events) {
      const name = getEventName(config.name, reason);
      const event: Event = {
        apiVersion: 'v1',
        kind: 'Event',
        metadata: { name, labels: createOwnerLabels(config.name, api.namespace) },
        involvedObject: { apiVersion: 'v1', kind: 'ConfigMap', namespace: api.namespace, name: getStatusName(config.name), uid: statusUid },
        type: WARNING_REASONS.includes(reason) ? 'Warning' : 'Normal',
        reason,
        message,
        source: { component: getRotatorName(config.name) },
        count: 1,
        firstTimestamp: formatTime(time),
        lastTimestamp: formatTime(time),
      };
      await api.request('apply', { kind: 'Event', name }, event).catch((error: unknown) => {
        if (!(error instanceof ApiError)) throw error;
        this.log(`warning: ${error.message}`);
      });
    }
    this.events.clear();
  }
}
