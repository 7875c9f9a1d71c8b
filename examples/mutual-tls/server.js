// Greets any client whose certificate comes from a CA in the bundle.
const { createServer } = require('node:https');
const { watchTlsFiles } = require('./tls-files');

const server = createServer({ requestCert: true }, (request, response) => {
  response.end(`hello, ${request.socket.getPeerCertificate().subject.CN}\n`);
});
watchTlsFiles((files) => server.setSecureContext(files));
server.listen(8443);
process.on('SIGTERM', () => server.close(() => process.exit()));
