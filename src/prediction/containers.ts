import { Process } from './process';
import { expandWildcard, findFile, PredictedFile, PredictedVolume } from './volumes';
import { cleanPath, isWithin, joinPath, listParentPaths, resolveRealPath } from '../common/paths';
import { FieldPath, JsonObject, readObjectArray, readString } from '../common/values';
import { RelyingParty } from '../kubernetes/vendors';

/** Marks what admission or a webhook adds to a pod. */
export interface Addition {
  readonly addedBy?: string;
  /** What the addition depends on that is not in the input. */
  readonly uncertaintyReason?: string;
}

export interface PredictedMount extends Addition {
  readonly name: string;
  readonly volume?: PredictedVolume;
  /** As written. */
  readonly path: string;
  readonly realPath: string;
  /** The clean path of the mounted part of the volume; absent for the whole. Unknown variables are left in it. */
  readonly subPath?: string;
  readonly fields: JsonObject;
  readonly fieldPath: FieldPath;
}

export interface Variable extends Addition {
  /** Absent when it comes from elsewhere at run time. */
  readonly value?: string;
  readonly fieldPath: FieldPath;
}

/** Something in a container that will open a token file. */
export interface TokenReader extends Addition {
  /** What names the file, as the subject of a sentence. */
  readonly origin: string;
  readonly path: string;
  readonly target: ResolvedPath;
  /** The receiver of the token, where that is known. */
  readonly relyingParty?: RelyingParty;
  /** The audience that the reader's own settings require. */
  readonly audience?: string;
  readonly fieldPath: FieldPath;
}

export interface PredictedContainer {
  readonly name: string;
  readonly fields: JsonObject;
  readonly fieldPath: FieldPath;
  readonly process: Process;
  readonly env: Map<string, Variable>;
  readonly mounts: PredictedMount[];
  /** Of two mounts at one path, the later one, which is the one that the process sees. */
  readonly mountsByPath: Map<string, PredictedMount>;
  readonly readers: TokenReader[];
}

/** A file as one container sees it. */
export interface MountedFile {
  readonly mount: PredictedMount;
  readonly file: PredictedFile;
  /** In the container. It ends in `*` for a wildcard. */
  readonly path: string;
}

export function predictContainer(
  fields: JsonObject, fieldPath: FieldPath, process: Process, volumes: ReadonlyMap<string, PredictedVolume>,
): PredictedContainer {
  const container: PredictedContainer = { name: readString(fields.name) ?? '', fields, fieldPath, process, env: new Map(), mounts: [], mountsByPath: new Map(), readers: [] };
  readObjectArray(fields.env).forEach(({ name, value }, index) => {
    container.env.set(name, { value: expandVariables(readString(value), container.env), fieldPath: [...fieldPath, 'env', index] });
  });
  readObjectArray(fields.volumeMounts).forEach((mount, index) => {
    addMount(container, mount, [...fieldPath, 'volumeMounts', index], volumes.get(mount.name));
  });
  return container;
}

export function addMount(
  container: PredictedContainer, fields: JsonObject, fieldPath: FieldPath, volume?: PredictedVolume, addition: Addition = {},
): void {
  const path = readString(fields.mountPath) ?? '';
  const declaredSubPath = readString(fields.subPath) ?? expandVariables(readString(fields.subPathExpr), container.env);
  const subPath = declaredSubPath ? cleanPath(declaredSubPath) : '.';
  const mount: PredictedMount = {
    name: readString(fields.name) ?? '',
    volume,
    path,
    realPath: resolveRealPath(path),
    subPath: subPath === '.' ? undefined : subPath,
    fields,
    fieldPath,
    addedBy: addition.addedBy,
    uncertaintyReason: addition.uncertaintyReason,
  };
  container.mounts.push(mount);
  container.mountsByPath.set(mount.realPath, mount);
}

/** No path is longer, and variables that each repeat the one before would otherwise double without end. */
const MAX_EXPANSION_LENGTH = 4096;

/** Replaces `$(NAME)` as the kubelet does. */
function expandVariables(text: string | undefined, env: ReadonlyMap<string, Variable>): string | undefined {
  if (!text?.includes('$') || text.length > MAX_EXPANSION_LENGTH) return text;
  return text.replace(/\$\$|\$\(([^)]*)\)/g, (whole: string, name?: string) => {
    if (name === undefined) return '$';
    const value = env.get(name)?.value;
    return value !== undefined && value.length <= MAX_EXPANSION_LENGTH ? value : whole;
  });
}

/** Whether a path holds a variable whose value is known only at run time. */
export function isUnresolved(path: string): boolean {
  return path.includes('$(');
}

/** The kubelet's link to the current set of a volume's files. */
const CURRENT_FILES = /^\.\.data(\/|$)/;

/** The files that a mount puts into its container. */
export function listMountedFiles(mount: PredictedMount): MountedFile[] {
  const { volume, subPath } = mount;
  if (!volume) return [];
  const directory = cleanPath(mount.path);
  const files = volume.files.filter((file) => file.path === undefined || volume.filesByPath.get(file.path) === file);
  const part = subPath?.replace(CURRENT_FILES, '');
  if (!part || isUnresolved(part)) return files.map((file) => ({ mount, file, path: `${directory}/${file.path ?? '*'}` }));
  const named = files.filter((file) => file.path !== undefined && isWithin(file.path, part));
  if (named.length > 0) return named.map((file) => ({ mount, file, path: directory + file.path!.slice(part.length) }));
  return volume.wildcards.filter(({ keys }) => keys?.has(part) ?? true).map((file) => ({ mount, file: expandWildcard(file, part), path: directory }));
}

/** The nearest mount above a real path. */
export function findParentMount(container: PredictedContainer, path: string): PredictedMount | undefined {
  const { mounts, mountsByPath } = container;
  if (mounts.length === 1) return path !== mounts[0].realPath && isWithin(path, mounts[0].realPath) ? mounts[0] : undefined;
  const nearest = listParentPaths(path).find((parent) => mountsByPath.has(parent));
  return nearest === undefined ? undefined : mountsByPath.get(nearest);
}

/** What a container finds at a path: the mount that covers it, and the file if the prediction has one. */
export interface ResolvedPath {
  readonly mount?: PredictedMount;
  readonly file?: PredictedFile;
}

export function resolvePath(container: PredictedContainer, path: string): ResolvedPath {
  const real = resolveRealPath(path);
  const mount = container.mountsByPath.get(real) ?? findParentMount(container, real);
  if (!mount) return {};
  const below = real.slice(mount.realPath.length + 1);
  const inside = mount.subPath === undefined ? below : joinPath(mount.subPath, below);
  return { mount, file: mount.volume && findFile(mount.volume, inside.replace(CURRENT_FILES, '')) };
}
