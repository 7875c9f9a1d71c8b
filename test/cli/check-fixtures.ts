import { runCommand } from './program';
import { createTempDirectory } from '../temp-directory';

/** A Pod with one finding: `token-subpath`, at line 11, column 37. */
export const SUBPATH = `apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec:
  serviceAccountName: web
  automountServiceAccountToken: false
  containers:
  - name: app
    image: app
    volumeMounts:
    - {name: id, mountPath: /token, subPath: token}
  volumes:
  - name: id
    projected:
      sources:
      - serviceAccountToken: {audience: store, path: token}
`;

export const createSubpathPod = (name: string) => SUBPATH.replace('{name: web,', `{name: ${name},`);

type Files = Record<string, string | Buffer>;

export const runCheck = (files: Files, ...args: string[]) => runCommand(['check', ...args], { cwd: createTempDirectory(files) });

/** The JSON report of `check .`. */
export const getJsonReport = (files: Files, ...args: string[]) => JSON.parse(runCheck(files, '.', '--format', 'json', ...args).stdout);
