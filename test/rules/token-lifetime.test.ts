import { testRule, createToken } from './cases';

const withExpiration = (expirationSeconds: unknown) => ({ sources: [{ configMap: { name: 'settings' } }, createToken({ expirationSeconds })] });

testRule('token-lifetime', [
  ['599', withExpiration(599), /^error .*599 s, which the API server rejects/],
  ['0', withExpiration(0), /^error/],
  ['a string', withExpiration('3600'), /^error .*"3600"/],
  ['more than 2^32', withExpiration(2 ** 32 + 1), /^error/],
  ['a day and a second', withExpiration(86_401), /^warning .*86401 s/],
  ['600', withExpiration(600)],
  ['a day', withExpiration(86_400)],
  ['none', withExpiration(undefined)],
]);
