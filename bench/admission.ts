// The latency that the admission policies add, on the test cluster. docs/testing.md lists what that needs.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export function run(): void {
  const root = join(__dirname, '..');
  execFileSync(join(root, 'test/cluster/with-cluster.sh'), [join(root, 'node_modules/.bin/tsx'), join(__dirname, 'admission-latency.ts')], { stdio: 'inherit' });
}
