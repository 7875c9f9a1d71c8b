// Manifests repeat their keys and most of their values. Each is resolved once, and the objects share one copy of it.
import { resolvePlain, Scalar } from './scalars';

const SLOT_COUNT = 4096;
/** Longer text seldom repeats. */
const MAX_LENGTH = 64;

/** An entry replaces an earlier one that has the same slot, so the cache does not grow with the input. */
const texts: string[] = new Array(SLOT_COUNT).fill('');
const values: Scalar[] = new Array(SLOT_COUNT).fill(null);

/** As `resolvePlain`. */
export function resolveCachedPlain(text: string): Scalar {
  const { length } = text;
  if (length === 0 || length > MAX_LENGTH) return resolvePlain(text);
  const slot = (((length * 31 + text.charCodeAt(0)) * 31 + text.charCodeAt(length >> 1)) * 31 + text.charCodeAt(length - 1)) % SLOT_COUNT;
  if (texts[slot] !== text) {
    texts[slot] = text;
    values[slot] = resolvePlain(text);
  }
  return values[slot];
}
