// The CEL counterpart of the prediction: the variables that the rules' admission checks share. The API server evaluates each on first use.
import { ClusterSettings, REQUIRED_SCC_ANNOTATION, OS_LABEL, BETA_OS_LABEL } from '../kubernetes/cluster';
import { API_TOKEN_PATH } from '../kubernetes/identity';
import { API_ACCESS_DIRECTORY, LIFETIME } from '../kubernetes/token';
import { TEMPLATE_PATHS } from '../kubernetes/workload';
import { ADMISSION_VOLUME_PREFIX } from '../prediction/admission';
import { DEFAULT_MODE, KUBELET_MANAGED_TYPES, POD_CERTIFICATE_PATHS } from '../prediction/volumes';
import { bindVariable, cleanCelPath, flattenStrings, toCelLiteral, toCelRecord } from '../validation/cel';

/** The pod template; for a Pod or a Secret, the object. */
function selectTemplate(): string {
  const kindsByPath = Map.groupBy(TEMPLATE_PATHS.keys(), (kind) => TEMPLATE_PATHS.get(kind)!.join('.'));
  const branches = [...kindsByPath].filter(([path]) => path).map(([path, kinds]) => `request.kind.kind in ${toCelLiteral(kinds)} ? dyn(object).${path} : `);
  return `${branches.join('')}dyn(object)`;
}

/** See `detectPlatform`. A pod whose node affinity names Windows at all counts as a Windows pod. */
function detectCelPlatform({ platform = 'kubernetes' }: ClusterSettings): string {
  const declared = `variables.spec.?os.?name.or(variables.spec.?nodeSelector[?'${OS_LABEL}']).or(variables.spec.?nodeSelector[?'${BETA_OS_LABEL}'])`;
  const mayBeWindows = `variables.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
    .exists(term, term.?matchExpressions.orValue([]).exists(match, match.key == '${OS_LABEL}' && match.operator == 'In' && 'windows' in match.values))`;
  return `${declared}.orValue(${platform === 'windows' ? "'windows'" : `${mayBeWindows} ? 'windows' : ''`}) == 'windows' ? 'windows'
    : variables.template.?metadata.?annotations[?'${REQUIRED_SCC_ANNOTATION}'].orValue('${platform === 'openshift' ? 'restricted' : ''}').startsWith('restricted') ? 'openshift' : 'kubernetes'`;
}

/** The volumes whose files the kubelet writes. A Secret, ConfigMap or downward API volume has the shape of a source, so it is its own. */
function listVolumes(): string {
  const sources = '(!has(volume.projected) ? [volume] : dyn(volume.projected.?sources.orValue(null)) == null ? [] : volume.projected.sources)';
  const hasOnlyApiTokens = `${sources}.exists(source, has(source.serviceAccountToken)) && !${sources}.exists(source, source.?serviceAccountToken.?audience.hasValue())`;
  const record = toCelRecord({
    name: 'volume.name',
    type: `${KUBELET_MANAGED_TYPES.map((type) => `has(volume.${type}) ? '${type}' : `).join('')}''`,
    fields: `${KUBELET_MANAGED_TYPES.map((type) => `has(volume.${type}) ? volume.${type} : `).join('')}volume`,
    sources,
    // See `isAddedByAdmission`.
    isInjected: `request.kind.kind == 'Pod' && variables.spec.?automountServiceAccountToken.orValue(true)
      && volume.name.matches('^${ADMISSION_VOLUME_PREFIX}[a-z0-9]{5}$') && ${hasOnlyApiTokens}`,
  });
  // Its lifetime is not 3607, as no rule reports the injected volume.
  const token = toCelRecord({ path: `'${API_TOKEN_PATH}'`, expirationSeconds: String(LIFETIME.default) });
  const injected = toCelRecord({ name: `'${ADMISSION_VOLUME_PREFIX}'`, projected: `{'sources': [{'serviceAccountToken': ${token}}]}` });
  return `(variables.spec.?volumes.orValue([]) + (variables.predictsAutomount && variables.automount.name == '${ADMISSION_VOLUME_PREFIX}' ? [${injected}] : []))
    .map(volume, ${KUBELET_MANAGED_TYPES.map((type) => `has(volume.${type})`).join(' || ')}, ${record})`;
}

/** The files of `source`, each as `KIND:MODE:PATH`, since only strings can be flattened. A wildcard has an empty path. */
function encodeFiles(): string {
  const encode = (kind: string, path: string, mode = 'defaultMode'): string => `'${kind}:' + string(${mode}) + ':' + ${path}`;
  const encodeItems = (kind: string): string => `source.${kind}.items.map(item, ${encode(kind, 'item.path', 'item.?mode.orValue(defaultMode)')})`;
  const certificatePaths = `[${POD_CERTIFICATE_PATHS.map((field) => `?source.podCertificate.?${field}`).join(', ')}]`;
  return [
    ...['serviceAccountToken', 'clusterTrustBundle'].map((kind) => `has(source.${kind}) ? [${encode(kind, `source.${kind}.path`)}]`),
    ...['secret', 'configMap'].map((kind) => `has(source.${kind}) ? (has(source.${kind}.items) ? ${encodeItems(kind)} : [${encode(kind, "''")}])`),
    `source.?downwardAPI.?items.hasValue() ? ${encodeItems('downwardAPI')}`,
    `has(source.podCertificate) ? ${certificatePaths}.map(path, ${encode('podCertificate', 'path')})`,
    '[]',
  ].join(' : ');
}

/** Each of `variables.volumes` with its `files` in the order of writing, and their clean `paths`. */
function listVolumeContents(): string {
  const encoded = bindVariable('defaultMode', `volume.fields.?defaultMode.orValue(${DEFAULT_MODE})`, flattenStrings(`volume.sources.map(source, ${encodeFiles()})`));
  const file = toCelRecord({ source: 'parts[0]', mode: 'int(parts[1])', declaredPath: 'parts[2]', path: cleanCelPath('parts[2]'), isWildcard: "parts[2] == ''" });
  const record = toCelRecord({
    ...Object.fromEntries(['name', 'type', 'fields', 'sources', 'isInjected'].map((key) => [key, `volume.${key}`])),
    files: 'files',
    // No clean path is '/', so a lookup never finds a wildcard.
    paths: "files.map(file, file.isWildcard ? '/' : file.path)",
  });
  return `variables.volumes.map(volume, ${bindVariable('files', `${encoded}.map(text, text.split(':', 3)).map(parts, ${file})`, record)})`;
}

/** Expressions by name. Each refers only to those before it. */
export function createSharedVariables(cluster: ClusterSettings): Record<string, string> {
  return {
    template: selectTemplate(),
    spec: 'variables.template.spec',
    containers: 'variables.spec.?initContainers.orValue([]) + variables.spec.containers',
    platform: detectCelPlatform(cluster),
    // A Pod already has the mount. As in `check`, the default ServiceAccount automounts, and any other is unknown.
    predictsAutomount: `request.kind.kind != 'Pod'
      && variables.spec.?automountServiceAccountToken.orValue(variables.spec.?serviceAccountName.orValue('default') == 'default')`,
    automount: toCelRecord({
      name: `variables.spec.?volumes.orValue([]).map(volume, volume.name.startsWith('${ADMISSION_VOLUME_PREFIX}'), volume.name)[?0].orValue('${ADMISSION_VOLUME_PREFIX}')`,
      mountPath: `'${API_ACCESS_DIRECTORY}'`,
    }),
    volumes: listVolumes(),
    volumeContents: listVolumeContents(),
  };
}
