// The program in the rotator's pod. Its environment names the settings file and the directory with the API token.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { HttpsApi } from './https-api';
import { Host, runRotator } from './run';
import { runSetupJob } from './setup-job';
import { RotatorConfig } from '../config';

const MAX_PRINTED_ERRORS = 25;

function readEnvironmentVariable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run the rotator from the CronJob that was synthesised for it`);
  return value;
}

async function main(): Promise<string[]> {
  const config: RotatorConfig = JSON.parse(readFileSync(readEnvironmentVariable('ROTATOR_SETTINGS'), 'utf8'));
  const api = new HttpsApi(readEnvironmentVariable('KUBERNETES_SERVICE_HOST'), readEnvironmentVariable('KUBERNETES_SERVICE_PORT'), readEnvironmentVariable('ROTATOR_API_ACCESS'));
  const host: Host = { api, log: (line) => console.log(`${config.name}: ${line}`), getLocalTime: () => Date.now() / 1000, sleep: (seconds) => sleep(seconds * 1000) };
  const setupJobName = process.env.ROTATOR_SETUP_JOB;
  const errors = setupJobName ? await runSetupJob(config, host, setupJobName) : (await runRotator(config, host)).errors;
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const cpuSeconds = (userCPUTime + systemCPUTime) / 1e6;
  host.log(`${api.counts.reads} reads, ${api.counts.writes} writes, ${process.uptime().toFixed(2)} s, ${cpuSeconds.toFixed(2)} s of CPU, ${Math.round(maxRSS / 1024)} MiB`);
  return errors.map((error) => `${config.name}: ${error}`);
}

void main().catch((error: Error) => [error.message]).then((errors) => {
  for (const error of errors.slice(0, MAX_PRINTED_ERRORS)) console.error(`error: ${error}`);
  if (errors.length > MAX_PRINTED_ERRORS) console.error(`error: and ${errors.length - MAX_PRINTED_ERRORS} more`);
  process.exitCode = errors.length > 0 ? 1 : 0;
});
