// Builds the CEL of the rules' admission checks. It uses only what Kubernetes 1.28's CEL environment has, which every
// server from 1.29 on accepts. `src/admission/variables.ts` defines the `variables` that the expressions read.
import { resolveRealPath } from '../common/paths';
import { ClusterSettings } from '../kubernetes/cluster';
import { API_ACCESS_DIRECTORY, DEFAULT_API_AUDIENCES } from '../kubernetes/token';

/** The part of a rule that a ValidatingAdmissionPolicy evaluates. */
export interface AdmissionCheck {
  /** Set for a check of Secrets. Any other applies to Pods and pod templates. */
  readonly secretType?: string;
  /** Expressions by name, each with its own cost limit. The names are unique among all rules. */
  readonly variables?: Record<string, string>;
  /** A list of messages. An update that produces no message which the old object lacks is not denied. */
  readonly violations: string;
  readonly fix: string;
}

export type AdmissionCheckFactory = (cluster: ClusterSettings) => AdmissionCheck;

/** JSON's escapes are a subset of CEL's, and so are its arrays. */
export function toCelLiteral(value: string | readonly string[] | readonly number[]): string {
  return JSON.stringify(value);
}

/** A string expression. The template's text is literal, and each substitution is a string expression. */
export function celString(texts: TemplateStringsArray, ...expressions: string[]): string {
  return texts.flatMap((text, index) => [text && toCelLiteral(text), expressions[index]]).filter(Boolean).join(' + ');
}

/** A map whose values may differ in type, which Kubernetes allows only for `dyn`. */
export function toCelRecord(fields: Record<string, string>): string {
  return `dyn({${Object.entries(fields).map(([key, value]) => `'${key}': dyn(${value})`).join(', ')}})`;
}

/** Evaluates `body` with `name` bound to `value`, as Kubernetes does not have `cel.bind`. */
export function bindVariable(name: string, value: string, body: string): string {
  return `[${value}].map(${name}, ${body})[0]`;
}

/** Concatenates a list of lists of non-empty strings, as CEL's `flatten` is not available. */
export function flattenStrings(lists: string): string {
  return `${lists}.map(strings, strings.join('\\x00')).join('\\x00').split('\\x00').filter(text, text != '')`;
}

/** A relative path without `.` and empty segments. The volume's root is the empty string. */
export function cleanCelPath(path: string): string {
  return `${path}.split('/').filter(segment, segment != '' && segment != '.').join('/')`;
}

/**
 * The clean `subPath` or expanded `subPathExpr` of `mount` in `container`. A variable with no literal value stays as `$(NAME)`.
 * CEL cannot recurse, so a reference inside a variable's value loses its `$` and matches no file.
 */
export function resolveSubPath(container: string, mount: string): string {
  const value = bindVariable(
    'entries',
    `${container}.?env.orValue([]).filter(entry, '$(' + entry.name + ')' == part)`,
    "entries.size() > 0 && has(entries[entries.size() - 1].value) ? entries[entries.size() - 1].value.replace('$(', '(') : part",
  );
  const expanded = `${mount}.subPathExpr.findAll('[$][$]|[$][(][^)]*[)]|[^$]+|[$]').map(part, part == '$$' ? '$' : ${value}).join('')`;
  return cleanCelPath(`(has(${mount}.subPathExpr) ? ${expanded} : ${mount}.?subPath.orValue(''))`);
}

/** A clean path within a volume, without the kubelet's link to the current set of files. */
function removeDataLink(path: string): string {
  return `(${path} == '..data' ? '' : ${path}.startsWith('..data/') ? ${path}.substring('..data/'.size()) : ${path})`;
}

/** The mounts of `container`, with the one that admission is certain to add. */
export function listMounts(container: string): string {
  const declared = `${container}.?volumeMounts.orValue([])`;
  return `(variables.predictsAutomount && !${hasApiAccessMount(container)} ? ${declared} + [variables.automount] : ${declared})`;
}

/** Whether `container` has the mount for which admission adds none. */
function hasApiAccessMount(container: string): string {
  return `${container}.?volumeMounts.orValue([]).exists(declared, declared.mountPath == '${API_ACCESS_DIRECTORY}')`;
}

/** See `isApiAudience`. An absent `audience` is the empty string. */
export function isCelApiAudience(audience: string, issuer: string | undefined): string {
  return `(${audience} in ${toCelLiteral(issuer ? ['', issuer] : [''])} || ${audience}.matches(${toCelLiteral(DEFAULT_API_AUDIENCES.source)}))`;
}

/** The files of `volume` that a mount with the resolved `subPath` exposes; see `listMountedFiles`. */
export function selectMountedFiles(volume: string, subPath: string): string {
  const named = `${volume}.files.filter(file, (file.path + '/').startsWith(prefix + '/'))`;
  const selected = bindVariable(
    'prefix',
    removeDataLink(subPath),
    `prefix == '' || prefix.contains('$(') ? ${volume}.files : ${bindVariable('named', named, `named.size() > 0 ? named : ${volume}.files.filter(file, file.isWildcard)`)}`,
  );
  // Of two files with one path, the later one is visible.
  return `${selected}.map(file, file.isWildcard ? file : ${volume}.files[${volume}.paths.lastIndexOf(file.path)])`;
}

/** See `resolveRealPath`. The result has no leading slash and ends in one, so that a prefix is a directory. */
function resolveCelRealPath(path: string): string {
  return bindVariable('clean', `${cleanCelPath(path)} + '/'`, "clean.startsWith('var/run/') ? clean.substring('var/'.size()) : clean");
}

/**
 * Whether `containerPath` leads into a volume of `variables.volumeContents` for which `condition` holds; see `resolvePath`.
 * `condition` can read that `volume`, and the clean `path` within it.
 */
export function testCelTarget(container: string, containerPath: string, condition: string): string {
  const mounts = `${listMounts(container)}.map(mount, ${toCelRecord({ fields: 'mount', path: resolveCelRealPath('mount.mountPath') })})`;
  const innerPath = cleanCelPath(`(${resolveSubPath(container, 'mount.fields')} + '/' + target.substring(mount.path.size()))`);
  const holdsInMount = bindVariable('path', bindVariable('inner', innerPath, removeDataLink('inner')), `variables.volumeContents.exists(volume, volume.name == mount.fields.name && ${condition})`);
  const nearest = 'covering.filter(mount, covering.all(other, other.path.size() <= mount.path.size()))';
  const holdsInNearest = bindVariable('nearest', nearest, `nearest.size() > 0 && ${bindVariable('mount', 'nearest[nearest.size() - 1]', holdsInMount)}`);
  const dependsOnServiceAccount = `request.kind.kind != 'Pod' && !variables.predictsAutomount && !has(variables.spec.automountServiceAccountToken)
    && target.startsWith('${resolveRealPath(API_ACCESS_DIRECTORY).slice(1)}/') && !${hasApiAccessMount(container)}`;
  return bindVariable(
    'target',
    resolveCelRealPath(containerPath),
    `!(${dependsOnServiceAccount}) && ${bindVariable('covering', `${mounts}.filter(mount, target.startsWith(mount.path))`, holdsInNearest)}`,
  );
}
