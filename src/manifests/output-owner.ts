// Identifies the job that wrote an output, so that another job does not replace it.
import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { escapeCharacter } from './format';
import { JsonObject, quote, readObject, readString } from '../common/values';
import { describeObject, findTemplatePaths } from '../kubernetes/workload';

/** The most names of each kind that an owner record stores. */
const SAMPLE_SIZE = 8;

/** One run of `synth`, or one synthesis of a cdk8s app. */
export interface OutputJob {
  /** The path of the blueprint, or the `outdir` of the app. */
  readonly source: string;
  /** The value of `--namespace`. */
  readonly namespace?: string;
  /** The value of `--issuer`. */
  readonly issuer?: string;
  /** The inputs that `source` does not determine: command-line paths, or an empty list for a pipe. */
  readonly extraPaths?: readonly string[];
  /** The names of the Helm or cdk8s charts. */
  readonly charts: readonly string[];
  readonly objects: readonly ObjectSummary[];
}

export interface ObjectSummary {
  /** Such as `Deployment/shop/checkout`. */
  readonly name: string;
  readonly isWorkload: boolean;
}

export function toObjectSummary(object: JsonObject): ObjectSummary {
  return { name: describeObject(object), isWorkload: findTemplatePaths(object).length > 0 };
}

/** The stored form of a job. Paths are relative to the output directory, so they are the same in every checkout. */
interface OwnerRecord {
  readonly source: string;
  readonly namespace?: string;
  readonly issuer?: string;
  readonly extraPaths?: readonly string[];
  readonly charts?: readonly string[];
  readonly workloads?: readonly string[];
  readonly otherObjects?: readonly string[];
}

/** A job as the owner of the files in one output directory. */
export class OutputOwner {
  private readonly record: OwnerRecord;

  constructor(private readonly job: OutputJob, private readonly directory: string) {
    const toRelativePath = (path: string): string => relative(directory, path).replaceAll(sep, '/');
    const listNames = (isWorkload: boolean): string[] => job.objects.filter((object) => object.isWorkload === isWorkload).map(({ name }) => name);
    this.record = {
      source: toRelativePath(job.source),
      namespace: job.namespace,
      issuer: job.issuer,
      extraPaths: job.extraPaths && (toSample(job.extraPaths.map(toRelativePath)) ?? []),
      charts: toSample(job.charts),
      workloads: toSample(listNames(true)),
      otherObjects: job.extraPaths && toSample(listNames(false)),
    };
  }

  /** One line of ASCII for a comment. */
  public toString(): string {
    return `Owner: ${JSON.stringify(this.record).replace(/[^ -~]/g, escapeCharacter)}`;
  }

  /** Describes the owner that `comment` names, if it is another job. An output that names no owner belongs to this job. */
  public describeOtherOwner(comment: string): string | undefined {
    const previous = parseOwnerRecord(comment);
    if (!previous || this.isSameJob(previous)) return undefined;
    const details = [
      previous.namespace && `namespace ${quote(previous.namespace)}`,
      previous.issuer && `issuer ${quote(previous.issuer)}`,
      previous.charts && `chart ${quote(previous.charts[0])}`,
      previous.workloads && `workload ${quote(previous.workloads[0])}`,
    ].filter(Boolean).join(', ');
    return `${quote(relative('.', resolve(this.directory, previous.source)))}${details && ` (${details})`}`;
  }

  private isSameJob(previous: OwnerRecord): boolean {
    const { source, namespace, issuer, charts, extraPaths = [] } = this.job;
    if (previous.namespace && namespace && previous.namespace !== namespace) return false;
    if (previous.issuer && issuer && previous.issuer !== issuer) return false;
    if (previous.charts && charts.length > 0 && !previous.charts.some((chart) => charts.includes(chart))) return false;

    const previousSource = resolve(this.directory, previous.source);
    if (previous.source !== this.record.source) {
      // A source that no longer exists was renamed, or was in another checkout.
      if (!existsSync(previousSource)) return this.sharesObject(previous);
      if (!existsSync(source) || realpathSync.native(previousSource) !== realpathSync.native(source)) return false;
    }
    if (!previous.extraPaths) return true;

    const currentPaths = new Set(extraPaths.map((path) => resolve(path)));
    const keepsAllPaths = previous.extraPaths.length > 0 && previous.extraPaths.every((path) => currentPaths.has(resolve(this.directory, path)));
    return keepsAllPaths || this.sharesObject(previous);
  }

  /** Unrelated charts may share a Namespace or a ServiceAccount, so such objects count only when a run has no workload. */
  private sharesObject({ workloads, otherObjects }: OwnerRecord): boolean {
    const previousNames = new Set(workloads && this.record.workloads ? workloads : otherObjects);
    return this.job.objects.some(({ name }) => previousNames.has(name));
  }
}

function toSample(names: readonly string[]): string[] | undefined {
  return names.length > 0 ? [...new Set(names)].sort().slice(0, SAMPLE_SIZE) : undefined;
}

function parseOwnerRecord(comment: string): OwnerRecord | undefined {
  let fields: JsonObject;
  try {
    fields = readObject(JSON.parse(/Owner: (\{.*)/.exec(comment)?.[1] ?? 'null'));
  } catch {
    return undefined;
  }
  const [source, namespace, issuer] = [fields.source, fields.namespace, fields.issuer].map(readString);
  const [extraPaths, charts, workloads, otherObjects] = [fields.extraPaths, fields.charts, fields.workloads, fields.otherObjects]
    .map((list) => Array.isArray(list) ? list.map(String) : undefined);
  return source === undefined ? undefined : { source, namespace, issuer, extraPaths, charts, workloads, otherObjects };
}
