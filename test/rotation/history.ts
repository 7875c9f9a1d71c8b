// Every version of every mounted Secret and `caBundle`, to compute what two peers can have at the same time.
import { decodeSecret } from './fake-cluster';
import { RotationFixture } from './fixture';
import { VERIFIERS, Files } from './peers';
import { JsonObject } from '../../src/common/values';

export interface Version {
  readonly name: string;
  readonly files: Files;
  readonly from: number;
  until: number;
}

const PRESENTED_FILES = ['tls.crt', 'key-id', 'current'];

function readFiles(kind: string, object: JsonObject): Files {
  if (kind === 'Secret') return object.metadata.annotations?.['cdk8s-workload-identity/checksum'] ? decodeSecret(object) : {};
  const caBundle = object.webhooks?.[0].clientConfig.caBundle ?? object.spec?.caBundle;
  return caBundle ? { 'ca.crt': Buffer.from(caBundle, 'base64').toString() } : {};
}

export class History {
  public readonly versions: Version[] = [];
  /** How many pairs `findFailures` has verified. */
  public pairCount = 0;
  private readonly latest = new Map<string, Version>();

  constructor(private readonly fixture: RotationFixture) {
    fixture.cluster.onChange = (kind, name, object) => {
      const files = readFiles(kind, object);
      const previous = this.latest.get(name);
      // A kubelet keeps the old files while a Secret is empty or missing.
      if (Object.keys(files).length === 0 || JSON.stringify(previous?.files) === JSON.stringify(files)) return;
      if (previous) previous.until = fixture.now;
      this.latest.set(name, { name, files, from: fixture.now, until: Infinity });
      this.versions.push(this.latest.get(name)!);
    };
  }

  /** Deleting a namespace deletes its pods, so its files are no longer in use. */
  public endNamespace(namespace: string): void {
    for (const version of this.versions.filter(({ name }) => name.startsWith(`${namespace}/`))) {
      version.until = Math.min(version.until, this.fixture.now);
      this.latest.delete(version.name);
    }
  }

  /** The pairs of versions that two peers can have at once and that do not verify, when each lags by up to `lag` seconds. */
  public findFailures(lag: number): string[] {
    const verify = VERIFIERS[this.fixture.config.kind];
    const describe = ({ name, from }: Version): string => `${name} of ${new Date(from * 1000).toISOString()}`;
    return this.versions.filter(({ files }) => PRESENTED_FILES.some((file) => file in files)).flatMap((sender) => {
      const concurrent = this.versions.filter((receiver) => receiver.from < sender.until + lag && sender.from < receiver.until + lag);
      this.pairCount += concurrent.length;
      // Receivers with the same bundle give the same result.
      const groups = Map.groupBy(concurrent, ({ files }) => files['ca.crt'] ?? files['jwks.json'] ?? files.accepted);
      const rejecting = [...groups.values()].filter(([{ files }]) => !verify(files, sender.files)).flat();
      return rejecting.map((receiver) => `${describe(receiver)} rejects ${describe(sender)}`);
    });
  }
}
