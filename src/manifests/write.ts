// Writes YAML with js-yaml, through a schema that knows what kubectl would read as something other than a string.
import { defineMappingTag, defineScalarTag, jsToAst, mapTag, NOT_RESOLVED, present, PresenterOptions, SCALAR_STYLE, ScalarLayout, Schema, seqTag, strTag } from 'js-yaml';
import { LIMITS } from './limits';
import { isMapping, listOrderedKeys, Mapping } from './mapping';
import { formatNumber, isAmbiguousPlain } from './scalars';

/** Text whose white space kubectl would not keep, or would take for a line break, unless it is escaped. */
const NEEDS_ESCAPES = /^\s|[\x7f-\xa0\u2028\u2029]|\n\n$/;

/** One tag for every scalar that is not a string: js-yaml writes these unquoted, and quotes any string that would resolve to one. */
const NON_STRING_TAG = defineScalarTag('!non-string', {
  implicit: true,
  implicitFirstChars: ['', ...'0123456789+-.~<eEfFnNoOtTyY'],
  resolve: (text) => isAmbiguousPlain(text) ? text : NOT_RESOLVED,
  identify: (value) => typeof value === 'object' ? value === null || value instanceof Date : typeof value !== 'string' && value !== undefined,
  represent: (value) => typeof value === 'number' ? formatNumber(value) : value instanceof Date ? value.toISOString() : String(value),
});

const ORDERED_MAP = defineMappingTag(mapTag.tagName, {
  ...mapTag,
  identify: isMapping,
  represent: (mapping: Mapping) => new Map(listOrderedKeys(mapping).map((key) => [key, mapping[key]])),
});

const SCHEMA = new Schema([strTag, NON_STRING_TAG, seqTag, ORDERED_MAP]);

/** Plain where that is safe, a literal block for several lines, and double quotes for all else. */
function chooseStyle(layout: ScalarLayout): void {
  const { value } = layout.node;
  const style = value.includes('\n') && !layout.isKey ? SCALAR_STYLE.LITERAL_BLOCK : SCALAR_STYLE.PLAIN;
  layout.style = layout.allowedStylesMask & (1 << style) && !NEEDS_ESCAPES.test(value) ? style : SCALAR_STYLE.DOUBLE_QUOTED;
}

const AST_OPTIONS = { noRefs: true, maxDepth: 2 * LIMITS.depth };
const PRESENTER_OPTIONS: PresenterOptions = {
  schema: SCHEMA, scalarStyleRules: [chooseStyle], maxDepth: AST_OPTIONS.maxDepth, maxOutputLength: Infinity,
};

/** One YAML document that kubectl reads as `value`. Keys keep their order, and those with no value are left out. */
export function toYaml(value: unknown): string {
  return present(jsToAst(value, SCHEMA, AST_OPTIONS), PRESENTER_OPTIONS);
}
