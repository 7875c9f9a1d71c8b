import { testRule, createToken } from './cases';

const withGracePeriod = (terminationGracePeriodSeconds?: number, expirationSeconds?: number) => {
  return { sources: [createToken({ expirationSeconds })], spec: { terminationGracePeriodSeconds } };
};

testRule('token-expires-in-shutdown', [
  ['a grace period over a fifth of the lifetime', withGracePeriod(721), /^warning .*720 s left of the 721 s.*3605 or more/],
  ['one that no lifetime covers', withGracePeriod(20_000, 86_400), /^warning .*; shorten terminationGracePeriodSeconds/],
  ['exactly a fifth', withGracePeriod(720)],
  ['a token of a week, which is renewed daily', withGracePeriod(200_000, 604_800)],
  ['the shortest token with the default grace period', withGracePeriod(undefined, 600)],
  ["a webhook's token", { volumes: [], sources: [], spec: { terminationGracePeriodSeconds: 7200 }, podMetadata: { labels: { 'azure.workload.identity/use': 'true' } } }],
]);
