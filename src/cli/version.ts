// eslint-disable-next-line @typescript-eslint/no-require-imports -- an import would add the file to the compiler's rootDir
export const version: string = require('../../package.json').version;
