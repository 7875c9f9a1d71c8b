import { App } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { createTrustRecord } from '../../blueprint/bindings';
import { throwValidationError } from '../../common/errors';
import { quote } from '../../common/values';
import { planTrustDirectory, resolveTrustDirectory } from '../../manifests/trust-directory';
import { sanitizeFileName } from '../../relying-parties/documents';
import { requireOneOf } from '../../relying-parties/options';
import { TRUST_FORMATS, TrustFormatName, TrustRecord } from '../../relying-parties/trust-record';
import { isInScope, isInTree } from '../api-objects';
import { withConstructPath } from '../errors';
import { getRegistry } from '../synthesis/hooks';
import { findManifestDirectory } from '../synthesis/manifest-directory';
import { ConstructBinding } from '../synthesis/registry';

/** What a trust directory contains. */
export enum TrustFormat {
  /** Each document as its relying party's API takes it, and `index.json`. */
  JSON = 'json',
  /** Also `main.tf.json`, which makes the directory a module for Terraform and OpenTofu. */
  TERRAFORM = 'terraform',
}

/** Properties for `TrustFiles`. */
export interface TrustFilesProps {
  /**
   * What the directory contains.
   *
   * @default - TrustFormat.JSON, unless a blueprint in the app has `trustFormat: terraform`
   */
  readonly format?: TrustFormat;

  /**
   * The directory to write to. It cannot be in the app's `outdir`, or in the chart of `cdk8s synth --format helm`.
   *
   * @default - the app's `outdir` with `-trust` added, so `dist-trust`
   */
  readonly outdir?: string;

  /**
   * The identities whose documents are written.
   *
   * @default - all in the scope
   */
  readonly identities?: IConstruct[];
}

/**
 * Has `app.synth()` write the trust documents of the identities in its scope, an app or a chart, in a subdirectory for each chart.
 *
 * A document that cannot be made fails the synthesis before anything is written. Stale files of an earlier synthesis
 * are deleted, and no other file is touched.
 */
export class TrustFiles extends Construct {
  /** The absolute path of the directory. */
  public readonly outdir: string;

  private readonly format?: TrustFormatName;

  /** @param id the construct's id, or the props, in which case the id is `TrustFiles` */
  constructor(scope: Construct, id: string | TrustFilesProps = {}, props: TrustFilesProps = {}) {
    super(scope, releaseImplicitId(scope, typeof id === 'string' ? id : 'TrustFiles'));
    if (typeof id !== 'string') props = { ...id, ...props };
    this.format = props.format && withConstructPath(this, () => requireOneOf<TrustFormatName>('format', props.format!, TRUST_FORMATS));
    const { outputs } = getRegistry(this);
    const manifestDirectory = findManifestDirectory(App.of(this));
    const outdir = this.outdir = withConstructPath(this, () => resolveTrustDirectory(manifestDirectory, props.outdir));
    withConstructPath(this, () => {
      // Each would delete the other's files as stale.
      if (outputs.some(({ construct, directory }) => directory === outdir && isInTree(construct))) {
        throwValidationError(`another TrustFiles writes to ${quote(outdir)}`, 'create one for the whole app, or give each its own outdir');
      }
      const invalid = props.identities?.find((identity) => !('attachTo' in identity));
      if (invalid) throwValidationError(`${quote(invalid.node.path)} has no relying party`, 'list only identities');
    });

    const listedIdentities = props.identities && new Set(props.identities);
    const isIncluded = ({ construct }: ConstructBinding): boolean => listedIdentities?.has(construct) ?? isInScope(construct, scope);
    outputs.push({ construct: this, directory: outdir, prepare: (bindings) => this.prepare(bindings.filter(isIncluded), manifestDirectory) });
  }

  private prepare(bindings: readonly ConstructBinding[], manifestDirectory: string): () => void {
    const records = bindings.flatMap((binding) => createConstructRecord(binding) ?? []);
    const hasTerraformBlueprint = getRegistry(this).blueprints.some(({ construct, trustFormat }) => trustFormat === 'terraform' && isInTree(construct));
    const format = this.format ?? (hasTerraformBlueprint ? 'terraform' : 'json');
    return withConstructPath(this, () => {
      const objects = records.flatMap(({ documents }) => documents).map(({ file }) => ({ name: file, isWorkload: true }));
      const job = { source: manifestDirectory, charts: App.of(this).charts.map(({ node }) => node.path), objects };
      // This throws if a file belongs to another app, before any manifest is written.
      const { write } = planTrustDirectory(this.outdir, { format, records }, { job });
      return () => withConstructPath(this, write);
    });
  }
}

/** Removes the `TrustFiles` that a blueprint created, if it has this `id` in `scope`. Returns `id`. */
function releaseImplicitId(scope: Construct, id: string): string {
  if (scope.node.tryFindChild(id) === getRegistry(scope).implicitTrustFiles) scope.node.tryRemoveChild(id);
  return id;
}

function createConstructRecord(binding: ConstructBinding): TrustRecord | undefined {
  const { construct, directoryScope, identity } = binding;
  const directories = directoryScope.node.scopes.slice(1).map(({ node }) => sanitizeFileName(node.id));
  const path = construct === directoryScope ? `${construct.node.path}: ${identity.description}` : construct.node.path;
  return withConstructPath(path, () => createTrustRecord(binding, directories));
}
