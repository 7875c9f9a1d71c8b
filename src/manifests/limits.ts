const MIB = 2 ** 20;

/** The limits of the reader. Past any of these it rejects the file and reads the next. */
export const LIMITS = {
  /** Bytes in one file, or on standard input. Node.js cannot hold a much longer string. */
  fileBytes: 500 * MIB,
  /** Characters in one document, or in one item of a List. The API server accepts 3 MiB in a request. */
  objectCharacters: 16 * MIB,
  /** Levels of nesting in one document. */
  depth: 200,
  /** Characters that the aliases of any file may expand to. */
  aliasCharacters: 16 * MIB,
  /** What aliases may expand to beyond that, as a multiple of the length of the file. */
  aliasFactor: 4,
} as const;

export function formatMebibytes(size: number): string {
  return `${size / MIB} MiB`;
}
