import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { planTrustDirectory, resolveTrustDirectory } from '../../src/manifests/trust-directory';
import { createTrustDocument } from '../../src/relying-parties/documents';
import { readFiles } from '../constructs/relying-parties/support';
import { createTempDirectory } from '../temp-directory';

const createRecord = (...documents: object[]): any => ({
  path: 'id', role: { relyingParty: 'service', name: 'store' }, documents, oidcProviders: [], serviceAccounts: [], workloads: [], podRequirements: [],
});
const planDocuments = (directory: string, documents: object[], options = {}) => {
  return planTrustDirectory(directory, { format: 'json', records: documents.map((document) => createRecord(document)) }, options);
};
const writeFiles = (directory: string, files: Record<string, string>, options = {}) => {
  planDocuments(directory, Object.entries(files).map(([file, value]) => ({ file, value })), options).write();
};

test('the directory lies beside the manifests, never among them', () => {
  expect(resolveTrustDirectory('out/dist/')).toBe(resolve('out/dist-trust'));
  for (const chosen of ['dist', 'dist/trust', './x/../dist/..trust']) expect(() => resolveTrustDirectory('dist', chosen)).toThrow(/among the manifests/);
});

test('a name cannot lead out of the directory', () => {
  expect(createTrustDocument('../../a b', 'gcp-binding', { members: [] }).file).toBe('_._.._a_b.gcp-binding.json');
});

test('stale files go, with their directories, and other files stay', () => {
  const directory = createTempDirectory({ 'notes.json': 'mine', 'shop/notes.json': 'mine' });
  writeFiles(directory, { 'shop/a.json': '1', 'bank/team/b.json': '2', 'c.json': '3', 'taken-over.json': '4' });
  writeFileSync(join(directory, 'taken-over.json'), 'mine');
  writeFiles(directory, { 'c.json': 'new' });
  expect(readFiles(directory)).toEqual(['.written', 'c.json', 'index.json', 'notes.json', 'shop/notes.json', 'taken-over.json']);
  expect(readFileSync(join(directory, 'c.json'), 'utf8')).toBe('"new"\n');
  expect(existsSync(join(directory, 'bank'))).toBe(false);
  writeFiles(directory, {});
  expect(readFiles(directory)).not.toContain('c.json');
});

test("another's file or link is not replaced, and then nothing is written", () => {
  const directory = createTempDirectory({ 'b.json': 'mine' });
  symlinkSync(join(directory, 'nowhere'), join(directory, 'link.json'));
  for (const file of ['b.json', 'link.json']) expect(() => writeFiles(directory, { 'a.json': '1', [file]: '2' })).toThrow(`${file}" is in the way`);
  expect(readFiles(directory)).toEqual(['b.json']);
});

test('an edited checksum file cannot have a file outside the directory deleted', () => {
  const parent = createTempDirectory({ 'a.json': '1' });
  const directory = join(parent, 'trust');
  writeFiles(directory, { 'a.json': '1' });
  writeFileSync(join(directory, '.written'), readFileSync(join(directory, '.written'), 'utf8').replace('a.json', '../a.json'));
  writeFiles(directory, { 'b.json': '2' });
  expect(readFiles(parent)).toContain('a.json');
});

test('no directory is made for no files, and one that cannot be made is explained', () => {
  const parent = createTempDirectory({ file: '' });
  writeFiles(join(parent, 'trust'), {});
  expect(existsSync(join(parent, 'trust'))).toBe(false);
  expect(() => writeFiles(join(parent, 'file'), { 'a.json': '1' })).toThrow(/cannot be written to .*choose another/);
});

test('documents that cannot all be installed are rejected', () => {
  const a: any = { file: 'a.json', value: { sub: 'a' }, replaces: 'the role' };
  const directory = createTempDirectory();
  expect(planDocuments(directory, [a, { ...a, file: 'b.json' }]).outdatedPaths).toHaveLength(3);
  expect(() => planDocuments(directory, [a, { ...a, file: 'b.json', value: { sub: 'b' } }])).toThrow(/a.json and b.json each replace the role/);
  expect(() => planDocuments(directory, [a, { ...a, file: 'A.json' }])).toThrow(/both write A.json/);
  expect(() => planDocuments(directory, [{ ...a, value: { arn: '${Token[TOKEN.1]}' } }])).toThrow(/only the AWS CDK or CDKTF can resolve/);
});

test('a document that two writers share is not replaced or deleted by either', () => {
  const directory = createTempDirectory();
  for (const writerName of ['a', 'b']) writeFiles(directory, { 'role.json': '1' }, { writerName });
  expect(() => writeFiles(directory, { 'role.json': '2' }, { writerName: 'a' })).toThrow(/belongs to another blueprint or app/);
  writeFiles(directory, {}, { writerName: 'a' });
  expect(readFileSync(join(directory, 'role.json'), 'utf8')).toBe('"1"\n');
});
