import { DAY, HOUR, MINUTE } from './config';

/** The cron schedule that runs every `interval` seconds, if there is one. */
export function toCronSchedule(interval: number): string | undefined {
  if (interval === DAY) return '0 0 * * *';
  if (interval % HOUR === 0 && DAY % interval === 0) return `0 */${interval / HOUR} * * *`;
  if (interval % MINUTE === 0 && HOUR % interval === 0) return `*/${interval / MINUTE} * * * *`;
  return undefined;
}
