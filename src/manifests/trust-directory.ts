// A trust directory has each writer's documents and checksum file, and two shared files that are derived from all the checksum files.
import { existsSync, lstatSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { InputError } from './input-error';
import { OutputJob, OutputOwner } from './output-owner';
import { replaceFiles } from './replace-files';
import {
  formatChecksumFile, getChecksumFileName, hashText, parseChecksums, parseContribution, readChecksumFiles, TrustContribution,
} from './trust-checksums';
import { throwValidationError } from '../common/errors';
import { listParentPaths } from '../common/paths';
import { quote } from '../common/values';
import { createTerraformModule } from '../relying-parties/terraform/module';
import { createTrustIndex } from '../relying-parties/trust-index';
import { assertInstallable, formatJsonFile, serializeTrustDocuments } from '../relying-parties/trust-record';

const INDEX_FILE = 'index.json';
const TERRAFORM_FILE = 'main.tf.json';
/** Marks a shared file as generated. No checksum can, as any writer may have changed it. */
const SHARED_FILE_COMMENT = 'Written by cdk8s-workload-identity, which will overwrite any change.';

export interface TrustDirectoryOptions {
  /** The suffix of the checksum file. Writers with different names can share a directory. */
  readonly writerName?: string;
  /** Distinguishes this job from another with the same `writerName`. */
  readonly job?: OutputJob;
}

export interface TrustDirectoryUpdate {
  /** The paths that `write` will write or delete. */
  readonly outdatedPaths: readonly string[];
  /** @throws ValidationError */
  write(): void;
}

interface Changes {
  readonly changed: [file: string, text: string][];
  readonly stale: string[];
}

/** The directory for the trust documents of the manifests in `outdir`: by default `dist-trust` beside `dist`, and never inside it. */
export function resolveTrustDirectory(outdir: string, chosen?: string): string {
  const manifests = resolve(outdir);
  const directory = chosen === undefined ? join(dirname(manifests), `${basename(manifests)}-trust`) : resolve(chosen);
  const relativePath = relative(manifests, directory);
  if (relativePath.split(sep)[0] !== '..' && !isAbsolute(relativePath)) {
    throwValidationError(`the directory for trust documents, ${quote(directory)}, is among the manifests, where kubectl would try to apply them`, `choose one outside ${quote(outdir)}`);
  }
  return directory;
}

/**
 * Plans to write one job's documents, delete its stale ones, and update the shared files.
 *
 * @throws ValidationError if the documents cannot all be installed, or a file of another job or of the user would be replaced or deleted
 */
export function planTrustDirectory(directory: string, contribution: TrustContribution, options: TrustDirectoryOptions = {}): TrustDirectoryUpdate {
  const { changed, stale, checksumFile } = withDirectoryErrors(directory, () => planChanges(directory, contribution, options));
  return {
    outdatedPaths: [...changed.map(([file]) => file), ...stale].map((file) => join(directory, file)),
    write: () => withDirectoryErrors(directory, () => {
      // The checksum file comes first, so that an interrupted run leaves no file that is not listed in it.
      const contents = new Map([...checksumFile ? [checksumFile] : [], ...changed].map(([file, text]) => [join(directory, file), text]));
      replaceFiles(contents, () => stale.forEach((file) => removeFile(directory, file)));
    }),
  };
}

function withDirectoryErrors<T>(directory: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const cause = (error instanceof InputError ? error.cause : error) as NodeJS.ErrnoException;
    if (!cause.syscall) throw error;
    return throwValidationError(`the trust documents cannot be written to ${quote(directory)} (${cause.message})`, 'make it a writable directory, or choose another');
  }
}

