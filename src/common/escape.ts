/** Control characters, line separators and bidirectional formatting characters. */
const UNSAFE_CHARACTERS = /[\p{Cc}\u2028\u2029\p{Bidi_Control}]/gu;

/** Escapes what a terminal would interpret, or a log would take for a new line. */
export function escapeControlCharacters(text: string): string {
  return text.replace(UNSAFE_CHARACTERS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
