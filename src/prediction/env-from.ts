// Variables that a container takes from a whole ConfigMap. Only those that name a token are predicted.
import { PredictedContainer } from './containers';
import { readObjectArray, quote, readString } from '../common/values';
import { ObjectLookup } from '../kubernetes/referenced-objects';

/** `env` overrides `envFrom`, even where a webhook wrote it, and a later entry of `envFrom` overrides an earlier one. */
export function addEnvFrom({ fields, env, fieldPath }: PredictedContainer, lookup: ObjectLookup): void {
  const imported = new Map<string, { value: string; index: number }>();
  let lastUnknown: { index: number; reason: string } | undefined;
  for (const [index, entry] of readObjectArray(fields.envFrom).entries()) {
    const kind = entry.configMapRef ? 'ConfigMap' : 'Secret';
    const objectName = readString((entry.configMapRef ?? entry.secretRef)?.name) ?? '';
    const { keys, tokenVariables } = lookup(kind, objectName) ?? {};
    const prefix = readString(entry.prefix) ?? '';
    if (!keys) {
      lastUnknown = { index, reason: `the keys of ${kind} ${quote(objectName)}, which may replace the variable, are not in the input` };
      continue;
    }
    // Iterating over the smaller set keeps a large object cheap for each pod that imports it.
    const candidates = keys.size < imported.size ? keys.values().map((key) => prefix + key) : imported.keys();
    for (const name of candidates) if (name.startsWith(prefix) && keys.has(name.slice(prefix.length))) imported.delete(name);
    tokenVariables?.forEach((value, key) => imported.set(prefix + key, { value, index }));
  }
  for (const [name, { value, index }] of imported) {
    const uncertaintyReason = lastUnknown && lastUnknown.index > index ? lastUnknown.reason : undefined;
    if (!env.has(name)) env.set(name, { value, fieldPath: [...fieldPath, 'envFrom', index], uncertaintyReason });
  }
}
