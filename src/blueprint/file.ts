import * as v from 'valibot';
import { InputErrors, Origin, Located } from './origin';
import { blueprintSchema, Declarations, FORMAT_VERSION } from './schema';
import { readObject, formatFieldPath } from '../common/values';
import { parseDocuments } from '../manifests/documents';
import { InputError } from '../manifests/input-error';
import { createLocator } from '../manifests/locate';
import { Source } from '../manifests/source';

/** Validates one blueprint file. Throws an InputError or InputErrors. */
export function parseBlueprint(source: Source): Located<Declarations> {
  const [first, second] = [...parseDocuments(source, { uniqueKeys: true })]
    .filter(({ value }) => value !== null)
    .map(({ value, span }) => ({ value, origin: new Origin(source.file, createLocator(span, [])) }));
  if (!first) throw new InputError('is empty; write a blueprint, with keys such as resources, identities and secure', source.file);
  const { value, origin } = first;
  const { apiVersion, kind, version } = readObject(value);
  if (apiVersion && kind) throw origin.createError('is a Kubernetes manifest and not a blueprint; list it under the resources of a blueprint');
  if (second) throw second.origin.createError('is a second document; keep a blueprint in one, and join several with extends');
  if (Number.isInteger(version) && version > FORMAT_VERSION) {
    throw origin.appendPath('version').createError(`version ${version} is newer than this release can read; upgrade cdk8s-workload-identity`);
  }

  const result = v.safeParse(blueprintSchema, value);
  if (result.success) return { value: result.output, origin };
  throw new InputErrors(result.issues.map((issue) => {
    const path = issue.path?.map(({ key }) => key as string | number) ?? [];
    return origin.appendPath(...path).createError(`${formatFieldPath(path) || 'the blueprint'} ${issue.message}`);
  }).sort((a, b) => a.line! - b.line!));
}
