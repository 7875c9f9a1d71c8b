import { existsSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { CompiledBlueprint } from './compile';
import { listParentPaths } from '../common/paths';
import { describeObject } from '../kubernetes/workload';
import { findFiles, isPipe, readSource, STDIN, STDIN_NAME } from '../manifests/files';
import { InputError } from '../manifests/input-error';
import { OutputJob, OutputOwner } from '../manifests/output-owner';
import { readManifests } from '../manifests/read';
import { ManifestStream } from '../manifests/stream';

/** The start of the first line of the output. The owner follows on the same line. */
const HEADER = '# Written by cdk8s-workload-identity synth, which will overwrite any change.';

/** How Helm 3 and `helm template` (a comment) and Helm 4's post-renderer input (an annotation) name a document's chart. */
const HELM_TEMPLATE_NAME = /(?:# Source|postrenderer\.helm\.sh\/postrender-filename): ['"]?([\w.-]+)\/(?:templates|charts|crds)\//g;

/** Describes a run by the inputs that can differ between two jobs of one blueprint: its pipes, or else its command-line `paths`. */
export function describeJob(blueprint: CompiledBlueprint, stream: ManifestStream, paths: readonly string[], namespace?: string): OutputJob {
  const pipes = [...blueprint.resources.map(({ value }) => value), ...paths].filter(isPipe);
  const roots = new Set((pipes.length > 0 ? pipes : paths).map((path) => resolve(path === STDIN ? STDIN_NAME : path)));
  const isBelowRoot = (file: string): boolean => [file, ...listParentPaths(file)].some((path) => roots.has(resolve(path))) || roots.has(resolve());
  const inputs = [...Map.groupBy(stream.parts, ({ source }) => source)].filter(([{ file }]) => roots.size === 0 || isBelowRoot(file));
  return {
    source: blueprint.files.at(-1)!,
    namespace,
    extraPaths: pipes.length > 0 ? [] : paths.length > 0 ? paths : undefined,
    charts: [...new Set(inputs.flatMap(([{ text }]) => Array.from(text.matchAll(HELM_TEMPLATE_NAME), ([, chart]) => chart)))],
    objects: inputs.flatMap(([, parts]) => parts.flatMap(({ summaries }) => summaries)),
  };
}

export function isSynthOutput(text: string): boolean {
  return text.startsWith(HEADER);
}

export interface OutputUpdate {
  /** The files to write. */
  readonly contents: ReadonlyMap<string, Buffer>;
  /** Whether the file already holds the manifests. */
  readonly isUpToDate: boolean;
}

/**
 * Where `synth` writes a blueprint's manifests. They are one file, so that a single rename replaces the whole output
 * and no stale file is ever left to delete.
 */
export class OutputDirectory {
  public readonly file: string;

  constructor(public readonly directory: string, blueprintFile: string) {
    this.file = join(directory, `${parse(blueprintFile).name}.k8s.yaml`);
  }

  /** The paths that must not be read as input beside the resources that they were made from. */
  public get excludedPaths(): string[] {
    return [...findFiles([this.directory])].length > 1 ? [this.directory, this.file] : [this.directory];
  }

  /** Throws an InputError if the update would replace a file of the user or of another job. */
  public planUpdate(manifests: Buffer, job: OutputJob): OutputUpdate {
    // The input starts with the header when it is the previous output.
    const body = isSynthOutput(manifests.toString('utf8', 0, HEADER.length)) ? manifests.subarray(manifests.indexOf('\n') + 1) : manifests;
    const owner = new OutputOwner(job, this.directory);
    const contents = new Map([[this.file, Buffer.concat([Buffer.from(`${HEADER} ${owner}\n`), body])]]);
    if (!existsSync(this.file)) return { contents, isUpToDate: false };

    // Git may have converted a committed file to CRLF.
    const previous = readSource(this.file).text.replaceAll('\r\n', '\n');
    if (!isSynthOutput(previous)) {
      throw new InputError('was not written by synth, and would be overwritten; move it away, or choose another --output', this.file);
    }
    const [header] = previous.split('\n', 1);
    const isUpToDate = previous.slice(header.length + 1) === body.toString();
    const otherOwner = header === HEADER ? this.describeUnrelatedOutput(job) : owner.describeOtherOwner(header);
    if (otherOwner && !isUpToDate) {
      throw new InputError(
        `holds the manifests of another job, ${otherOwner}, which this run would replace; give each job its own --output or blueprint file name, `
          + 'or pass all the inputs to one run; if this job replaces the other, delete the file',
        this.file,
      );
    }
    return { contents: otherOwner ? new Map() : contents, isUpToDate };
  }

  /** A header without an owner leaves only the objects to tell the job by. */
  private describeUnrelatedOutput({ objects }: OutputJob): string | undefined {
    const names = new Set(objects.map(({ name }) => name));
    const isRelated = names.size === 0
      || readManifests([this.file]).some((manifest) => !(manifest instanceof InputError) && names.has(describeObject(manifest.object)));
    return isRelated ? undefined : 'with none of these objects';
  }
}
