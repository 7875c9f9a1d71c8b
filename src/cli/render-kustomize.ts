// Builds overlays. kustomize's messages can quote whole objects, so they are classified and never printed.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { load } from 'js-yaml';
import { mapWithProgress } from './progress';
import { addRenderedOutput, RENDER_TIMEOUT_SECONDS } from './render-output';
import { runSubprocess, SubprocessError } from './subprocess';
import { readObject, readString } from '../common/values';
import { IndexedInput } from '../manifests/index-reader';
import { KustomizationTree } from '../manifests/kustomization';
import { KustomizeLocator } from '../manifests/kustomize-locator';

const ORIGIN_ANNOTATION = 'config.kubernetes.io/origin';
const REMOTE_REASON = 'kustomization with a remote base or file, which --render does not download';
/** The first pattern that matches kustomize's standard error gives the reason. */
const SKIP_REASONS: [RegExp, string][] = [
  [/must specify --enable-helm/, 'kustomization with helmCharts; pipe in `kustomize build --enable-helm`'],
  [/external plugins disabled|unable to find plugin root/, 'kustomization with a plugin, which --render does not run'],
  [/security; file/, 'kustomization that loads a file outside its directory; pipe in `kustomize build --load-restrictor LoadRestrictionsNone`'],
  [/no such file or directory/, 'kustomization that refers to a missing file; run `kustomize build` on it for details'],
];

interface Overlay {
  readonly file: string;
  readonly realFile: string;
  readonly tree: KustomizationTree;
}

type BuildResult = { readonly output: string; readonly wrapperDirectory: string } | { readonly reason: string };

/**
 * Builds each kustomization that no other one includes and, where that fails, those that it includes.
 * Returns the real paths of the files that the successful builds loaded.
 */
export async function renderKustomizations(files: readonly string[], input: IndexedInput): Promise<Set<string>> {
  const locator = new KustomizeLocator();
  const loadedFiles = new Set<string>();
  let pending = files.map((file): Overlay => ({ file, realFile: realpathSync.native(file), tree: new KustomizationTree(file) }));
  while (pending.length > 0) {
    const includedFiles = new Set(pending.flatMap(({ realFile, tree }) => [...tree.files].filter((file) => file !== realFile)));
    const outermost = new Set(pending.filter(({ realFile }) => !includedFiles.has(realFile)));
    // In a cycle, every kustomization is included by another.
    const batch = outermost.size > 0 ? outermost : new Set(pending);
    for (const [overlay, result] of await mapWithProgress('Building overlays', [...batch], async (item) => [item, await buildOverlay(item)] as const)) {
      if ('reason' in result) {
        input.skipped.push({ file: overlay.file, reason: result.reason });
      } else {
        addOverlay(input, overlay, result.output, result.wrapperDirectory, locator);
        overlay.tree.files.forEach((file) => loadedFiles.add(file));
      }
    }
    pending = pending.filter((overlay) => !batch.has(overlay) && !loadedFiles.has(overlay.realFile));
  }
  return loadedFiles;
}

/** Only a kustomization file can turn on origin annotations, so the overlay is built through a temporary one. */
async function buildOverlay({ file, tree }: Overlay): Promise<BuildResult> {
  if (tree.isComponent) return { reason: 'Kustomize component that no built overlay uses' };
  if (tree.hasRemoteReference) return { reason: REMOTE_REASON };
  if (tree.hasUnparsableFile) return { reason: 'kustomization that does not parse, or that includes one that does not' };
  const wrapperDirectory = realpathSync.native(mkdtempSync(join(tmpdir(), 'workload-identity-')));
  try {
    const wrapper = { resources: [relative(wrapperDirectory, realpathSync.native(dirname(file)))], buildMetadata: ['originAnnotations'] };
    writeFileSync(join(wrapperDirectory, 'kustomization.yaml'), JSON.stringify(wrapper));
    // kustomize runs git for any reference that it parses as a repository.
    const options = { timeoutSeconds: RENDER_TIMEOUT_SECONDS, env: { GIT_ALLOW_PROTOCOL: 'none' } };
    return { output: await runSubprocess('kustomize', ['build', wrapperDirectory], options), wrapperDirectory };
  } catch (error) {
    if (!(error instanceof SubprocessError)) throw error;
    return { reason: SKIP_REASONS.find(([pattern]) => pattern.test(error.stderr))?.[1] ?? `${error.message}; run \`kustomize build\` on the overlay for details` };
  } finally {
    rmSync(wrapperDirectory, { recursive: true });
  }
}

function addOverlay(input: IndexedInput, { file, tree }: Overlay, output: string, wrapperDirectory: string, locator: KustomizeLocator): void {
  const toReportedPath = (path: string): string => isAbsolute(file) ? path : relative('.', path);
  const patchFiles = tree.patchFiles.map(toReportedPath);
  addRenderedOutput(input, file, output, ({ object }) => {
    const origin = readObject(load(readString(object.metadata?.annotations?.[ORIGIN_ANNOTATION]) ?? '{}'));
    const originPath = readString(origin.path) ?? readString(origin.configuredIn);
    const originFile = originPath && resolve(wrapperDirectory, originPath);
    return locator.createLocation(object, originFile && tree.files.has(originFile) ? toReportedPath(originFile) : file, patchFiles);
  });
}
