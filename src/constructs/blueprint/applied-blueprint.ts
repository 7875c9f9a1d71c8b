import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { compileBlueprint, hasTrustDocuments, readClusterSettings } from '../../blueprint/compile';
import { omitLoadedObjects } from '../../blueprint/generated-objects';
import { concatLists, getLastValue } from '../../blueprint/merge';
import { includeErrorLocation, Located } from '../../blueprint/origin';
import { Declarations } from '../../blueprint/schema';
import { listApiObjects } from '../api-objects';
import { produceLazyValues } from '../deferred';
import { IdentityPolicy } from '../identity-policy';
import { TrustFiles } from '../relying-parties/trust-files';
import { addBlueprintSettings, getClusterSettings } from '../settings';
import { getRegistry, interceptObject } from '../synthesis/hooks';
import { ObjectGenerator } from '../synthesis/registry';

/** The id that a user's own `new TrustFiles(app)` has too. */
const TRUST_FILES_ID = 'TrustFiles';

/** One blueprint in one chart. It is compiled in each synthesis, and is the scope of the objects that it generates. */
export class AppliedBlueprint extends Construct {
  constructor(chart: Chart, layers: readonly Located<Declarations>[], hasPolicy: boolean) {
    super(chart, findUnusedId(chart));
    addBlueprintSettings(chart, readClusterSettings(layers));
    getRegistry(this).blueprints.push({
      construct: this,
      hasPolicy,
      trustFormat: getLastValue(layers, 'trustFormat')?.value,
      compile: () => {
        const { namespace, identities, targets, rotation } = compileBlueprint(
          layers, { namespace: produceLazyValues(chart.namespace), cluster: getClusterSettings(chart) },
        );
        const generate: ObjectGenerator['generate'] = (bindings, loaded) => includeErrorLocation(() => {
          const inChart = loaded.filter(({ group }) => group === chart.node.path);
          const objects = rotation.createObjects(bindings);
          return omitLoadedObjects(objects, inChart, namespace, ({ description }, message) => new Error(`${description}: ${message}`));
        }).map(({ value }) => ({ manifest: value, scope: this }));
        return { scope: this, namespace, identities, targets, generate, isCaBundleTarget: (manifest) => rotation.isCaBundleTarget(manifest) };
      },
    });
    listApiObjects(chart).forEach(interceptObject);

    if (hasPolicy) new IdentityPolicy(chart, `${this.node.id}-policy`, { suppressions: concatLists(layers, 'suppressions').map(({ value }) => value) });
    const app = chart.node.root;
    if (hasTrustDocuments(layers) && !app.node.tryFindChild(TRUST_FILES_ID)) {
      getRegistry(app).implicitTrustFiles = new TrustFiles(app, TRUST_FILES_ID);
    }
  }
}

function findUnusedId(chart: Chart): string {
  let id = 'blueprint';
  for (let suffix = 2; chart.node.tryFindChild(id); suffix++) id = `blueprint-${suffix}`;
  return id;
}
