// Runs in a pod: starts the mock on loopback, points a cloud's SDK at it, and prints the credential that the SDK gets.
// Nothing but the endpoints is changed in what the pod was given.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { AddressInfo, Socket } from 'node:net';
import { fromNodeProviderChain } from '@aws-sdk/credential-providers';
import { WorkloadIdentityCredential } from '@azure/identity';
import { GoogleAuth } from 'google-auth-library';
import { CloudConfiguration, createMockHandler } from './mock-cloud';

export interface Input {
  readonly sdk: keyof typeof SDKS;
  readonly configuration: CloudConfiguration;
  readonly tls: { key: string; cert: string };
}

declare const INPUT: Input;

const LOOPBACK = '127.0.0.1';
const { env } = process;
const toMockUrl = (url: string, origin: string) => url.replace(/^https?:\/\/[^/]+/, origin);

const SDKS = {
  async aws(origin: string) {
    Object.assign(env, { AWS_EC2_METADATA_DISABLED: 'true', AWS_ENDPOINT_URL: origin });
    if (env.AWS_CONTAINER_CREDENTIALS_FULL_URI) env.AWS_CONTAINER_CREDENTIALS_FULL_URI = toMockUrl(env.AWS_CONTAINER_CREDENTIALS_FULL_URI, origin);
    return (await fromNodeProviderChain()()).sessionToken;
  },

  async azure(origin: string) {
    env.AZURE_AUTHORITY_HOST = toMockUrl(env.AZURE_AUTHORITY_HOST!, origin);
    const credential = new WorkloadIdentityCredential({ disableInstanceDiscovery: true, tlsOptions: { ca: INPUT.tls.cert } });
    return (await credential.getToken('api://resource/.default')).token;
  },

  async google(origin: string) {
    const file = JSON.parse(readFileSync(env.GOOGLE_APPLICATION_CREDENTIALS!, 'utf8'), (key, value) => key.endsWith('_url') ? toMockUrl(value, origin) : value);
    Object.assign(env, { METADATA_SERVER_DETECTION: 'none', GOOGLE_APPLICATION_CREDENTIALS: '/dev/shm/credentials.json' });
    writeFileSync(env.GOOGLE_APPLICATION_CREDENTIALS!, JSON.stringify({ ...file, cloud_resource_manager_url: `${origin}/projects/` }));
    return new GoogleAuth({ scopes: 'cloud-platform' }).getAccessToken();
  },
};

/** Should an SDK have an endpoint that was missed, the connection is never made, and the test fails. */
function allowOnlyPort(port: number, rejections: Set<string>) {
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (this: Socket, ...args: any[]) {
    const [options] = args.flat();
    if (options.host === LOOPBACK && Number(options.port) === port) return connect.apply(this, args as never);
    rejections.add(`a connection to ${options.host}`);
    throw new Error('only the mock may be called');
  };
}

async function main() {
  const rejections = new Set<string>();
  const handler = createMockHandler(INPUT.configuration, rejections);
  const secure = INPUT.sdk === 'azure';
  const server = (secure ? createTlsServer(INPUT.tls, handler) : createServer(handler)).listen(0, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  allowOnlyPort(port, rejections);
  const credential = await SDKS[INPUT.sdk](`${secure ? 'https' : 'http'}://${LOOPBACK}:${port}`).catch((error) => {
    if (rejections.size === 0) throw error;
  });
  process.stdout.write(JSON.stringify({ credential, rejections: [...rejections] }), () => process.exit());
}

void main();
