import { createPrivateKey, createPublicKey } from 'node:crypto';
import { CA, createInitializedFixture, DUE, SHARED_SECRET, SIGNING_KEY, START, RotationFixture } from './fixture';
import { canHandshake, VERIFIERS, parseBundle, Files, parseLeaf, toSeconds } from './peers';
import { DAY, HOUR, KEY_ALGORITHMS } from '../../src/rotation/config';

/** OpenSSL reads the real clock, so these fixtures start a few days ago. */
async function createRecentFixture(declaration: typeof CA): Promise<RotationFixture> {
  const fixture = new RotationFixture(declaration);
  await fixture.runAt(Math.floor(Date.now() / 1000) - 5 * DAY);
  return fixture;
}

describe('with real TLS', () => {
  test('each state connects with its neighbours in both directions, and with no other', async () => {
    const fixture = await createRecentFixture(CA);
    const states: Record<string, Files>[] = [];
    fixture.request('prepare');
    for (const wait of [0, HOUR, HOUR, 2 * DAY]) {
      await fixture.runAfter(wait);
      states.push({ server: fixture.getFiles('server'), client: fixture.getFiles('client') });
    }
    const table = await Promise.all(states.map(({ server }) => Promise.all(states.map(({ client }) => canHandshake(server, client)))));
    expect(table.map((cells) => cells.map((cell) => cell ? 'y' : 'n').join(''))).toEqual(['yynn', 'yyyn', 'nyyy', 'nnyy']);
  });

  test.each(KEY_ALGORITHMS)('%s certificates connect', async (keyAlgorithm) => {
    const fixture = await createRecentFixture({ ...CA, keyAlgorithm });
    expect(await canHandshake(fixture.getFiles('server'), fixture.getFiles('client'))).toBe(true);
    const { namedCurve, modulusLength } = parseLeaf(fixture.getFiles('server')).publicKey.asymmetricKeyDetails!;
    expect(String(namedCurve ?? modulusLength)).toContain(keyAlgorithm.slice(-3));
  });

  test('a server certificate is not valid for a client', async () => {
    const fixture = await createRecentFixture(CA);
    expect(await canHandshake(fixture.getFiles('server'), fixture.getFiles('server'))).toBe(false);
  });
});

test('a certificate has its declared names and usages, and cannot sign others', async () => {
  const commonName = '#"Zoë", O=other\\';
  const names = { dnsNames: ['*.shop.svc', 'api'], ipAddresses: ['10.0.0.1', 'fd00::1', '::1'], uris: ['spiffe://shop/api'] };
  const fixture = await createInitializedFixture({ ...CA, certificates: [{ name: 'both', usages: ['server', 'client'], commonName, ...names }] });
  const leaf = parseLeaf(fixture.getFiles('both'));
  expect({ ...leaf.toLegacyObject().subject }).toEqual({ CN: commonName });
  expect(leaf.subjectAltName).toBe('DNS:*.shop.svc, DNS:api, IP Address:10.0.0.1, IP Address:0:0:0:0:0:0:0:1, IP Address:FD00:0:0:0:0:0:0:1, URI:spiffe://shop/api');
  expect(leaf.keyUsage).toEqual(['1.3.6.1.5.5.7.3.2', '1.3.6.1.5.5.7.3.1']);
  expect([leaf.ca, parseBundle(fixture.getFiles('both'))[0].ca]).toEqual([false, true]);
  expect([toSeconds(leaf.validFrom), toSeconds(leaf.validTo)]).toEqual([START - 300, START + 90 * DAY]);
});

test("no mounted Secret holds the CA's key, and no public one holds any private key", async () => {
  const fixture = await createInitializedFixture(CA);
  await fixture.runAt(DUE);
  const mounted = JSON.stringify(['shop-trust', 'server', 'client'].map((name) => fixture.getFiles(name)));
  for (const { secret } of [fixture.state.current, fixture.state.next!]) expect(mounted).not.toContain(secret.split('\n')[2]);
  expect(Object.keys(fixture.getFiles('shop-trust'))).toEqual(['ca.crt']);

  const signing = await createInitializedFixture(SIGNING_KEY);
  expect(Object.keys(signing.getFiles('shop-trust'))).toEqual(['jwks.json']);
  expect(Object.keys(JSON.parse(signing.getFiles('shop-trust')['jwks.json']).keys[0]).sort()).toEqual(['alg', 'crv', 'kid', 'kty', 'use', 'x', 'y']);
});

