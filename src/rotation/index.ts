// What synthesis needs. None of it loads the state machine or the X.509 library, which run only in the cluster.
export { createCronJobSpec } from './jobs';
export * from './objects';
export * from './sources';
export * from './validation';
