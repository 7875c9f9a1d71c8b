import { Command, EXIT, parseChoice, parseOptions, PROGRAM, validateNamespaceOption } from './command';
import { readFiles } from './file-input';
import { LocatedFinding, locateFindings } from './findings';
import { createFileEdits, FileGuard, formatDiff, ManifestCollector } from './fix-files';
import { FixPlan } from './fix-plan';
import { assertHasManifests, CLUSTER_OPTIONS, CLUSTER_OPTIONS_HELP, parseClusterOptions } from './input';
import { formatCount, print, printAll, printError, printInputError } from './output';
import { formatJsonReport, formatTextReport } from './reports';
import { readSuppressionsFile } from './suppressions-file';
import { assertNoInputErrors } from '../blueprint/origin';
import { throwValidationError } from '../common/errors';
import { quote } from '../common/values';
import { FileEdit } from '../manifests/file-edit';
import { isPipe } from '../manifests/files';
import { replaceFiles } from '../manifests/replace-files';
import { isAtLeast, SEVERITIES } from '../validation/rule';
import { Suppressions } from '../validation/suppression';

export const fix: Command = {
  help: `Usage: ${PROGRAM} fix PATH... [OPTIONS]

Repairs in place each finding that has one right answer, and reports the others.
PATH is a YAML or JSON file, or a directory. Chart templates are never edited.

Options:
  --diff                    write nothing, and print a diff for git apply
  --blueprint FILE          first apply its edits (default PATH: its resources)
  --exclude GLOB            omit matching files and directories; repeatable
  --suppressions FILE       a YAML list of findings to leave, each with a reason
  --format FORMAT           text or json (default: text)
  --fail-on SEVERITY        error, warning or info (default: error)
  -n, --namespace NAME      the namespace of manifests that have none
${CLUSTER_OPTIONS_HELP}

Exit status: as for check on the repaired files.
`,

  async run(args) {
    const { values, positionals } = parseOptions(args, {
      ...CLUSTER_OPTIONS,
      'diff': { type: 'boolean' },
      'blueprint': { type: 'string' },
      'exclude': { type: 'string', multiple: true },
      'suppressions': { type: 'string' },
      'format': { type: 'string', default: 'text' },
      'fail-on': { type: 'string', default: 'error' },
      'namespace': { type: 'string', short: 'n' },
    });
    const format = parseChoice('format', values.format, ['text', 'json']);
    const failOn = parseChoice('fail-on', values['fail-on'], SEVERITIES);
    validateNamespaceOption(values.namespace);
    const clusterOptions = parseClusterOptions(values);
    const blueprint = values.blueprint === undefined
      ? undefined
      : loadBlueprintModule().readBlueprint(values.blueprint, clusterOptions, values.namespace);
    const cluster = blueprint?.cluster ?? clusterOptions;
    const fileSuppressions = values.suppressions === undefined ? [] : readSuppressionsFile(values.suppressions).suppressions.entries;
    const suppressions = new Suppressions([...fileSuppressions, ...blueprint?.suppressions ?? []]);

    const paths = positionals.length > 0 ? positionals : blueprint?.resources.map(({ value }) => value) ?? [];
    if (paths.length === 0) throwValidationError('fix needs a file or a directory', 'name one, as in: fix .');
    const pipe = paths.find(isPipe);
    if (pipe) throwValidationError(`${quote(pipe)} is a stream, which cannot be edited in place`, 'name files or directories, or use synth');
    const excludeGlobs = values.exclude ?? [];
    const collector = new ManifestCollector(cluster);
    assertHasManifests(await readFiles(paths, cluster, { excludeGlobs, render: false }, collector), paths, excludeGlobs);
    const { manifests } = collector;
    collector.errors.forEach(printInputError);

    const guard = new FileGuard(collector);
    const defaultNamespace = blueprint?.namespace ?? values.namespace;
    const plan = new FixPlan(manifests, { cluster, defaultNamespace, suppressions, isEditable: (manifest) => guard.isEditable(manifest) });
    if (blueprint) {
      // A blueprint's edits depend on each other, as a workload's does on its ServiceAccount's, so it applies all or none.
      if (collector.errors.length > 0) return EXIT.badInput;
      loadBlueprintModule().listBlueprintEdits(blueprint, manifests).forEach((intended, manifest) => plan.intendedObjects.set(manifest, intended));
      for (const manifest of plan.intendedObjects.keys()) guard.isEditable(manifest);
      assertNoInputErrors(guard.listUneditedFiles());
    }
    const blueprintEditCount = plan.intendedObjects.size;
    const { input, findings: remaining } = plan.repairFindings();
    input.errors.forEach(printInputError);
    const errors = [...collector.errors, ...input.errors];
    const fileEdits = createFileEdits(plan.intendedObjects);
    if (values.diff) print(formatDiff(fileEdits, manifests));
    else replaceFiles(new Map(fileEdits.map((edit) => [edit.source.file, edit.toBuffer()])));

    const findings = values.diff ? locateFindings(remaining) : relocateFindings(locateFindings(remaining), fileEdits);
    const skipped = [...collector.skipped, ...input.skipped];
    const result = { findings, errors, skipped, objects: input.objectCount, workloads: input.countWorkloads() };
    // With --diff, standard output holds only the diff.
    const report = format === 'json' ? formatJsonReport(result) : formatTextReport(result, values.diff ? (_, text) => text : undefined);
    if (values.diff) printError([...report].join('').trimEnd());
    else printAll(report);
    guard.listUneditedFiles().forEach(printInputError);
    printError(formatSummary(plan, blueprint && blueprintEditCount, fileEdits.length, values.diff));

    if (errors.length > 0) return EXIT.badInput;
    return findings.some(({ severity, suppressed }) => !suppressed && isAtLeast(severity, failOn)) ? EXIT.findings : EXIT.clean;
  },
};

function loadBlueprintModule(): typeof import('./fix-blueprint') {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- the blueprint schema is loaded only for --blueprint
  return require('./fix-blueprint');
}

/** Gives the findings their positions in the edited files. */
function relocateFindings(findings: readonly LocatedFinding[], fileEdits: readonly FileEdit[]): LocatedFinding[] {
  const editsByFile = new Map(fileEdits.map((edit) => [edit.source.file, edit]));
  return findings.map((finding) => {
    return { ...finding, ...editsByFile.get(finding.file)?.toEditedPosition({ line: finding.line!, column: finding.column! }) };
  });
}

function formatSummary({ repairCounts }: FixPlan, blueprintEditCount: number | undefined, fileCount: number, isDiff?: boolean): string {
  const total = repairCounts.values().reduce((sum, count) => sum + count, 0);
  const byRule = Array.from(repairCounts, ([rule, count]) => `${count} ${rule}`).join(', ');
  const applied = blueprintEditCount === undefined ? '' : `, ${formatCount(blueprintEditCount, 'object')} edited by the blueprint`;
  return `${isDiff ? 'would change' : 'changed'} ${formatCount(fileCount, 'file')}: ${formatCount(total, 'finding')} repaired${byRule && ` (${byRule})`}${applied}`;
}
