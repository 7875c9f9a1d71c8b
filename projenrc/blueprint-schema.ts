// Writes the JSON Schema that editors use for blueprints.
import { writeFileSync } from 'node:fs';
import { toJsonSchema } from '@valibot/to-json-schema';
import { blueprintSchema } from '../src/blueprint/schema';

/** JSON Schema has no words for a transformation or a custom check, so those are passed over. */
export function blueprintJsonSchema(): object {
  return { title: 'cdk8s-workload-identity blueprint', ...toJsonSchema(blueprintSchema, { errorMode: 'ignore' }) };
}

export function writeBlueprintSchema(file: string): void {
  writeFileSync(file, `${JSON.stringify(blueprintJsonSchema(), null, 2)}\n`);
}
