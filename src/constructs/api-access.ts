import { ApiObject } from 'cdk8s';
import { getClusterSettings } from './settings';
import { throwValidationError } from '../common/errors';
import { readObjectArray, readString } from '../common/values';
import { isApiAudience } from '../kubernetes/token';
import { findWorkloads, Workload } from '../kubernetes/workload';

/** Throws a ValidationError unless one of the workloads that are granted permissions has a token with which to use them. */
export function assertApiAccess(objects: readonly ApiObject[]): void {
  if (objects.some((object) => findWorkloads(object.toJson()).some((workload) => hasApiToken(workload, getClusterSettings(object).issuer)))) return;
  throwValidationError(
    'the workload is granted permissions but has no token for the API server, so it could never use them',
    'list an ApiAccessVolume among its identities, or remove the grant',
  );
}

function hasApiToken({ spec }: Workload, issuer: string | undefined): boolean {
  return spec.automountServiceAccountToken === true || readObjectArray(spec.volumes)
    .flatMap(({ projected }) => readObjectArray(projected?.sources))
    .some(({ serviceAccountToken }) => serviceAccountToken && isApiAudience(readString(serviceAccountToken.audience), issuer));
}
