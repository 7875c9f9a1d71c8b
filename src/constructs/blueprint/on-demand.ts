// What `Blueprint` needs, with the YAML reader and the schema behind it. It loads only in an app that uses a blueprint.
export { AppliedBlueprint } from './applied-blueprint';
export { readLayers } from '../../blueprint/extends';
export { includeErrorLocation } from '../../blueprint/origin';
