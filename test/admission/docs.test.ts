import { ADMISSION_RULES } from '../../src/admission/options';
import { RULES } from '../../src/validation/rules';
import { readProjectFile } from '../markdown';

test('the rules page says for each rule whether fix repairs it and whether admission enforces it', () => {
  const formatFlag = (value: unknown) => value ? 'Yes' : 'No';
  expect(readProjectFile('docs/rules.md').match(/^\| \[`.*/gm)).toEqual(RULES.map(({ id, severity, hasRepair, admission }) => {
    return `| [\`${id}\`](#${id}) | ${severity} | ${formatFlag(hasRepair)} | ${formatFlag(admission)} |`;
  }));
});

test('the admission page lists the enforced rules, and gives a reason for each other error-level rule', () => {
  const tables = readProjectFile('docs/admission.md').split(/^## /m).find((section) => section.startsWith('What it enforces'))!.match(/(^\|.*\n)+/gm)!;
  const [enforced, others] = tables.map((table) => table.match(/^\| `.*?\|/gm)!.join('').match(/[a-z-]+/g)!.sort());
  expect(enforced).toEqual(ADMISSION_RULES.map(({ id }) => id).sort());
  expect(others).toEqual(RULES.filter(({ severity, admission }) => severity === 'error' && !admission).map(({ id }) => id).sort());
});
