// What programs do with the mounted files, written with Node.js alone and none of the rotator's code.
import { createPrivateKey, createPublicKey, sign, verify, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { AddressInfo } from 'node:net';
import { connect, createServer } from 'node:tls';
import { CredentialKind } from '../../src/rotation/config';

export type Files = Record<string, string>;

export function parseBundle(files: Files): X509Certificate[] {
  return files['ca.crt'].split(/(?=-----BEGIN)/).map((pem) => new X509Certificate(pem));
}

export const parseLeaf = (files: Files): X509Certificate => new X509Certificate(files['tls.crt']);

export const toSeconds = (date: string): number => Date.parse(date) / 1000;

/** Whether the receiver accepts what the sender presents, ignoring expiry. */
export const VERIFIERS: Record<CredentialKind, (receiver: Files, sender: Files) => boolean> = {
  CertificateAuthority(receiver, sender) {
    const leaf = parseLeaf(sender);
    return leaf.checkPrivateKey(createPrivateKey(sender['tls.key'])) && parseBundle(receiver).some((ca) => leaf.checkIssued(ca) && leaf.verify(ca.publicKey));
  },
  SigningKey(receiver, sender) {
    const key = JSON.parse(receiver['jwks.json']).keys.find(({ kid }: { kid: string }) => kid === sender['key-id']);
    const message = Buffer.from('message');
    return key !== undefined && verify('sha256', message, createPublicKey({ key, format: 'jwk' }), sign('sha256', message, sender['signing-key.pem']));
  },
  SharedSecret: (receiver, sender) => receiver.accepted.split('\n').includes(sender.current),
};

/** Whether a mutual-TLS connection between peers with these files carries data. */
export async function canHandshake(server: Files, client: Files): Promise<boolean> {
  const toTlsOptions = (files: Files) => ({ key: files['tls.key'], cert: files['tls.crt'], ca: files['ca.crt'] });
  const listener = createServer({ ...toTlsOptions(server), requestCert: true }, (socket) => socket.end('hello'));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const socket = connect({ ...toTlsOptions(client), host: '127.0.0.1', port: (listener.address() as AddressInfo).port, servername: 'api.shop.svc' });
  const connected = await new Promise<boolean>((resolve) => socket.on('data', () => resolve(true)).on('error', () => resolve(false)).on('close', () => resolve(false)));
  socket.destroy();
  listener.close();
  return connected;
}
