import { resolveCachedPlain } from '../../src/manifests/scalar-cache';
import { resolvePlain } from '../../src/manifests/scalars';

test('a cached scalar has its own value, although others share its slot', () => {
  // The slot depends on the length and on the first, middle and last characters only.
  const texts = ['true', 'tRue', 'tlue', '1000', '1100', '1_00', '1x00', 'null', 'nall', '', '9'.repeat(18), '.nan', 'x'.repeat(65)];
  const repeated = [...texts, ...texts.flatMap((text) => [text, text]), ...texts.toReversed()];
  expect(repeated.map(resolveCachedPlain)).toEqual(repeated.map(resolvePlain));
});
