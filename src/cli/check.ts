import { applyBaseline, readBaselineFile, writeBaselineFile } from './baseline-file';
import { Command, EXIT, parseChoice, parseOptions, PROGRAM } from './command';
import { locateFindings } from './findings';
import { INPUT_HELP, INPUT_OPTIONS, INPUT_OPTIONS_HELP, readInputs } from './input';
import { formatCount, printAll, printError } from './output';
import { CheckResult, formatJsonReport, formatTextReport } from './reports';
import { readSuppressionsFile } from './suppressions-file';
import { findUnusedAnnotations, findUnusedEntries } from './unused-suppressions';
import { throwValidationError } from '../common/errors';
import { escapeControlCharacters } from '../common/escape';
import { checkObjects } from '../validation/engine';
import { isAtLeast, SEVERITIES } from '../validation/rule';

const REPORTS: Record<'text' | 'json' | 'sarif', (result: CheckResult) => Iterable<string>> = {
  text: formatTextReport,
  json: formatJsonReport,
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- node:crypto is loaded only for this format
  sarif: (result) => require('./sarif').formatSarifReport(result),
};

export const check: Command = {
  help: `Usage: ${PROGRAM} check [PATH...|-] [OPTIONS]

Finds identity and token misconfigurations in manifests and clusters.
${INPUT_HELP}

Options:
  --format FORMAT           text, json or sarif (default: text)
  --fail-on SEVERITY        error, warning or info (default: error)
  --suppressions FILE       a YAML list of findings to accept, each with a reason
  --baseline FILE           accept the findings in FILE, and report only new ones
  --write-baseline FILE     store the current findings in FILE
${INPUT_OPTIONS_HELP}

Exit status: 0 nothing at or above --fail-on, 1 findings, 2 bad usage or unreadable input.
`,

  async run(args) {
    const { values, positionals } = parseOptions(args, {
      ...INPUT_OPTIONS,
      'format': { type: 'string', default: 'text' },
      'fail-on': { type: 'string', default: 'error' },
      'suppressions': { type: 'string' },
      'baseline': { type: 'string' },
      'write-baseline': { type: 'string' },
    });
    const formatReport = REPORTS[parseChoice('format', values.format, ['text', 'json', 'sarif'])];
    const failOn = parseChoice('fail-on', values['fail-on'], SEVERITIES);
    const newBaselinePath = values['write-baseline'];
    if (newBaselinePath === '' || newBaselinePath === '-') throwValidationError('--write-baseline needs a file', 'give it a path, such as baseline.json');
    const suppressionsFile = values.suppressions === undefined ? undefined : readSuppressionsFile(values.suppressions);
    let baseline = values.baseline === undefined ? undefined : readBaselineFile(values.baseline);

    const { inputs, coverage } = await readInputs(positionals, values, 'check');
    const isComplete = coverage.errors.length === 0;
    const indexedFindings = inputs.flatMap(({ objectIndex }) => checkObjects(objectIndex, suppressionsFile?.suppressions));
    let findings = locateFindings(indexedFindings);
    // An unreadable input may contain the finding that a suppression is for.
    const unusedSuppressions = !isComplete ? [] : [
      ...suppressionsFile ? findUnusedEntries(suppressionsFile, indexedFindings) : [],
      ...findUnusedAnnotations(inputs.flatMap(({ objectIndex }) => objectIndex.indexedObjects), indexedFindings),
    ];

    if (newBaselinePath !== undefined && isComplete) {
      baseline = writeBaselineFile(newBaselinePath, findings);
      printError(escapeControlCharacters(`wrote ${formatCount(baseline.length, 'finding')} to ${newBaselinePath}`));
    } else if (newBaselinePath !== undefined) {
      printError('the baseline was not written, because it would lack the findings of the unreadable input');
    }
    if (baseline) findings = applyBaseline(baseline, findings);

    printAll(formatReport({ ...coverage, findings, unusedSuppressions }));
    if (!isComplete) return EXIT.badInput;
    return findings.some(({ severity, suppressed }) => !suppressed && isAtLeast(severity, failOn)) ? EXIT.findings : EXIT.clean;
  },
};
