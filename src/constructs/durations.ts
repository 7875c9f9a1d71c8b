import { Duration } from 'cdk8s';
import { throwValidationError } from '../common/errors';
import { quote } from '../common/values';

/** A fraction is kept, so that the validation that rejects it can name it. */
export function toSeconds(duration: Duration | undefined): number | undefined {
  if (duration !== undefined && typeof duration?.toSeconds !== 'function') {
    throwValidationError(`${quote(duration)} is not a Duration`, "use cdk8s's Duration, as in Duration.hours(1)");
  }
  return duration?.toSeconds({ integral: false });
}
