// Once the server is up, calls it 20 times a second, each time with a full handshake, and prints the running counts.
const { get } = require('node:https');
const { setTimeout: sleep } = require('node:timers/promises');
const { createSecureContext } = require('node:tls');
const { watchTlsFiles } = require('./tls-files');

const { SERVER_NAME, SERVER_SERVICE_HOST = SERVER_NAME } = process.env;

let secureContext;
watchTlsFiles((files) => secureContext = createSecureContext(files));

/** Resolves to the name of the CA behind the server's certificate. */
function callServer() {
  return new Promise((resolve, reject) => {
    const options = { host: SERVER_SERVICE_HOST, port: 8443, servername: SERVER_NAME, secureContext, agent: false };
    get({ ...options, signal: AbortSignal.timeout(10_000) }, (response) => {
      resolve(response.socket.getPeerCertificate().issuer.CN);
      response.resume();
    }).on('error', reject);
  });
}

async function main() {
  while (!await callServer().catch((error) => console.log(`waiting for the server: ${error.message}`))) await sleep(1000);

  const counts = { connected: 0, failed: 0, serverIssuers: [] };
  setInterval(() => console.log(JSON.stringify(counts)), 1000);
  setInterval(async () => {
    try {
      const issuer = await callServer();
      counts.connected++;
      if (!counts.serverIssuers.includes(issuer)) counts.serverIssuers.push(issuer);
    } catch (error) {
      counts.failed++;
      counts.lastError = error.code;
    }
  }, 50);
}

process.on('SIGTERM', () => process.exit());
main();
