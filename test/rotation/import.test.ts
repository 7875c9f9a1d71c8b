import 'reflect-metadata';
import { generateKeyPairSync, KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { CA, createInitializedFixture, RotationFixture, START } from './fixture';
import { Files, parseBundle, parseLeaf, toSeconds } from './peers';
import { DAY, HOUR } from '../../src/rotation/config';

interface TestCa {
  readonly certificate: x509.X509Certificate;
  readonly keys: webcrypto.CryptoKeyPair;
  readonly algorithm: { name: string };
  readonly pem: string;
  readonly keyPem: string;
}

const P256 = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const IMPORTING_CA = { ...CA, importFrom: 'source' };

interface CaOptions {
  readonly issuer?: TestCa;
  readonly algorithm?: { name: string };
  readonly days?: number;
  readonly isCa?: boolean;
}

async function createCa(name: string, { issuer, algorithm = P256, days = 1000, isCa = true }: CaOptions = {}): Promise<TestCa> {
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']) as webcrypto.CryptoKeyPair;
  const certificate = await x509.X509CertificateGenerator.create({
    subject: `O=Example, CN=${name}`,
    issuer: issuer?.certificate.subject ?? `O=Example, CN=${name}`,
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    signingAlgorithm: issuer?.algorithm ?? algorithm,
    notBefore: new Date((START - 1000 * DAY) * 1000),
    notAfter: new Date((START + days * DAY) * 1000),
    // The key identifier is not the SHA-1 hash of the key.
    extensions: [new x509.BasicConstraintsExtension(isCa, undefined, true), new x509.SubjectKeyIdentifierExtension(Buffer.from(name).toString('hex'))],
  });
  return { certificate, keys, algorithm, pem: `${certificate.toString('pem')}\n`, keyPem: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString() };
}

const toFiles = ({ pem, keyPem }: TestCa): Files => ({ 'tls.crt': pem, 'tls.key': keyPem });

function setSource(fixture: RotationFixture, files: Files): void {
  fixture.deleteSecret('source');
  for (const [file, content] of Object.entries(files)) fixture.setFile('source', file, content);
}

async function importCa(files: Files): Promise<RotationFixture> {
  const fixture = new RotationFixture(IMPORTING_CA);
  setSource(fixture, files);
  await fixture.run();
  return fixture;
}

function isSignedBy(fixture: RotationFixture, { pem }: TestCa): boolean {
  const [leaf, issuer] = [parseLeaf(fixture.getFiles('server')), new X509Certificate(pem)];
  return leaf.checkIssued(issuer) && leaf.verify(issuer.publicKey);
}

test.each([
  P256,
  { name: 'ECDSA', namedCurve: 'P-521', hash: 'SHA-512' },
  { name: 'Ed25519' },
  { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256', modulusLength: 2048, publicExponent: new Uint8Array([1, 0, 1]) },
])('a root with a key of $name signs the certificates, which expire no later than it does', async (algorithm) => {
  const root = await createCa('root', { algorithm, days: 80 });
  const fixture = await importCa(toFiles(root));
  expect([isSignedBy(fixture, root), fixture.getFiles('server')['ca.crt'], fixture.state.version]).toEqual([true, root.pem, 2]);
  expect(toSeconds(parseLeaf(fixture.getFiles('server')).validTo)).toBe(START + 80 * DAY);
});

test.each(['tls.crt', 'ca.crt'])('an intermediate with its root in %s follows the leaf, and the root is the bundle', async (file) => {
  const root = await createCa('root');
  const upper = await createCa('upper', { issuer: root });
  const lower = await createCa('lower', { issuer: upper });
  const files: Files = { 'ca.crt': '', 'tls.key': lower.keyPem, 'tls.crt': lower.pem + upper.pem };
  const fixture = await importCa({ ...files, [file]: files[file] + root.pem });
  const { 'tls.crt': chain, 'ca.crt': bundle } = fixture.getFiles('server');
  expect([chain, bundle]).toEqual([parseLeaf({ 'tls.crt': chain }).toString() + lower.pem + upper.pem, root.pem]);
  expect(isSignedBy(fixture, lower)).toBe(true);
});

test('the same CA with CRLF, a comment and a SEC1 key starts no rotation, and neither does deleting the source', async () => {
  const root = await createCa('root');
  const fixture = await importCa(toFiles(root));
  const sec1 = KeyObject.from(root.keys.privateKey).export({ type: 'sec1', format: 'pem' }).toString();
  setSource(fixture, { 'tls.crt': `\uFEFFsubject=root\n${root.pem}`.replaceAll('\n', '\r\n'), 'tls.key': `\uFEFF${sec1}`.replaceAll('\n', '\r\n') });
  expect(await fixture.runAfter(HOUR)).toMatchObject({ problems: [], writes: [] });
  fixture.deleteSecret('source');
  expect(await fixture.runAfter(HOUR)).toMatchObject({ problems: [], writes: [] });
});

test('replacing the source rotates in two phases', async () => {
  const [first, second] = [await createCa('first'), await createCa('second')];
  const fixture = await importCa(toFiles(first));
  setSource(fixture, toFiles(second));
  const states = [];
  for (const wait of [HOUR, HOUR, 2 * DAY, DAY]) {
    expect((await fixture.runAfter(wait)).problems).toEqual([]);
    states.push([fixture.getFiles('shop-trust')['ca.crt'], isSignedBy(fixture, second)]);
  }
  expect(states).toEqual([[first.pem + second.pem, false], [first.pem + second.pem, true], [second.pem, true], [second.pem, true]]);
});

test('a CA in format 1 rotates to an imported one, and back to format 1 only on request', async () => {
  const root = await createCa('root');
  const fixture = await createInitializedFixture(CA);
  const { current } = fixture.state;
  setSource(fixture, toFiles(root));
  fixture.apply(IMPORTING_CA);
  await fixture.runAfter(HOUR);
  expect(fixture.state).toMatchObject({ version: 2, step: 'trusted', current });
  for (const wait of [HOUR, 2 * DAY]) await fixture.runAfter(wait);

  fixture.apply({ importFrom: undefined });
  await fixture.runAt(START + 990 * DAY);
  expect([fixture.status.reason, isSignedBy(fixture, root)]).toEqual(['ImportExpiring', true]);
  fixture.request('prepare');
  for (const wait of [0, HOUR, 2 * DAY]) await fixture.runAfter(wait);
  expect([fixture.state.version, isSignedBy(fixture, root)]).toEqual([1, false]);
});

test('an imported CA is never replaced by a self-signed one: near its expiry the run fails', async () => {
  const root = await createCa('root');
  const fixture = await importCa(toFiles(root));
  fixture.request('prepare');
  expect((await fixture.runAt(START + 960 * DAY)).problems).toEqual([]);
  expect(fixture.status.refused).toContain('needs a new CA in Secret "source"');
  for (const day of [970, 999, 1010]) {
    expect((await fixture.runAt(START + day * DAY)).problems).toEqual([expect.stringMatching(/the imported CA expire.*replace the CA in Secret "source"/)]);
  }
  expect([fixture.status.reason, fixture.state.revision, parseBundle(fixture.getFiles('client')).join('')]).toEqual(['ImportExpiring', 1, root.pem]);
});

test.each<[string, (root: TestCa) => Files | Promise<Files>]>([
  ['it does not exist', () => ({})],
  ['tls.crt has no certificate', ({ keyPem }) => ({ 'tls.key': keyPem })],
  ['tls.crt has a malformed certificate', (root) => ({ ...toFiles(root), 'tls.crt': root.pem.replace('MII', 'AAA') })],
  ['tls.key is missing or is not an unencrypted private key', ({ pem }) => ({ 'tls.crt': pem, 'tls.key': 'secret text' })],
  ['tls.key does not match', ({ pem }) => ({ 'tls.crt': pem, 'tls.key': generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString() })],
  ['is not a CA', async () => toFiles(await createCa('leaf', { isCa: false }))],
  ['does not reach a self-signed root', async (issuer) => toFiles(await createCa('intermediate', { issuer }))],
  ['its chain expired', async () => toFiles(await createCa('old', { days: -1 }))],
])('a source of which the log says %j creates nothing, and does not stop the renewal of certificates', async (message, createFiles) => {
  const root = await createCa('root');
  const files = await createFiles(root);
  const empty = await importCa(files);
  expect([empty.getSecret('shop-state'), empty.status.reason, empty.status.message]).toEqual([undefined, 'ImportInvalid', expect.stringContaining(message)]);

  const fixture = await createInitializedFixture(CA);
  setSource(fixture, files);
  fixture.apply(IMPORTING_CA);
  expect(await fixture.runAt(START + 300 * DAY)).toMatchObject({ problems: [expect.stringContaining(message)], writes: expect.arrayContaining(['server']) });
  expect(fixture.state.revision).toBe(1);
  expect(fixture.log.join()).not.toMatch(/PRIVATE|secret text/);
});
