import { Command, EXIT, parseChoice, parseOptions, PROGRAM } from './command';
import { INPUT_HELP, INPUT_OPTIONS, INPUT_OPTIONS_HELP, readInputs } from './input';
import { formatInventoryJson, formatInventoryMermaid, formatInventoryText } from './inventory-reports';
import { printAll } from './output';
import { listWorkloadInventories, listStaticTokenInventories } from '../prediction/inventory';

const REPORTS = { text: formatInventoryText, json: formatInventoryJson, mermaid: formatInventoryMermaid };

export const inventory: Command = {
  help: `Usage: ${PROGRAM} inventory [PATH...|-] [OPTIONS]

Lists the tokens and files of each container, and the users of each static token.
${INPUT_HELP}

Options:
  --format FORMAT           text, json or mermaid (default: text)
${INPUT_OPTIONS_HELP}

Exit status: 0 success, 2 bad usage or unreadable input.
`,

  async run(args) {
    const { values, positionals } = parseOptions(args, { ...INPUT_OPTIONS, format: { type: 'string', default: 'text' } });
    const formatReport = REPORTS[parseChoice('format', values.format, ['text', 'json', 'mermaid'])];
    const { inputs, coverage } = await readInputs(positionals, values, 'inventory');
    printAll(formatReport({
      workloads: inputs.values().flatMap(({ objectIndex, options }) => listWorkloadInventories(objectIndex, options.context)),
      staticTokens: inputs.flatMap(({ objectIndex, options }) => listStaticTokenInventories(objectIndex, options.context)),
      coverage,
    }));
    return coverage.errors.length > 0 ? EXIT.badInput : EXIT.clean;
  },
};
