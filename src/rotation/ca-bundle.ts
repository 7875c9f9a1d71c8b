// Where each kind of target keeps its `caBundle`.
import { CaBundleTarget } from './config';
import { throwValidationError } from '../common/errors';
import { JsonObject, isObject, readObjectArray } from '../common/values';

/** The objects inside `manifest` that take a `caBundle` field. They are not copies. */
export function listClientConfigs(kind: CaBundleTarget['kind'], manifest: JsonObject): { caBundle?: string }[] {
  switch (kind) {
    case 'APIService':
      return manifest.spec?.service ? [manifest.spec] : [];
    case 'CustomResourceDefinition':
      return [manifest.spec?.conversion?.webhook?.clientConfig].filter(isObject);
    default:
      return readObjectArray(manifest.webhooks).map(({ clientConfig }) => clientConfig).filter(isObject);
  }
}

/**
 * A copy of a target's `manifest` without `caBundle`, so that applying it does not overwrite the rotator's value.
 *
 * @throws ValidationError if the target cannot take a bundle from the rotator
 */
export function removeCaBundles(manifest: JsonObject): JsonObject {
  const injector = Object.keys(manifest.metadata?.annotations ?? {}).find((key) => /^cert-manager\.io\/inject-|\/inject-cabundle$/.test(key));
  if (injector) throwValidationError('another controller also writes its caBundle', `remove the annotation ${injector}`, ['metadata', 'annotations', injector]);
  if (manifest.spec?.insecureSkipTLSVerify) {
    throwValidationError('an APIService with insecureSkipTLSVerify cannot have a caBundle', 'remove insecureSkipTLSVerify', ['spec', 'insecureSkipTLSVerify']);
  }
  const copy = structuredClone(manifest);
  const clientConfigs = listClientConfigs(manifest.kind, copy);
  if (clientConfigs.length === 0) throwValidationError('it is a caBundle target but calls no webhook or service', 'add its clientConfig or service, or remove it from the targets');
  for (const clientConfig of clientConfigs) delete clientConfig.caBundle;
  return copy;
}
