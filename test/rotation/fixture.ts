// One credential in a fake cluster, with a clock that tests control.
import { decodeSecret, FakeCluster, NAMESPACE, toQualifiedName } from './fake-cluster';
import { JsonObject } from '../../src/common/values';
import { DAY, RotatorConfig } from '../../src/rotation/config';
import { toRotatorConfig, CredentialDeclaration } from '../../src/rotation/declaration';
import { qualifyKey, REQUEST_ANNOTATION, getStateSecretName, getStatusName } from '../../src/rotation/names';
import { ObjectRef } from '../../src/rotation/object-ref';
import { createCredentialObjects } from '../../src/rotation/objects';
import { Verb } from '../../src/rotation/rotator/api';
import { Host, runRotator } from '../../src/rotation/rotator/run';
import { runSetupJob } from '../../src/rotation/rotator/setup-job';
import { State } from '../../src/rotation/state-machine/state';
import { parseStatus, RotationStatus } from '../../src/rotation/status';

export const START = Date.parse('2030-01-01T00:00:00Z') / 1000;

export const CA: CredentialDeclaration = {
  kind: 'CertificateAuthority',
  name: 'shop',
  certificates: [{ name: 'server', dnsNames: ['api.shop.svc'] }, { name: 'client' }],
};
export const SIGNING_KEY: CredentialDeclaration = { kind: 'SigningKey', name: 'shop' };
export const SHARED_SECRET: CredentialDeclaration = { kind: 'SharedSecret', name: 'shop' };

/** When a credential with the default settings is due. */
export const DUE = START + 292 * DAY;

/** Ends a run as if its process were killed. */
export class Crash extends Error {}

export interface RunOptions {
  /** Wraps each request. `serve` forwards it to the cluster. */
  readonly intercept?: <T>(serve: () => T, verb: Verb, ref: ObjectRef) => T | Promise<T>;
  /** How far each clock is ahead of the true time, in seconds. */
  readonly serverSkew?: number;
  readonly nodeSkew?: number;
  /** Runs as the setup Job of this name. */
  readonly setupJob?: string;
}

export interface RunResult {
  readonly problems: string[];
  readonly crashed: boolean;
  /** The names of the objects that it changed, apart from the status and Events. */
  readonly writes: string[];
}

export function crashAfter(writeCount: number): RunOptions {
  let remaining = writeCount;
  return {
    intercept: (serve, verb) => {
      if (remaining === 0) throw new Crash();
      if (verb !== 'get') remaining--;
      return serve();
    },
  };
}

export class RotationFixture {
  public now = START;
  /** The output of every run. */
  public readonly log: string[] = [];
  public config!: RotatorConfig;

  constructor(public declaration: CredentialDeclaration, public readonly cluster = new FakeCluster()) {
    this.apply();
  }

  public apply(changes: Partial<CredentialDeclaration> = {}): void {
    this.declaration = { ...this.declaration, ...changes };
    this.config = toRotatorConfig(this.declaration);
    this.cluster.apply(createCredentialObjects(this.declaration));
  }

  public async run({ intercept = (serve) => serve(), serverSkew = 0, nodeSkew = 0, setupJob }: RunOptions = {}): Promise<RunResult> {
    const result = { problems: [] as string[], crashed: false, writes: [] as string[] };
    let serverTime = NaN;
    const serve = (verb: Verb, ref: ObjectRef, body?: JsonObject): any => {
      serverTime = Math.floor(this.now + serverSkew);
      const object = this.cluster.serve(verb, ref, body);
      if (verb !== 'get' && !ref.name.startsWith(this.statusName)) result.writes.push(toQualifiedName(ref));
      return object;
    };
    const host: Host = {
      api: {
        namespace: NAMESPACE,
        request: async (verb, ref, body) => intercept(() => serve(verb, ref, body), verb, ref),
        getServerTime: () => serverTime,
      },
      getLocalTime: () => this.now + nodeSkew,
      sleep: async (seconds) => void (this.now += Math.ceil(seconds)),
      log: (line) => this.log.push(line),
    };
    try {
      result.problems = setupJob ? await runSetupJob(this.config, host, setupJob) : (await runRotator(this.config, host)).errors;
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
      result.crashed = true;
    }
    this.log.push(...result.problems);
    return result;
  }

  public runAt(time: number, options?: RunOptions): Promise<RunResult> {
    this.now = time;
    return this.run(options);
  }

  public runAfter(seconds: number, options?: RunOptions): Promise<RunResult> {
    return this.runAt(this.now + seconds, options);
  }

  public getSecret(name: string): JsonObject {
    return this.cluster.get('Secret', name)!;
  }

  public getFiles(name: string): Record<string, string> {
    return decodeSecret(this.getSecret(name));
  }

  public get stateName(): string {
    return getStateSecretName(this.config.name);
  }

  public get statusName(): string {
    return getStatusName(this.config.name);
  }

  public get state(): State {
    return JSON.parse(this.getFiles(this.stateName)['state.json']);
  }

  public get status(): RotationStatus {
    return parseStatus(this.cluster.get('ConfigMap', this.statusName)!);
  }

  /** An annotation of the state Secret. */
  public getAnnotation(name: string): string | undefined {
    return this.getSecret(this.stateName)?.metadata.annotations?.[qualifyKey(name)];
  }

  /** Annotates the state Secret as `manager` would, and creates it if it is missing. */
  public request(request: string, manager = 'kubectl-annotate'): void {
    const managedFields = [{ manager, fieldsV1: { 'f:metadata': { 'f:annotations': { [`f:${REQUEST_ANNOTATION}`]: {} } } } }];
    this.cluster.patch('Secret', this.stateName, { metadata: { managedFields, annotations: { [REQUEST_ANNOTATION]: request } } });
  }

  public requestOnStatus(request: string): void {
    this.cluster.patch('ConfigMap', this.statusName, { metadata: { annotations: { [REQUEST_ANNOTATION]: request } } });
  }

  public setFile(secret: string, file: string, content: string): void {
    this.cluster.patch('Secret', secret, { data: { [file]: Buffer.from(content).toString('base64') } });
  }

  public deleteSecret(name: string): void {
    this.cluster.delete('Secret', name);
  }
}

/** A fixture whose credential has been created. */
export async function createInitializedFixture(declaration: CredentialDeclaration, cluster?: FakeCluster): Promise<RotationFixture> {
  const fixture = new RotationFixture(declaration, cluster);
  expect((await fixture.run()).problems).toEqual([]);
  return fixture;
}
