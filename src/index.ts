export * from './constructs/fast-writer';
