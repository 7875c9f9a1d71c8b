// How kubectl resolves an unquoted scalar: YAML 1.1 without its dates and base-60 numbers.

export type Scalar = string | number | bigint | boolean | null;

const WORDS = new Map<string, Scalar>(([
  [true, 'y Y yes Yes YES true True TRUE on On ON'],
  [false, 'n N no No NO false False FALSE off Off OFF'],
  [null, '~ null Null NULL'],
  [Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'],
  [-Infinity, '-.inf -.Inf -.INF'],
  [NaN, '.nan .NaN .NAN'],
] as const).flatMap(([value, spellings]) => spellings.split(' ').map((word) => [word, value] as const)));

const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const UNDERSCORE_BESIDE_NO_DIGIT = /\D_|_(?!\d)/;

/** The value of an unquoted scalar. An integer too long for a number is a bigint. */
export function resolvePlain(text: string): Scalar {
  if (text === '') return null;
  if (text.length <= 5) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
  }
  // Only a digit, a sign or a period starts a number.
  const first = text.charCodeAt(0);
  return first > 57 || first < 43 || first === 47 ? text : resolveNumber(text) ?? text;
}

function resolveNumber(text: string): number | bigint | undefined {
  if (text[0] === '.' && UNDERSCORE_BESIDE_NO_DIGIT.test(text)) return undefined;
  const normalized = text.includes('_') ? text.replaceAll('_', '') : text;
  const integer = INTEGER.exec(normalized.startsWith('0b') ? normalized.replace(/^0b([-+])/, '$10b') : normalized);
  if (integer) {
    const digits = /^0\d/.test(integer[2]) ? `0o${integer[2]}` : integer[2];
    const magnitude = Number(digits);
    if (Number.isSafeInteger(magnitude)) return integer[1] === '-' ? 0 - magnitude : magnitude;
    if (!Number.isFinite(magnitude)) return undefined;
    // Past 64 bits, only decimal digits are still a number.
    const exact = integer[1] === '-' ? -BigInt(digits) : BigInt(digits);
    if (exact >= -(2n ** 63n) && exact < 2n ** (integer[1] ? 63n : 64n)) return exact;
  }
  const float = FLOAT.test(normalized) ? Number(normalized) : NaN;
  return Number.isFinite(float) ? float : undefined;
}

/** The JSON key that kubectl derives from a scalar. It rounds a fraction to 32 bits. */
export function toJsonKey(value: Scalar): string {
  if (typeof value !== 'number' || Number.isInteger(value) || !Number.isFinite(value)) return String(value);
  let digits = 1;
  while (Math.fround(Number(value.toPrecision(digits))) !== Math.fround(value)) digits++;
  return String(Number(Math.fround(value).toPrecision(digits)));
}

/** Numbers, dates and merge keys for the other readers of manifests, which follow YAML 1.1 or 1.2 more closely than kubectl. */
const SPECIAL_ELSEWHERE = /^(?:[-+.\d][-+.:\d_eE]*$|[eE][-+]?\d+$|[-+]?0[box][\da-fA-F_]+$|\d{4}-\d\d?-\d|<<$)/;

/** Whether some reader of manifests would take the text, unquoted, for something other than a string. */
export function isAmbiguousPlain(text: string): boolean {
  return resolvePlain(text) !== text || SPECIAL_ELSEWHERE.test(text);
}

export function formatNumber(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? '.nan' : value > 0 ? '.inf' : '-.inf';
  // YAML 1.1 requires a decimal point before an exponent.
  return Number.isSafeInteger(value) ? String(value) : String(value).replace(/^(-?\d+)e/, '$1.0e');
}
