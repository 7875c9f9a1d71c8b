import { posix } from 'node:path';

/** It matches every path that cleaning would change, and a few more. */
const NEEDS_CLEANING = /\/([/.]|$)|^\./;
const ABSOLUTE = /^([A-Za-z]:)?[/\\]/;

/** The path without `.`, `..`, doubled or trailing slashes, as the kubelet cleans it. */
export function cleanPath(path: string): string {
  return NEEDS_CLEANING.test(path) ? posix.normalize(path).replace(/(?<=.)\/$/, '') : path;
}

export function isAbsolute(path: string): boolean {
  return ABSOLUTE.test(path);
}

/** Where a path in a container really leads. `/var/run` links to `/run` in most images, and Windows has its own spelling. */
export function resolveRealPath(path: string): string {
  const unix = path[0] === '/' ? path : `/${path.replace(/^[Cc]:/, '').replaceAll('\\', '/')}`;
  const clean = cleanPath(unix);
  return isWithin(clean, '/var/run') ? clean.slice('/var'.length) : clean;
}

/** Whether a clean path is the directory or lies below it. */
export function isWithin(path: string, directory: string): boolean {
  return path.startsWith(directory) && (path.length === directory.length || path[directory.length] === '/');
}

/** The directories above a clean path, nearest first, without the root. */
export function listParentPaths(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
    parents.push(path.slice(0, end));
  }
  return parents;
}

export function joinPath(directory: string, file: string): string {
  return cleanPath(`${directory}/${file}`);
}
