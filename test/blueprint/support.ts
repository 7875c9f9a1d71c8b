import { join } from 'node:path';
import { expectSameErrorInChart, expectSameResultInChart } from './chart-parity';
import { compileBlueprint } from '../../src/blueprint/compile';
import { readLayers } from '../../src/blueprint/extends';
import { synthesizeFiles } from '../../src/blueprint/file-synthesis';
import { InputErrors } from '../../src/blueprint/origin';
import { findWorkloads } from '../../src/kubernetes/workload';
import { parseDocuments } from '../../src/manifests/documents';
import { InputError, formatLocation } from '../../src/manifests/input-error';
import { Source } from '../../src/manifests/source';
import { toYaml } from '../../src/manifests/write';
import { serializeTrustDocuments } from '../../src/relying-parties/trust-record';
import { createTempDirectory } from '../temp-directory';

export const toYamlStream = (objects: object[]) => objects.map(toYaml).join('---\n');

export const parseObjects = (text: string) => [...parseDocuments(new Source('output', text))]
  .flatMap(({ manifests }) => [...manifests].map(({ object }) => object));

export const getPodSpecsByName = (objects: object[]) => objects.flatMap(findWorkloads).map(({ spec }) => spec);

/** Applies a blueprint to manifests, and to its own resources. */
export function synthFileOnly(file: string, paths: string[] = []) {
  const { stream, findings, createTrustRecords } = synthesizeFiles(compileBlueprint(readLayers(file)), { paths });
  const text = stream.toBuffer().toString();
  const objects = parseObjects(text);
  const createTrustFiles = () => serializeTrustDocuments(createTrustRecords());
  return { text, objects, specs: getPodSpecsByName(objects), createTrustFiles, errors: findings.filter(({ severity, suppressed }) => severity === 'error' && !suppressed) };
}

/** Also applies it to a chart of the same objects, and asserts the same outcome. */
export function synthFile(file: string, paths: string[] = []) {
  let result;
  try {
    result = synthFileOnly(file, paths);
  } catch (error) {
    if (error instanceof InputErrors) expectSameErrorInChart(file, paths, error.errors[0].message);
    throw error;
  }
  expectSameResultInChart(file, paths, result.objects, result.errors);
  return result;
}

export function synth(blueprint: string | Buffer, manifests: string | Buffer | object[], others: Record<string, string> = {}, run = synthFile) {
  const directory = createTempDirectory({ 'blueprint.yaml': blueprint, 'in.yaml': Array.isArray(manifests) ? toYamlStream(manifests) : manifests, ...others });
  return run(join(directory, 'blueprint.yaml'), [join(directory, 'in.yaml')]);
}

/** The lines that the command would print for bad input, without the temporary directory. Anything else is thrown again. */
export function getSynthError(action: () => unknown): string {
  try {
    action();
    return '';
  } catch (error) {
    if (!(error instanceof InputErrors || error instanceof InputError)) throw error;
    return (error instanceof InputErrors ? error.errors : [error]).map((one) => `${formatLocation(one)}: ${one.message}`).join('\n')
      .replace(/[^\s"]*workload-identity-\w{6}\//g, '');
  }
}
