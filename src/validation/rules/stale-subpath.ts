import { ObjectLookup } from '../../kubernetes/referenced-objects';
import { PredictedFile } from '../../prediction/volumes';
import { describeSource } from '../messages';
import { Rule } from '../rule';
import { reportSubPathMounts, SubPathCheck } from '../subpath-mounts';

const CERTIFICATE_NAME = /\.(crt|cert|cer|pem|p12|pfx|jks)$|(^|\/)tls\.key$/i;

function isRenewable({ source, key, path, objectName }: PredictedFile, lookup: ObjectLookup): boolean {
  if (source === 'clusterTrustBundle' || source === 'podCertificate') return true;
  if (objectName === undefined) return false;
  const object = lookup(source === 'secret' ? 'Secret' : 'ConfigMap', objectName);
  return !object?.immutable && (CERTIFICATE_NAME.test(key ?? '') || CERTIFICATE_NAME.test(path ?? '') || object?.type === 'kubernetes.io/tls');
}

const CERTIFICATE_CHECK: SubPathCheck = {
  isAffected: (file, pod) => isRenewable(file, pod.volumeContext.lookup),
  describeFile: (file) => describeSource(file),
  describeConsequence: () => 'a renewed one does not reach it until it restarts',
};

export const staleSubpath: Rule = {
  id: 'stale-subpath',
  severity: 'warning',
  summary: 'A certificate or trust bundle is mounted through subPath or subPathExpr',
  pod: (pod, report) => reportSubPathMounts(pod, report, CERTIFICATE_CHECK),
};
