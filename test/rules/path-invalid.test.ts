import { testRule, createToken } from './cases';

testRule('path-invalid', [
  ...['/token', '../token', 'a/../token', '..token', './..data', '.', '', undefined, 7, 'x'.repeat(256)]
    .map((path): any => [`${String(path).slice(0, 20)} is rejected`, { sources: [createToken({ path })] }, /^error .*path: /]),
  ...['a..b', 'a/..b', './token', 'a/b', '.token'].map((path): any => [`${path} is written`, { sources: [createToken({ path })] }]),
]);
