// What the blueprint's schema is built from. Each message follows the path of the field, and gives the fix.
import * as v from 'valibot';
import { suggestChoice } from '../common/suggest';
import { isObject, quote } from '../common/values';

function describeType(value: unknown): string {
  if (value === null || value === undefined) return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  return typeof value === 'bigint' ? 'a number that is too large' : `a ${typeof value}`;
}

function describeExpectedType(what: string): (issue: v.BaseIssue<unknown>) => string {
  return ({ input }) => `is ${describeType(input)}; write ${what}`;
}

/** YAML reads `1.30`, `no` and `0123` as something else. */
export const text = v.string((issue) => describeExpectedType(issue.input === null || typeof issue.input === 'object' ? 'a string' : 'a string, in quotes')(issue));
export const name = v.pipe(text, v.regex(/\S/, 'is blank; fill it in'));
export const flag = v.boolean(describeExpectedType('true or false'));
export const number = v.number(describeExpectedType('a number'));
export const mode = v.number(describeExpectedType('a mode in octal, without quotes, such as 0440'));

export const labels = v.pipe(
  v.custom<Record<string, string>>(
    (input) => isObject(input) && Object.values(input).every((value) => typeof value === 'string'),
    (issue) => isObject(issue.input) ? 'has a value that is not a string; put it in quotes' : describeExpectedType('a map of strings')(issue),
  ),
  v.metadata({ type: 'object', additionalProperties: { type: 'string' } }),
);

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

function describeInvalidDuration({ input }: v.BaseIssue<unknown>): string {
  if (typeof input === 'object') return `is ${describeType(input)}; write a duration such as 1h`;
  if (/^\d+$/.test(String(input))) return `is ${input}, which has no unit; write ${input}s for seconds, or use m, h or d`;
  return `is ${quote(input)}, which is not a duration; write whole numbers with the units s, m, h or d, such as 1h or 1h30m`;
}

/** Read as seconds. */
export const duration = v.pipe(
  v.string(describeInvalidDuration),
  v.regex(/^(\d+[smhd])+$/, describeInvalidDuration),
  v.transform((value) => [...value.matchAll(/(\d+)(.)/g)].reduce((seconds, [, count, unit]) => seconds + Number(count) * UNIT_SECONDS[unit], 0)),
);

export function choice<const Choice extends string>(choices: readonly Choice[]) {
  return v.picklist(choices, ({ input }) => `is ${typeof input === 'string' ? quote(input) : describeType(input)}, which is not a choice here; ${suggestChoice(input, choices)}`);
}

export function list<Item extends v.GenericSchema>(item: Item) {
  return v.array(item, describeExpectedType('a list'));
}

type Strict<Entries extends v.ObjectEntries> = v.StrictObjectSchema<Entries, undefined>;
type MapSchema<Entries extends v.ObjectEntries> = v.GenericSchema<v.InferInput<Strict<Entries>>, v.InferOutput<Strict<Entries>>>;

/** A map with these keys and no others. */
export function fields<const Entries extends v.ObjectEntries>(entries: Entries): MapSchema<Entries> {
  const object = v.strictObject(entries, (issue) => {
    return issue.expected === 'never' ? `is an unknown key; ${suggestChoice(issue.input, Object.keys(entries))}` : 'is missing; add it';
  });
  // On its own, strictObject takes an empty list for a map.
  return v.pipe(v.custom<any>(isObject, describeExpectedType('a map')), object);
}

/** A key that must be given, with the text that editors show for it. */
export function required<Input, Output>(schema: v.GenericSchema<Input, Output>, description: string): v.GenericSchema<Input, Output> {
  return v.pipe(schema, v.description(description));
}

export function optional<Input, Output>(schema: v.GenericSchema<Input, Output>, description: string) {
  return v.optional(required(schema, description));
}
