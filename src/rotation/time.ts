import { DAY, HOUR, MINUTE } from './config';

/** Formats seconds since 1970 as RFC 3339. */
export function formatTime(seconds: number): string {
  return new Date(Math.floor(seconds) * 1000).toISOString().replace('.000', '');
}

/** Formats a duration in the largest unit that divides it. */
export function formatDuration(seconds: number): string {
  const units: [number, string][] = [[DAY, 'd'], [HOUR, 'h'], [MINUTE, 'min']];
  const whole = Math.round(seconds);
  const [size, unit] = units.find(([length]) => whole > 0 && whole % length === 0) ?? [1, 's'];
  return `${whole / size} ${unit}`;
}

export function formatOptionalTime(seconds: number | undefined): string | undefined {
  return seconds === undefined ? undefined : formatTime(seconds);
}
