import { DNS_LABEL, DNS_LABEL_PATTERN } from '../../common/dns-label';
import { Problem } from '../../common/errors';
import { FieldPath, quote } from '../../common/values';
import { DAY } from '../config';

const MAX_DURATION = 36_500 * DAY;

export const DNS_SUBDOMAIN = new RegExp(`^(?=.{1,253}$)${DNS_LABEL_PATTERN}(?:\\.${DNS_LABEL_PATTERN})*$`);

export type Problems = Iterable<Problem>;

export function createProblem(fieldPath: FieldPath, message: string, fix: string): Problem {
  return { fieldPath, message, fix };
}

export function* validateChoice(value: unknown, allowed: readonly unknown[], fieldPath: FieldPath, subject: string): Problems {
  if (!allowed.includes(value)) yield createProblem(fieldPath, `${subject} is ${quote(value)}`, `use one of ${allowed.join(', ')}`);
}

export function* validateDuration(value: number | undefined, fieldPath: FieldPath): Problems {
  if (value !== undefined && !(Number.isInteger(value) && value > 0 && value <= MAX_DURATION)) {
    yield createProblem(fieldPath, `${fieldPath.at(-1)} is ${quote(value)} s`, 'give a whole number of seconds, from 1 s to 100 years');
  }
}

/** Checks a `namespace` other than the credential's own. */
export function* validateOtherNamespace(namespace: string | undefined, ownNamespace: string | undefined, fieldPath: FieldPath): Problems {
  if (namespace === undefined || namespace === ownNamespace) return;
  if (!DNS_LABEL.test(namespace)) {
    yield createProblem(fieldPath, `${quote(namespace)} is not the name of a namespace`, 'use at most 63 lower-case letters, digits and inner hyphens');
  } else if (ownNamespace === undefined) {
    yield createProblem(fieldPath, `the credential has no namespace, so a RoleBinding in ${quote(namespace)} cannot name its rotator`, "set the credential's namespace");
  }
}
