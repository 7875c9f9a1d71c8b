import { parse as parsePath, relative } from 'node:path';
import { Command, EXIT, parseChoice, parseOptions, PROGRAM } from './command';
import { printEditWarnings } from './edit-warnings';
import { locateFindings } from './findings';
import { printError, formatCount, print } from './output';
import { formatTextReport } from './reports';
import { compileBlueprint } from '../blueprint/compile';
import { readLayers } from '../blueprint/extends';
import { FileSynthesis, synthesizeFiles } from '../blueprint/file-synthesis';
import { describeJob, OutputDirectory } from '../blueprint/output-directory';
import { throwValidationError } from '../common/errors';
import { escapeControlCharacters } from '../common/escape';
import { STDIN } from '../manifests/files';
import { replaceFiles } from '../manifests/replace-files';
import { planTrustDirectory, resolveTrustDirectory, TrustDirectoryUpdate } from '../manifests/trust-directory';
import { TRUST_FORMATS } from '../relying-parties/trust-record';

export const synth: Command = {
  help: `Usage: ${PROGRAM} synth BLUEPRINT [PATH...|-] [OPTIONS]

Applies a blueprint to its resources, and to any further PATH (- is standard
input). It checks the result, and writes nothing if there is an error.

Options:
  -o, --output DIR          write DIR/BLUEPRINT.k8s.yaml (default: standard output)
  --trust-output DIR        write the trust documents there (default: DIR-trust, if
                            the blueprint sets trustDocuments and --output is given)
  --trust-format FORMAT     json, or terraform to make that directory a Terraform module
                            (default: the blueprint's trustFormat, or json)
  --issuer URL              the cluster's issuer, instead of the blueprint's
  --verify                  write nothing, and fail if what is in DIR is out of date
  -n, --namespace NAME      where objects that name no namespace will be applied

Exit status: 0 success, 1 an error finding or stale output, 2 bad usage or input.
`,

  run: runSynth,
};

function runSynth(args: string[]): number {
  const { values, positionals: [blueprintFile, ...paths] } = parseOptions(args, {
    'output': { type: 'string', short: 'o' },
    'trust-output': { type: 'string' },
    'trust-format': { type: 'string' },
    'issuer': { type: 'string' },
    'verify': { type: 'boolean' },
    'namespace': { type: 'string', short: 'n' },
  });
  if (!blueprintFile || blueprintFile === STDIN) throwValidationError('synth needs a blueprint file', 'name one, as in: synth blueprint.yaml');
  const empty = Object.entries(values).find(([, value]) => value === '');
  if (empty) throwValidationError(`--${empty[0]} is empty`, 'give it a value, or leave it out');
  const output = values.output === undefined || values.output === STDIN ? undefined : new OutputDirectory(values.output, blueprintFile);
  if (values.verify && !output) throwValidationError('--verify has nothing to compare with', 'name the directory with --output');

  const trustOutput = values['trust-output'];
  const trustFormat = values['trust-format'] === undefined ? undefined : parseChoice('trust-format', values['trust-format'], TRUST_FORMATS);
  if (trustFormat && !output && !trustOutput) throwValidationError('--trust-format has no directory to write to', 'add --output or --trust-output');

  const blueprint = compileBlueprint(readLayers(blueprintFile), { namespace: values.namespace, issuer: values.issuer });
  const hasTrustDocuments = trustOutput || trustFormat || blueprint.trustDocuments;
  const trustDirectory = output && hasTrustDocuments ? resolveTrustDirectory(output.directory, trustOutput) : trustOutput;
  const synthesis = synthesizeFiles(blueprint, { paths, outputs: [...output?.excludedPaths ?? [], ...trustDirectory ? [trustDirectory] : []] });
  if (!reportFindings(synthesis)) return EXIT.findings;

  const records = trustDirectory ? synthesis.createTrustRecords() : [];
  const job = describeJob(blueprint, synthesis.stream, paths, values.namespace);
  const planTrustUpdate = (): TrustDirectoryUpdate | undefined => trustDirectory === undefined ? undefined : planTrustDirectory(
    trustDirectory,
    { format: trustFormat ?? blueprint.trustFormat ?? 'json', records },
    { writerName: parsePath(blueprintFile).name, job: { ...job, issuer: values.issuer } },
  );
  const manifests = synthesis.stream.toBuffer();
  if (!output) {
    planTrustUpdate()?.write();
    print(manifests);
    return EXIT.clean;
  }
  const { contents, isUpToDate } = output.planUpdate(manifests, job);
  const trustUpdate = planTrustUpdate();
  if (values.verify) return reportStale([...isUpToDate ? [] : [output.file], ...trustUpdate?.outdatedPaths ?? []]);
  replaceFiles(contents, trustUpdate?.write);
  const documentCount = records.flatMap(({ documents }) => documents).length;
  const alsoWrote = trustDirectory ? `, and ${formatCount(documentCount, 'trust document')} to ${relative('.', trustDirectory)}` : '';
  printError(escapeControlCharacters(`wrote ${formatCount(synthesis.objectCount, 'object')} to ${output.file}${alsoWrote}`));
  return EXIT.clean;
}

/** Prints the errors and warnings, and returns whether the output may be written. */
function reportFindings({ findings, warnings, objectCount: objects }: FileSynthesis): boolean {
  printEditWarnings(warnings);
  const reported = findings.filter(({ severity, suppressed }) => severity !== 'info' && !suppressed);
  if (reported.length === 0) return true;
  printError([...formatTextReport({ findings: locateFindings(reported), objects, errors: [] }, (_, text) => text)].join('').trimEnd());
  const passes = reported.every(({ severity }) => severity !== 'error');
  if (!passes) printError('nothing was written; fix the errors, or accept them under suppressions in the blueprint');
  return passes;
}

function reportStale(files: readonly string[]): number {
  for (const file of files) printError(escapeControlCharacters(`${file}: is out of date; run synth without --verify, and commit the result`));
  return files.length > 0 ? EXIT.findings : EXIT.clean;
}
