import { Chart } from 'cdk8s';
import { Located } from '../../blueprint/origin';
import { Declarations } from '../../blueprint/schema';

function loadBlueprintSupport(): typeof import('./on-demand') {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return require('./on-demand');
}

/** How a blueprint is applied to a chart. */
export interface ApplyBlueprintOptions {
  /**
   * Whether to run the rules over the whole chart with the blueprint's suppressions, as `synth` does.
   *
   * Turn it off in an app that has an `IdentityPolicy` of its own.
   *
   * @default true
   */
  readonly policy?: boolean;
}

/** A blueprint file, to apply to the workloads of a chart as `synth` applies it to manifests. */
export class Blueprint {
  /** Reads and validates a blueprint and all that it extends. */
  public static fromFile(path: string): Blueprint {
    const { readLayers, includeErrorLocation } = loadBlueprintSupport();
    return new Blueprint(includeErrorLocation(() => readLayers(path)));
  }

  private constructor(private readonly layers: readonly Located<Declarations>[]) {}

  /**
   * Attaches and secures what the selectors match in the chart, whether it is added before or after this call.
   *
   * The chart replaces the blueprint's `resources`, which are not read.
   */
  public applyTo(chart: Chart, options: ApplyBlueprintOptions = {}): void {
    const { AppliedBlueprint } = loadBlueprintSupport();
    new AppliedBlueprint(chart, this.layers, options.policy ?? true);
  }
}
