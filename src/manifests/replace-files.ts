import { chmodSync, chownSync, mkdirSync, realpathSync, renameSync, rmSync, Stats, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError, describeSystemError } from './input-error';

/**
 * Replaces each file atomically. Every temporary file is written in full before the first is renamed, so a full disk
 * changes no file, and a killed run leaves none half written. A replaced file keeps its mode, and a symbolic link to it
 * stays a link. Throws an InputError.
 *
 * @param beforeRename the last step that may cancel the change, by throwing
 */
export function replaceFiles(contents: ReadonlyMap<string, string | Buffer>, beforeRename?: () => void): void {
  const staged: { file: string; target: string; temporaryFile: string }[] = [];
  let currentFile = '';
  try {
    for (const [file, content] of contents) {
      mkdirSync(dirname(currentFile = file), { recursive: true });
      const previous = statSync(file, { throwIfNoEntry: false });
      const target = previous ? realpathSync.native(file) : file;
      // kubectl skips a file with this extension.
      const temporaryFile = join(dirname(target), `.${basename(target)}.${process.pid}.tmp`);
      staged.push({ file, target, temporaryFile });
      writeFileSync(temporaryFile, content, { mode: previous && 0o600 });
      if (previous) copyPermissions(previous, temporaryFile);
    }
    beforeRename?.();
    for (const { file, target, temporaryFile } of staged) {
      currentFile = file;
      renameSync(temporaryFile, target);
    }
  } catch (error) {
    for (const { temporaryFile } of staged) rmSync(temporaryFile, { force: true });
    const message = `cannot be written (${describeSystemError(error)}); check the directory, its permissions and its free space`;
    throw Object.assign(new InputError(message, currentFile), { cause: error });
  }
}

function copyPermissions({ uid, gid, mode }: Stats, file: string): void {
  try {
    // Only root may assign a file to another user.
    chownSync(file, process.getuid?.() === 0 ? uid : -1, gid);
  } catch (error) {
    // The user is not in that group, or the GID is not mapped in this user namespace.
    if (!['EPERM', 'EINVAL'].includes((error as NodeJS.ErrnoException).code!)) throw error;
  }
  chmodSync(file, mode & 0o7777);
}
