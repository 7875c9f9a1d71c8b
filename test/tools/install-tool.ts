import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const CLUSTER_SCRIPT = join(__dirname, '../cluster/cluster.sh');

/** Installs a conda-forge package, given as `NAME=VERSION`, unless it is cached. Returns its `bin` directory. */
export function installTool(specification: string) {
  return execFileSync(CLUSTER_SCRIPT, ['tool', specification], { encoding: 'utf8' }).trim();
}

/** The same for a Debian package, without its dependencies. */
export function installDebianTool(packageName: string) {
  return execFileSync(CLUSTER_SCRIPT, ['debian-tool', packageName], { encoding: 'utf8' }).trim();
}