function planChanges(
  directory: string, contribution: TrustContribution, { writerName, job }: TrustDirectoryOptions,
): Changes & { checksumFile?: [file: string, text: string] } {
  const files = serializeTrustDocuments(contribution.records);
  const checksumFile = getChecksumFileName(writerName);
  const otherChecksumTexts = readChecksumFiles(directory);
  const previousText = otherChecksumTexts.get(checksumFile) ?? '';
  const previousHashes = parseChecksums(previousText);
  otherChecksumTexts.delete(checksumFile);
  const otherChecksumFiles = new Map([...otherChecksumTexts].flatMap(([name, text]) => [...parseChecksums(text).keys()].map((file) => [file, name])));

  const throwConflict = (cause: string, name: string): never => throwValidationError(
    cause,
    'give each blueprint, chart or app its own trust directory (--trust-output, or the outdir of TrustFiles); if they share a role, synthesize their '
      + `workloads in one run, so that one document names them all; if this job replaces the other, delete ${quote(join(directory, name))} and the files that it lists`,
  );
  const changed = [...files].filter(([file, text]) => {
    const actualText = readExistingFile(join(directory, file));
    if (actualText === undefined || actualText === text) return actualText === undefined;
    const cause = `${quote(join(directory, file))} is in the way of a trust document`;
    if (otherChecksumFiles.has(file)) throwConflict(`${cause}, and belongs to another blueprint or app`, otherChecksumFiles.get(file)!);
    if (actualText === null || !previousHashes.has(file)) throwValidationError(cause, 'move it, or choose another directory');
    return true;
  });
  const stale = [...previousHashes].filter(([file, hash]) => {
    return !files.has(file) && !otherChecksumFiles.has(file) && hashExistingFile(join(directory, file)) === hash;
  }).map(([file]) => file);

  const otherContributions = [...otherChecksumTexts].flatMap(([name, text]) => parseContribution(text, join(directory, name)) ?? []);
  const shared = planSharedFiles(directory, [contribution, ...otherContributions]);
  const changes = { changed: [...changed, ...shared.changed], stale: [...stale, ...shared.stale] };

  const owner = job && new OutputOwner(job, directory);
  const otherOwner = previousHashes.keys().some((file) => existsSync(join(directory, file))) && owner?.describeOtherOwner(previousText);
  if (otherOwner) {
    if (changes.changed.length + changes.stale.length === 0) return changes;
    throwConflict(`${quote(directory)} holds the trust documents of another job, ${otherOwner}, which this run would replace or delete`, checksumFile);
  }
  const isEmpty = files.size === 0 && previousText === '' && contribution.format === 'json';
  return isEmpty ? changes : { ...changes, checksumFile: [checksumFile, formatChecksumFile(files, contribution, owner)] };
}

/** With no record left, the module is still written, so that the next apply removes the last grants. */
function planSharedFiles(directory: string, contributions: readonly TrustContribution[]): Changes {
  const records = contributions.flatMap((contribution) => contribution.records);
  const terraformContributions = contributions.filter(({ format }) => format === 'terraform');
  const hasModule = terraformContributions.length > 0;
  assertInstallable(records);
  const contents = {
    [INDEX_FILE]: (hasModule || records.length > 0) && createTrustIndex(records),
    [TERRAFORM_FILE]: hasModule && createTerraformModule(terraformContributions.flatMap((contribution) => contribution.records)),
  };

  const changes: Changes = { changed: [], stale: [] };
  for (const [file, content] of Object.entries(contents)) {
    const actualText = readExistingFile(join(directory, file));
    const isGenerated = actualText?.includes(SHARED_FILE_COMMENT);
    if (!content) {
      if (isGenerated) changes.stale.push(file);
      continue;
    }
    if (actualText !== undefined && !isGenerated) {
      throwValidationError(`${quote(join(directory, file))} was not generated, and would be overwritten`, 'rename it, or choose another directory');
    }
    const text = formatJsonFile({ '//': SHARED_FILE_COMMENT, ...content });
    if (text !== actualText) changes.changed.push([file, text]);
  }
  return changes;
}

/** Deletes the file, and each parent directory that it leaves empty. */
function removeFile(directory: string, file: string): void {
  rmSync(join(directory, file));
  for (const parent of listParentPaths(file)) {
    try {
      rmdirSync(join(directory, parent));
    } catch {
      // The directory is not empty, or is a symbolic link.
      return;
    }
  }
}

/** Undefined if nothing is at `path`, and null if it is not a regular file. Git may have converted a committed file to CRLF. */
function readExistingFile(path: string): string | null | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats && (stats.isFile() ? readFileSync(path, 'utf8').replaceAll('\r\n', '\n') : null);
}

function hashExistingFile(path: string): string | undefined {
  const text = readExistingFile(path);
  return typeof text === 'string' ? hashText(text) : undefined;
}
