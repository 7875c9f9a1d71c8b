import { testRule } from './cases';

const withMode = (defaultMode: unknown) => ({ projected: { defaultMode } });

testRule('mode-invalid', [
  ['decimal 440', withMode(440), /^error .*defaultMode: .*gives the mode 0670; write 0440 without quotes in YAML, 288 in JSON/],
  ...[400, 444, 500].map((digits): any => [`decimal ${digits}`, withMode(digits), /^error .*is decimal/]),
  ['decimal 644', withMode(644), /^error .*rejects it; write 0644/],
  ['a string', withMode('0440'), /^error .*rejects it; write 0440 without quotes/],
  ['a negative number', withMode(-1), /^error/],
  ['an item of a Secret volume', { volumes: [{ name: 's', secret: { secretName: 's', items: [{ key: 'k', path: 'k', mode: 400 }] } }] }, /^error .*items\[0\].mode/],
  ...[0, 0o400, 0o440, 0o444, 0o500, 0o550, 0o555, 0o600, 0o640, 0o644, 0o660, 0o664, 0o666, 0o700, 0o744, 0o750, 0o755, 0o774, 0o775, 0o777]
    .map((value): any => [`0${value.toString(8)}`, withMode(value)]),
]);
