// Usage: bare-parse.js FILE|DIRECTORY
const { readdirSync, readFileSync, statSync } = require('node:fs');
const { join } = require('node:path');
const { loadAll } = require('js-yaml');

const path = process.argv[2];
for (const file of statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path]) {
  loadAll(readFileSync(file, 'utf8'));
}
