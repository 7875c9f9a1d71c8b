// Lists what a kustomization refers to, without running kustomize, which would download a remote reference.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { KUSTOMIZATION_FILES } from './discovery';
import { parseDocuments } from './documents';
import { readSource } from './files';
import { catchInputError, InputError } from './input-error';
import { Source } from './source';
import { isObject } from '../common/values';

/** Keys, at any depth, whose values kustomize loads as files, directories or URLs. It ignores their case, so all are in lower case here. */
const PATH_KEYS = new Set(['resources', 'bases', 'components', 'crds', 'configurations', 'files', 'envs', 'env', 'path', 'paths', 'targetfilepath']);
const PATCH_KEYS = new Set(['patches', 'patchesstrategicmerge']);
/** Their values are plugin configurations, which have paths of their own. */
const PLUGIN_KEYS = new Set(['generators', 'transformers', 'validators']);
/** Their values are the user's data. */
const OPAQUE_KEYS = new Set(['metadata', 'labels', 'commonlabels', 'commonannotations', 'options', 'generatoroptions', 'helmcharts']);
/** A URL, or one of the short forms of a Git repository. */
const REMOTE_REFERENCE = /^(?:[a-z+]+:\/\/|git::|[\w.-]+@[\w.-]+[:/]|github\.com[:/])/i;

/** The transitive references of one kustomization. All paths are real paths. */
export class KustomizationTree {
  /** Every local file that it loads, including other kustomization files and its own. */
  public readonly files = new Set<string>();
  public readonly patchFiles: string[] = [];
  public hasRemoteReference = false;
  /** If set, the references are incomplete. */
  public hasUnparsableFile = false;
  public readonly isComponent: boolean;

  constructor(path: string) {
    const documents = this.visitFile(realpathSync.native(path), realpathSync.native(dirname(path)), false);
    this.isComponent = documents.some((value) => isObject(value) && value.kind === 'Component');
  }

  /** @param inPlugin whether the `resources` of this file are plugin configurations */
  private visitFile(file: string, directory: string, inPlugin: boolean): unknown[] {
    if (this.files.has(file)) return [];
    this.files.add(file);
    return this.visitSource(() => readSource(file), directory, inPlugin);
  }

  private visitSource(getSource: () => Source, directory: string, inPlugin: boolean): unknown[] {
    const values = catchInputError(() => Array.from(parseDocuments(getSource()), ({ value }) => value));
    if (values instanceof InputError) {
      this.hasUnparsableFile = true;
      return [];
    }
    this.visitValue(values, [], directory, inPlugin);
    return values;
  }

  private visitValue(value: unknown, keys: readonly string[], directory: string, inPlugin: boolean): void {
    if (Array.isArray(value)) {
      value.forEach((item) => this.visitValue(item, keys, directory, inPlugin));
    } else if (isObject(value)) {
      for (const [key, child] of Object.entries(value)) {
        if (!OPAQUE_KEYS.has(key.toLowerCase())) this.visitValue(child, [...keys, key.toLowerCase()], directory, inPlugin);
      }
    } else if (typeof value === 'string') {
      const key = keys.at(-1) ?? '';
      const isPlugin = PLUGIN_KEYS.has(key) || (inPlugin && key === 'resources');
      if (isPlugin && value.includes('\n')) {this.visitSource(() => new Source('', value), directory, false);} else if (isPlugin || PATH_KEYS.has(key) || PATCH_KEYS.has(key)) {
        // A generator's file may be written as KEY=PATH.
        this.visitReference(key === 'files' ? value.replace(/^[\w.-]+=/, '') : value, directory, isPlugin, PATCH_KEYS.has(keys[0]));
      }
    }
  }

  private visitReference(reference: string, directory: string, isPlugin: boolean, isPatch: boolean): void {
    if (REMOTE_REFERENCE.test(reference)) this.hasRemoteReference = true;
    if (!existsSync(resolve(directory, reference))) return;
    const path = realpathSync.native(resolve(directory, reference));
    const stats = statSync(path);
    if (stats.isDirectory()) {
      const file = KUSTOMIZATION_FILES.map((name) => join(path, name)).find(existsSync);
      if (file) this.visitFile(realpathSync.native(file), path, isPlugin);
    } else if (isPlugin && stats.isFile()) {
      this.visitFile(path, directory, false);
    } else {
      this.files.add(path);
      if (isPatch) this.patchFiles.push(path);
    }
  }
}
