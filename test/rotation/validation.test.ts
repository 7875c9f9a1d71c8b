import { CA } from './fixture';
import { ValidationError } from '../../src/common/errors';
import { formatFieldPath } from '../../src/common/values';
import { DAY, HOUR, MINUTE } from '../../src/rotation/config';
import { CredentialDeclaration } from '../../src/rotation/declaration';
import { createCredentialObjects } from '../../src/rotation/objects';

function listProblems(changes: Partial<CredentialDeclaration>): string[] {
  try {
    createCredentialObjects({ ...CA, ...changes });
    return [];
  } catch (error) {
    if (!(error instanceof ValidationError)) throw error;
    return error.problems.map(({ fieldPath, message, fix }) => `${formatFieldPath(fieldPath!)}: ${message}; ${fix}`);
  }
}

const withCertificate = (changes: object) => ({ certificates: [{ name: 'api', ...changes }] });

test.each<[object, string]>([
  [{ validity: 5 * DAY }, 'validity: a rotation can take 1490 min with overlap (1 d), propagationDelay (10 min) and interval (10 min), but only 1 d of validity (5 d) is left at prepareAt (0.8); lengthen validity'],
  [{ overlap: 73 * DAY }, 'only 73 d of validity (365 d) is left'],
  [{ validity: 2 * DAY, prepareAt: 0.1 }, 'must cover the one that adds a credential and the one that drops it'],
  [{ interval: DAY, overlap: HOUR }, 'interval: interval (1 d) is longer than overlap (1 h)'],
  [{ interval: DAY, validity: 20 * DAY }, 'validity: a rotation can take'],
  [{ interval: 7 * MINUTE }, 'interval: no cron schedule runs every 7 min'],
  [{ interval: 30 }, 'interval: no cron schedule runs every 30 s'],
  [{ interval: 5 * HOUR }, 'interval: no cron schedule'],
  [{ propagationDelay: 119 }, 'propagationDelay: propagationDelay (119 s) can end before a kubelet has delivered the files, so peers would reject each other; make it at least 2 min'],
  [{ kubeletSyncPeriod: 6 * MINUTE }, 'make it at least 12 min'],
  [{ propagationDelay: 2 * DAY }, 'overlap: overlap (1 d) is shorter than propagationDelay (2 d)'],
  [{ prepareAt: 80 }, 'prepareAt: prepareAt is 80; give a fraction'],
  [{ prepareAt: NaN }, 'prepareAt: prepareAt is NaN'],
  [{ overlap: -1 }, 'overlap: overlap is -1 s'],
  [{ validity: 1.5 }, 'validity: validity is 1.5 s'],
  [{ validity: 1e12 }, 'to 100 years'],
  [{ name: 'Shop' }, 'name: the name "Shop" cannot start the name of a CronJob'],
  [{ name: 'a'.repeat(45) }, 'at most 44'],
  [{ image: '' }, 'image: image is empty'],
  [{ keyAlgorithm: 'DSA' }, 'keyAlgorithm: keyAlgorithm is "DSA"; use one of ECDSA_P256'],
  [{ kind: 'SharedSecret', certificates: [], keyAlgorithm: 'RSA_2048' }, 'a shared secret has no key'],
  [{ kind: 'SigningKey' }, 'certificates: only a certificate authority'],
  [{ rollouts: [{ kind: 'CronJob', name: 'report' }] }, 'rollouts[0]: the kind of "report", which is to be rolled out, is "CronJob"; use one of Deployment'],
  [{ rollouts: [{ kind: 'Deployment', name: '../x' }] }, 'rollouts[0]: "../x" is not the name of a workload'],
  [withCertificate({ name: 'shop-state' }), 'certificates[0].name: the CA already has a Secret named "shop-state"'],
  [{ certificates: [{ name: 'api' }, { name: 'api' }] }, 'certificates[1].name: the CA already has'],
  [withCertificate({ name: 'API' }), 'certificates[0].name: "API" cannot name'],
  [withCertificate({ validity: 366 * DAY }), 'longer than its CA (365 d)'],
  [withCertificate({ validity: HOUR }), 'certificates[0].validity: certificate "api" is valid for 1 h, so it can expire before its renewal has reached the pods; make its validity at least 150 min'],
  [withCertificate({ usages: ['server'] }), 'has no name that a client could check'],
  [withCertificate({ usages: [] }), 'has no usages'],
  [withCertificate({ usages: ['peer'] }), 'a usage of certificate "api" is "peer"'],
  [withCertificate({ commonName: 'x'.repeat(65) }), 'use 1 to 64 printable characters'],
  [withCertificate({ commonName: 'a\0b' }), 'common name "a\\u0000b"'],
  [withCertificate({ dnsNames: ['ok', 'https://api'] }), 'certificates[0].dnsNames[1]: certificate "api" has "https://api" in dnsNames'],
  [withCertificate({ dnsNames: ['10.0.0.1'] }), 'addresses go in ipAddresses'],
  [withCertificate({ dnsNames: ['bücher.example'] }), 'in ASCII'],
  [withCertificate({ dnsNames: ['\u212Aey.example'] }), 'in ASCII'],
  [withCertificate({ ipAddresses: ['10.0.0.0/8'] }), 'in ipAddresses'],
  [withCertificate({ ipAddresses: ['fe80::1%eth0'] }), 'in ipAddresses'],
  [withCertificate({ uris: ['api'] }), 'give an absolute URI'],
  ...[
    'spiffe://cluster.local./x', 'spiffe://a..b/x', 'spiffe://example.com/100%', 'https://example.com/{tenant}', 'https://example.com/a|b', 'https://example.com/a[0]',
    'https://example.com/#a#b', 'spiffe://%41/x', 'spiffe://', 'urn:', 'https://a@b@c/', 'https://example.com/a\\b',
  ].map((uri): [object, string] => [withCertificate({ uris: [uri] }), 'that Go and Java can parse']),
  [withCertificate({ namespace: 'west' }), 'certificates[0].namespace: the credential has no namespace'],
  [{ namespace: 'shop', ...withCertificate({ namespace: 'West' }) }, '"West" is not the name of a namespace'],
  [{ importFrom: 'server' }, 'certificates[0].name: the CA already has a Secret named "server"'],
  [{ importFrom: 'shop-state' }, 'importFrom: importFrom is "shop-state"'],
  [{ kind: 'SigningKey', certificates: [], importFrom: 'ca' }, 'only a certificate authority takes importFrom'],
  [{ kind: 'SharedSecret', certificates: [], namespace: 'shop', trustNamespaces: ['west'] }, 'a shared secret has no public part'],
  [{ caBundleTargets: [{ kind: 'APIService', name: 'v1.example.com' }] }, 'caBundleTargets[0]: the credential has no namespace'],
  [{ podLabels: { 'a b': 'c' } }, 'podLabels has the key "a b"'],
  [{ podLabels: { mesh: 'a b' } }, 'podLabels has the value "a b"'],
  [{ nodeSelector: { 'kubernetes.io/os': 'windows' } }, 'the rotator runs only on Linux'],
  [{ tolerations: [{ value: 'a' }] }, 'tolerations[0]: a toleration has no key'],
  [{ tolerations: [{ key: 'a', effect: 'Never' }] }, 'tolerations[0].effect: a toleration\'s effect is "Never"'],
])('%j is rejected', (changes, message) => {
  expect(listProblems(changes)).toEqual([expect.stringContaining(message)]);
});

test.each<Partial<CredentialDeclaration>>([
  { name: 'a'.repeat(44) },
  { propagationDelay: 120 },
  { propagationDelay: 10, kubeletSyncPeriod: 5 },
  { interval: DAY },
  { validity: 6 * DAY },
  withCertificate({ uris: ['spiffe://cluster.local/ns/a/sa/b_c', 'urn:uuid:1234', 'https://user@example.com:8443/a%20b?c=d#e', 'https://[::1]/', 'file:///etc'] }),
  withCertificate({ validity: 150 * MINUTE, dnsNames: ['API.example.com', '*.shop'] }),
])('%j is accepted', (changes) => {
  expect(listProblems(changes)).toEqual([]);
});

test('more certificates than kubectl can apply are rejected', () => {
  const createCertificates = (length: number) => Array.from({ length }, (_, index) => ({ name: `service-${index}`, dnsNames: ['', '.shop', '.shop.svc', '.shop.svc.cluster.local'].map((suffix) => `service-${index}${suffix}`) }));
  expect(listProblems({ certificates: createCertificates(1000) })).toEqual([]);
  expect(listProblems({ certificates: createCertificates(2000) })).toEqual([expect.stringContaining('share them among several certificate authorities')]);
});
