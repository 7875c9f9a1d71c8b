// Sends a result to the store every second. The kubelet replaces the token file, so it is read again for each request.
const { readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');

const tokenFile = process.env.RESULTS_TOKEN_FILE;
const store = 'http://' + (process.env.RESULTS_STORE_SERVICE_HOST ?? 'results-store') + ':8080/results';
const read = (name) => readFileSync(join(dirname(tokenFile), name), 'utf8');

async function send() {
  const response = await fetch(store, {
    method: 'POST',
    headers: { authorization: 'Bearer ' + readFileSync(tokenFile, 'utf8') },
    body: JSON.stringify({ pipeline: read('pipeline.yaml'), labels: read('labels') }),
    signal: AbortSignal.timeout(5000),
  });
  console.log(response.status, await response.text());
}

setInterval(() => send().catch((error) => console.error(error.message)), 1000);
process.on('SIGTERM', () => process.exit());