test('a certificate renews with a new key at 80% of its validity, and alone', async () => {
  const fixture = await createInitializedFixture({ ...CA, certificates: [{ name: 'short', validity: 10 * DAY }, { name: 'long' }] });
  const before = fixture.getFiles('short');
  expect((await fixture.runAt(START + 8 * DAY - 1)).writes).toEqual([]);
  expect((await fixture.runAt(START + 8 * DAY)).writes).toEqual(['short']);
  expect(fixture.getFiles('short')['tls.key']).not.toBe(before['tls.key']);
  expect(toSeconds(parseLeaf(fixture.getFiles('short')).validTo)).toBe(START + 18 * DAY);
});

test('a certificate ends with its CA, and is not renewed when that would not extend it', async () => {
  const fixture = await createInitializedFixture({ ...CA, manual: true });
  await fixture.runAt(START + 280 * DAY);
  expect(toSeconds(parseLeaf(fixture.getFiles('server')).validTo)).toBe(START + 365 * DAY);
  expect((await fixture.runAt(START + 340 * DAY)).writes).toEqual(['shop-state']);
});

test('a certificate is issued again when its names change, but not when their order does', async () => {
  const fixture = await createInitializedFixture(CA);
  const applyDnsNames = (...dnsNames: string[]): void => fixture.apply({ certificates: [{ name: 'server', dnsNames }, { name: 'client' }] });
  applyDnsNames('api.shop.svc', 'www.shop.svc');
  expect((await fixture.run()).writes).toEqual(['server']);
  expect(parseLeaf(fixture.getFiles('server')).checkHost('www.shop.svc')).toBe('www.shop.svc');
  applyDnsNames('www.shop.svc', 'api.shop.svc', 'www.shop.svc');
  expect((await fixture.run()).writes).toEqual([]);
});

test.each(['tls.key', 'tls.crt', 'ca.crt'])('a corrupt %s is repaired', async (file) => {
  const fixture = await createInitializedFixture(CA);
  fixture.setFile('server', file, 'corrupt');
  expect((await fixture.run()).problems).toEqual([]);
  expect(VERIFIERS.CertificateAuthority(fixture.getFiles('server'), fixture.getFiles('server'))).toBe(true);
});

test('a new algorithm reaches the CA at its next rotation', async () => {
  const fixture = await createInitializedFixture(CA);
  fixture.apply({ keyAlgorithm: 'ECDSA_P384' });
  await fixture.runAt(DUE);
  expect(parseBundle(fixture.getFiles('client')).map(({ publicKey }) => publicKey.asymmetricKeyDetails!.namedCurve)).toEqual(['prime256v1', 'secp384r1']);
  expect(VERIFIERS.CertificateAuthority(fixture.getFiles('server'), fixture.getFiles('client'))).toBe(true);
});

test.each([['ECDSA_P256', 'ES256'], ['ECDSA_P384', 'ES384'], ['RSA_2048', 'RS256']] as const)('the files of an %s signing key hold one %s key', async (keyAlgorithm, alg) => {
  const files = (await createInitializedFixture({ ...SIGNING_KEY, keyAlgorithm })).getFiles('shop-signer');
  const key = createPrivateKey(files['signing-key.pem']);
  const labels = { kid: files['key-id'], alg, use: 'sig' };
  expect(JSON.parse(files['signing-key.json'])).toEqual({ ...key.export({ format: 'jwk' }), ...labels });
  expect(JSON.parse(files['jwks.json'])).toEqual({ keys: [{ ...createPublicKey(key).export({ format: 'jwk' }), ...labels }] });
});

test('a shared secret is 32 random bytes', async () => {
  const [one, other] = [await createInitializedFixture(SHARED_SECRET), await createInitializedFixture(SHARED_SECRET)].map((fixture) => fixture.getFiles('shop-trust'));
  expect(one).toEqual({ current: expect.stringMatching(/^[0-9a-f]{64}$/), accepted: one.current });
  expect(other.current).not.toBe(one.current);
});
