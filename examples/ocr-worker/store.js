// Accepts results from one ServiceAccount, and asks the API server about every token that it is shown.
const { createHash } = require('node:crypto');
const { once } = require('node:events');
const { readFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { request } = require('node:https');
const { json } = require('node:stream/consumers');

const { AUDIENCE, ALLOWED_SUBJECT, KUBERNETES_SERVICE_HOST, KUBERNETES_SERVICE_PORT } = process.env;
const apiFile = (name) => readFileSync('/var/run/secrets/kubernetes.io/serviceaccount/' + name, 'utf8');

async function review(token) {
  const call = request({
    host: KUBERNETES_SERVICE_HOST,
    port: KUBERNETES_SERVICE_PORT,
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/tokenreviews',
    ca: apiFile('ca.crt'),
    headers: { 'authorization': 'Bearer ' + apiFile('token'), 'content-type': 'application/json' },
  });
  call.end(JSON.stringify({ spec: { token, audiences: [AUDIENCE] } }));
  const [response] = await once(call, 'response');
  const { status } = await json(response);
  if (response.statusCode !== 201) throw new Error('the review failed with ' + response.statusCode);
  return status;
}

async function handle(incoming) {
  const token = /^Bearer (.+)/.exec(incoming.headers.authorization ?? '')?.[1];
  const status = token ? await review(token) : {};
  if (!status.authenticated || !status.audiences?.includes(AUDIENCE)) return [401, { error: 'not a valid token for this store' }];
  if (status.user.username !== ALLOWED_SUBJECT) return [403, { error: 'this account may not store results' }];
  // A digest tells tokens apart without revealing them.
  return [200, { from: status.user.username, token: createHash('sha256').update(token).digest('hex'), stored: await json(incoming) }];
}

createServer(async (incoming, outgoing) => {
  const [code, body] = await handle(incoming).catch((error) => [500, { error: error.message }]);
  outgoing.writeHead(code).end(JSON.stringify(body));
}).listen(8080);
process.on('SIGTERM', () => process.exit());
