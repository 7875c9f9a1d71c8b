import { FieldPath } from '../common/values';
import { SourceLocation } from '../manifests/index-reader';
import { catchInputError, InputError, formatLocation } from '../manifests/input-error';
import { Locate } from '../manifests/locate';

/** Where a part of a blueprint was written. */
export class Origin {
  constructor(public readonly file: string, private readonly locate: Locate, private readonly path: FieldPath = []) {}

  public appendPath(...path: FieldPath): Origin {
    return new Origin(this.file, this.locate, [...this.path, ...path]);
  }

  /** For findings in an object that this part makes, which all point here. */
  public get location(): SourceLocation {
    return { file: this.file, locate: () => this.locate(this.path) };
  }

  public createError(message: string): InputError {
    return new InputError(message, this.file, this.locate(this.path));
  }

  public toString(): string {
    return formatLocation({ file: this.file, ...this.locate(this.path) });
  }
}

/** A value of a blueprint, with its location. */
export interface Located<T> {
  readonly value: T;
  readonly origin: Origin;
}

/** Everything that was found wrong in one step, so that one run reports it all. */
export class InputErrors extends Error {
  constructor(public readonly errors: readonly InputError[]) {
    super(errors.map((error) => `${formatLocation(error)}: ${error.message}`).join('\n'));
  }
}

/** Runs `action` for a caller that shows only an error's message, which must then include the location. */
export function includeErrorLocation<T>(action: () => T): T {
  const result = catchInputError(action);
  if (result instanceof InputError) throw new InputErrors([result]);
  return result;
}

export function assertNoInputErrors(errors: readonly InputError[]): void {
  if (errors.length > 0) throw new InputErrors(errors);
}
