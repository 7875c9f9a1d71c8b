import { closest, distance } from 'fastest-levenshtein';
import { quote } from './values';

const MAX_LISTED_CHOICES = 20;

/** The fix for a value that is not among the choices: the closest one, or else the list. */
export function suggestChoice(value: unknown, choices: readonly string[]): string {
  const typed = String(value).toLowerCase();
  const lowered = choices.map((choice) => choice.toLowerCase());
  const near = closest(typed, lowered);
  if (near !== undefined && distance(typed, near) <= Math.max(2, typed.length * 0.4)) return `did you mean ${quote(choices[lowered.indexOf(near)])}?`;
  if (choices.length === 0) return 'there is none to choose from';
  return `use one of ${choices.slice(0, MAX_LISTED_CHOICES).join(', ')}${choices.length > MAX_LISTED_CHOICES ? ' and so on' : ''}`;
}
