// Phrases that several rules share.
import { FieldPath, quote } from '../common/values';
import { Token } from '../kubernetes/token';
import { PredictedContainer, PredictedMount } from '../prediction/containers';
import { PredictedFile, PredictedVolume } from '../prediction/volumes';

export function describeContainer({ name }: PredictedContainer): string {
  return name ? `container ${quote(name)}` : 'the container';
}

export function describeToken(file: PredictedFile, volume: PredictedVolume): string {
  return `the token ${quote(file.path)} in volume ${quote(volume.name)}`;
}

export function describeAudience({ audience }: Token): string {
  return audience === undefined ? 'the API server' : quote(audience);
}

export function describeMount({ name, path, addedBy }: PredictedMount): string {
  return addedBy ? `the mount that ${addedBy} adds at ${quote(path)}` : `the mount of ${quote(name)} at ${quote(path)}`;
}

/** Where a file comes from. */
export function describeSource({ source, objectName, key }: PredictedFile): string {
  switch (source) {
    case 'serviceAccountToken': return 'a token';
    case 'clusterTrustBundle': return 'a trust bundle';
    case 'podCertificate': return 'a pod certificate';
    case 'downwardAPI': return 'a downward API item';
    default: return `${key === undefined ? 'a key' : `key ${quote(key)}`} of ${source === 'secret' ? 'Secret' : 'ConfigMap'} ${quote(objectName)}`;
  }
}

/** The first few, and a count of the rest. */
export function formatList<T>(items: readonly T[], maxCount: number = 3, format: (item: T) => string = String): string {
  const listed = items.slice(0, maxCount).map(format).join(', ');
  return items.length > maxCount ? `${listed} and ${items.length - maxCount} more` : listed;
}

/** Another field of the source that a file comes from. */
export function getSiblingPath(file: PredictedFile, field: string): FieldPath {
  return [...file.fieldPath.slice(0, -1), field];
}

export function getSubPathField({ fields }: PredictedMount): 'subPath' | 'subPathExpr' {
  return fields.subPath ? 'subPath' : 'subPathExpr';
}
