// One run of the rotator: executes the state machine's actions until it is idle or stops, and reports the result.
import { Api, ApiError, isConflict } from './api';
import { createGeneration, createRenderer } from './material';
import { Reporter, RunSummary } from './reporter';
import { Store } from './store';
import { CLOCK_SKEW, RotatorConfig } from '../config';
import { describeRef } from '../object-ref';
import { listSkippedNamespaces, listWritableOutputs } from '../state-machine/delivery';
import { IdleAction, planNextAction, StopAction, WriteAction } from '../state-machine/plan';
import { createProgressAnnotations, getPhase } from '../state-machine/progress';
import { advanceState, createInitialState, getTrustBundle, State } from '../state-machine/state';
import { Stall } from '../status';
import { formatDuration } from '../time';

/** What a run needs from its process. */
export interface Host {
  readonly api: Api;
  /** The node's time, in seconds since 1970. */
  getLocalTime(): number;
  sleep(seconds: number): Promise<void>;
  log(line: string): void;
}

export interface RunResult {
  /** Every failure and stall. */
  readonly errors: string[];
  /** Whether the run reached the idle state without a failed request. */
  readonly isComplete: boolean;
  /** Whether a namespace was skipped or a `caBundle` target does not exist. */
  readonly hasPendingTargets: boolean;
}

/** A scheduled run waits this long for a step, so that the step is not postponed by a whole interval. */
const MAX_WAIT_SECONDS = 90;

/** A pass reads every object. A new one starts after each conflict and each wait. */
const MAX_PASSES = 12;

const stop = (reason: Stall['reason'], message: string): StopAction => ({ type: 'stop', stall: { reason, message } });

export async function runRotator(config: RotatorConfig, host: Host, maxWaitSeconds: number = MAX_WAIT_SECONDS): Promise<RunResult> {
  const reporter = new Reporter(config, host.api, host.log);
  let hasStopped = false;
  for (let passNumber = 1; ; passNumber++) {
    const pass = new Pass(config, host, reporter);
    const isLast = passNumber === MAX_PASSES;
    let action: StopAction | IdleAction;
    try {
      action = await pass.reconcile();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!isConflict(error)) return pass.report({ type: 'stop', stall: error });
      if (isLast) return pass.report(stop('WriteConflict', `another writer keeps changing ${describeRef(error.ref)}; the next run tries again`));
      // Random backoff lets the other writer finish.
      await host.sleep(passNumber * Math.random());
      continue;
    }
    if (action.type === 'stop') {
      // A stop is confirmed by a second pass, as the first may have read in the middle of another run's reset.
      if (hasStopped || isLast) return pass.report(action);
      hasStopped = true;
      continue;
    }
    const waitSeconds = action.state.step === 'steady' ? Infinity : (action.nextStepAt ?? Infinity) - host.api.getServerTime();
    const result = await pass.report(action);
    if (waitSeconds > maxWaitSeconds || isLast) return result;
    await host.sleep(Math.max(waitSeconds, 0));
  }
}

class Pass {
  private readonly store: Store;

  constructor(private readonly config: RotatorConfig, private readonly host: Host, private readonly reporter: Reporter) {
    this.store = new Store(config, host.api);
  }

  public async reconcile(): Promise<StopAction | IdleAction> {
    const { config, host, store } = this;
    await store.load();
    let previous: WriteAction | undefined;
    for (;;) {
      // Waits are measured on the API server's clock, which is the same for every run. The node's clock is a cross-check.
      const now = host.api.getServerTime();
      const skew = Math.abs(host.getLocalTime() - now);
      if (!(skew <= CLOCK_SKEW)) {
        return stop('ClockSkew', `the clocks of this node and the API server differ by ${formatDuration(skew)}, so neither can be trusted; bring them within ${formatDuration(CLOCK_SKEW)}`);
      }
      const action = planNextAction(config, store.snapshot, now);
      if (action.type === 'idle') await store.adoptSecrets(listWritableOutputs(store.snapshot, action.state).map(([output]) => output));
      if (action.type === 'stop' || action.type === 'idle') return action;
      if (JSON.stringify(action) === JSON.stringify(previous) || (action.type === 'create' && previous?.type === 'create')) {
        return stop('WriteConflict', "the API server did not keep what the rotator wrote; exempt the credential's objects from mutating admission policies");
      }
      await this.executeAction(action, now);
      previous = action;
    }
  }

  public async report(action: StopAction | IdleAction): Promise<RunResult> {
    const { config, host, store: { snapshot } } = this;
    const idle = action.type === 'idle' ? action : undefined;
    const skippedNamespaces = idle ? listSkippedNamespaces(snapshot, idle.state) : [];
    const failures = this.store.failures.filter(({ denial, ref }) => denial !== 'rbac' || !skippedNamespaces.includes(ref.namespace!));
    const summary: RunSummary = { idle, skippedNamespaces, stalls: action.type === 'stop' ? [action.stall, ...failures] : [...failures, ...action.stalls] };
    for (const name of skippedNamespaces) {
      host.log(`skipping namespace "${name}": ${snapshot.missingNamespaces.has(name) ? 'it does not exist' : "the rotator's Role is not applied there"}`);
    }
    if (idle) host.log(`phase ${getPhase(config, idle.state)}; next step: ${idle.nextStep}`);

    // A status that could not be read is not overwritten.
    const statusFailure = snapshot.status && await this.reporter.writeStatus(snapshot, summary).catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      return error;
    });
    return {
      errors: [...summary.stalls, ...statusFailure ? [statusFailure] : []].map(({ message }) => message),
      isComplete: idle !== undefined && failures.length === 0,
      hasPendingTargets: skippedNamespaces.length > 0 || (config.caBundleTargets ?? []).some((target) => snapshot.missingTargets.has(target)),
    };
  }

  private async executeAction(action: WriteAction, now: number): Promise<void> {
    const { config, host, store } = this;
    if (action.type === 'publish') {
      host.log(`objects to write: ${action.outputs.length + action.caBundleTargets.length}`);
      await store.writeOutputs(action.outputs, await createRenderer(config, action.state, now));
      return store.writeCaBundles(action.caBundleTargets, getTrustBundle(action.state));
    }
    if (action.type === 'restart') {
      host.log(`restarting ${action.workloads.map(({ target }) => describeRef(target)).join(', ')}`);
      return store.restartWorkloads(action.workloads);
    }
    const state = await this.getNewState(action, now);
    const isUndelivered = state.settledAt === undefined;
    await store.writeState(state, { ...isUndelivered && createProgressAnnotations(config, state, 'wait for the Secrets to be written'), ...action.annotations });
    if (action.notice) host.log(action.notice.message);
    if (action.notice?.reason) this.reporter.queueEvent(action.notice.reason, action.notice.message);
    if (action.type === 'transfer') await store.removeStatusRequest();
  }

  private async getNewState(action: Exclude<WriteAction, { type: 'publish' | 'restart' }>, now: number): Promise<State> {
    if (action.type === 'store' || action.type === 'transfer') return action.state;
    const generation = action.imported ?? await createGeneration(this.config, now);
    return action.type === 'create' ? createInitialState(this.config.kind, generation, action.reset) : advanceState(action.state, 'trusted', now, generation);
  }
}
