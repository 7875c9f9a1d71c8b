import { App } from 'cdk8s';
import { synthesizeFast } from './synthesis/fast-synthesis';

/** Synthesises an app faster than `app.synth()`. */
export class FastWriter {
  /**
   * Use in place of `app.synth()`: it writes the same objects, in the same order, to the same files.
   *
   * It does not run the app's validations again for every chart, as `app.synth()` does.
   */
  public static synth(app: App): void {
    synthesizeFast(app);
  }

  private constructor() {}
}
