import { execFileSync } from 'node:child_process';
import { ROOT } from './markdown';
import * as source from '../src';

test.each([
  ['an ES module', "import('cdk8s-workload-identity')"],
  ['a CommonJS script', "Promise.resolve(require('cdk8s-workload-identity'))"],
])('%s gets every export of the source from the bundle, by name', (_, load) => {
  const names = execFileSync(process.execPath, ['-e', `${load}.then((all) => console.log(Object.keys(all).join(' ')))`], { cwd: ROOT, encoding: 'utf8' });
  expect(names.trim().split(' ')).toEqual(expect.arrayContaining(Object.keys(source)));
});
