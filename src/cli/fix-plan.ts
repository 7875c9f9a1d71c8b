// Decides the intended value of each manifest: it applies the repairs of the findings, and checks again until none is left.
import { IndexedFinding } from './findings';
import { collectProblems } from '../common/errors';
import { FieldPath, JsonObject, readObject } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';
import { Manifest } from '../manifests/documents';
import { IndexedInput } from '../manifests/index-reader';
import { getScalarText } from '../manifests/locate';
import { isEqualValue } from '../manifests/mapping';
import { checkObjects } from '../validation/engine';
import { applyRepair } from '../validation/repair';
import { Suppressions } from '../validation/suppression';

/** A repair can reveal another finding, as `"3607"` does once it is a number. No chain is as long as this. */
const MAX_PASSES = 8;

export interface FixOptions {
  readonly cluster: ClusterSettings;
  readonly defaultNamespace?: string;
  readonly suppressions?: Suppressions;
  isEditable(manifest: Manifest): boolean;
}

export class FixPlan {
  /** The manifests that have changed. */
  public readonly intendedObjects = new Map<Manifest, JsonObject>();
  /** The number of repaired findings by rule. */
  public readonly repairCounts = new Map<string, number>();

  constructor(private readonly manifests: readonly Manifest[], private readonly options: FixOptions) {}

  /** Returns the index of the repaired objects, and the findings that remain in it. */
  public repairFindings(): { input: IndexedInput; findings: IndexedFinding[] } {
    for (let pass = 1; ; pass++) {
      const input = this.createIndex();
      const findings = checkObjects(input.objectIndex, this.options.suppressions);
      const repaired = pass > MAX_PASSES ? [] : this.applyRepairs(findings);
      if (repaired.length === 0) {
        // The report has the live pods of one owner once, as that of `check` does.
        const hasLivePods = input.groupLivePods().length > 0;
        return { input, findings: hasLivePods ? checkObjects(input.objectIndex, this.options.suppressions) : findings };
      }
      for (const { rule } of repaired) this.repairCounts.set(rule, (this.repairCounts.get(rule) ?? 0) + 1);
    }
  }

  /** A corrected value can make a volume unnecessary, as `"false"` does once it is a boolean, so values come first. */
  private applyRepairs(findings: readonly IndexedFinding[]): IndexedFinding[] {
    const { volume = [], value = [] } = Object.groupBy(findings, ({ repair }) => repair?.type === 'shortenApiToken' ? 'volume' : 'value');
    const repaired = value.filter((finding) => this.repairFinding(finding));
    return repaired.length > 0 ? repaired : volume.filter((finding) => this.repairFinding(finding));
  }

  private createIndex(): IndexedInput {
    const { cluster, defaultNamespace } = this.options;
    const input = new IndexedInput(cluster, { defaultNamespace });
    for (const manifest of this.manifests) {
      const object = this.intendedObjects.get(manifest) ?? manifest.object;
      // The index assigns the default namespace, which must not reach the file.
      input.addObject(defaultNamespace ? { ...object, metadata: { ...readObject(object.metadata) } } : object, manifest);
    }
    return input;
  }

  /** Returns whether the object changed. */
  private repairFinding({ repair, suppressed, ref, fieldPath, indexedObject: { rootPath, cluster } }: IndexedFinding): boolean {
    const manifest = ref as Manifest;
    if (!repair || suppressed || !this.options.isEditable(manifest)) return false;
    const object = this.intendedObjects.get(manifest) ?? manifest.object;
    const readText = (path: FieldPath): string | undefined => getScalarText(manifest.span, [...manifest.path, ...path]);
    let repaired = object;
    // A pod spec with a field of the wrong type cannot be edited, and keeps its finding.
    collectProblems(() => repaired = applyRepair(object, repair, { fieldPath, rootPath, cluster, getScalarText: readText }));
    if (isEqualValue(repaired, object)) return false;
    this.intendedObjects.set(manifest, repaired);
    return true;
  }
}
