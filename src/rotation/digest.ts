import { createHash } from 'node:crypto';

/** A short, stable fingerprint of plain data. */
export function computeDigest(...values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 32);
}
