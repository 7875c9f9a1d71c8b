import { ValidationError } from '../common/errors';
import { FieldPath } from '../common/values';
import { parseDocuments } from '../manifests/documents';
import { readSource } from '../manifests/files';
import { InputError, Position } from '../manifests/input-error';
import { createLocator } from '../manifests/locate';

/** A YAML or JSON file with one document, such as a baseline. Its methods throw an InputError. */
export class DataFile {
  public readonly file: string;
  /** Undefined for an empty file. */
  public readonly value: unknown;
  public readonly locate: (fieldPath: FieldPath) => Position | undefined;

  constructor(path: string) {
    const source = readSource(path);
    const [document, second] = [...parseDocuments(source)].filter(({ value }) => value !== null && value !== undefined);
    if (second) throw new InputError('has a second document; keep all entries in one', source.file, createLocator(second.span, [])([]));
    this.file = source.file;
    this.value = document?.value;
    this.locate = document ? createLocator(document.span, []) : () => undefined;
  }

  /** Calls `validator`, and locates the field path of its ValidationError below `prefix`. */
  public validate<T>(validator: () => T, prefix: FieldPath = []): T {
    try {
      return validator();
    } catch (error) {
      if (!(error instanceof ValidationError)) throw error;
      throw new InputError(error.message, this.file, this.locate([...prefix, ...error.problems[0].fieldPath ?? []]));
    }
  }
}
