// Intercepts ApiObject.toJson(). That works for any cdk8s-plus version and for raw objects, and comes after JSON patches.
import { ApiObject } from 'cdk8s';
import { preserveScheduling } from './private-members';
import { listDefiners, unwrapMethod, wrapMethod } from './wrap-method';
import { JsonObject } from '../../common/values';

const GET_MANIFEST = Symbol.for('cdk8s-workload-identity.getManifest');

type InterceptedObject = ApiObject & { [GET_MANIFEST]?: (object: ApiObject) => JsonObject };

/** Makes `object.toJson()` return `getManifest(object)`. Other objects of its class are not affected. */
export function interceptToJson(object: InterceptedObject, getManifest: (object: ApiObject) => JsonObject): void {
  if (object[GET_MANIFEST]) return;
  object[GET_MANIFEST] = getManifest;
  // The most derived method is wrapped, because that of a generated class drops the fields that its schema lacks.
  wrapMethod(listDefiners(Object.getPrototypeOf(object), 'toJson')[0], 'toJson', (original) => function toJson(this: InterceptedObject) {
    const isSuperCall = Object.getPrototypeOf(this).toJson !== toJson;
    return this[GET_MANIFEST] && !isSuperCall ? this[GET_MANIFEST](this) : original.call(this);
  });
}

/** The manifest as cdk8s renders it, with no edit and no side effect. */
export function renderOriginal(object: ApiObject): JsonObject {
  return preserveScheduling(object, () => unwrapMethod(Object.getPrototypeOf(object).toJson).call(object) as JsonObject);
}
