/** The functions behind these constructs, loaded on first use so that an app without rotation does not pay for them. */
export function loadRotation(): typeof import('../../rotation') {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return require('../../rotation');
}
