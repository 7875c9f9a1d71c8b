import { FieldPath, readObjectArray, formatOctal, quote } from '../../common/values';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { celString, flattenStrings, toCelLiteral } from '../cel';
import { ReportProblem, Rule } from '../rule';

/** Whether someone would choose this mode: the owner reads, and the group and others get the same, no write, only read, or nothing. */
function isConventionalMode(mode: number): boolean {
  const [owner, group, others] = [mode >> 6, (mode >> 3) & 7, mode & 7];
  const isRestriction = (wide: number, narrow: number): boolean => [wide, wide & 5, wide & 4, 0].includes(narrow);
  return (owner & 4) !== 0 && isRestriction(owner, group) && isRestriction(group, others);
}

function checkMode(mode: unknown, fieldPath: FieldPath, volumeName: string, report: ReportProblem): void {
  if (mode === undefined || mode === null || hasTemplateExpression(mode)) return;
  const inRange = typeof mode === 'number' && Number.isInteger(mode) && mode >= 0 && mode <= 0o777;
  if (inRange && isConventionalMode(mode)) return;
  const digits = typeof mode === 'object' ? undefined : /^(?:0o?)?([0-7]{3})$/.exec(String(mode))?.[1];
  const intendedMode = digits === undefined ? undefined : parseInt(digits, 8);
  if (inRange && (intendedMode === undefined || !isConventionalMode(intendedMode))) return;
  // A running pod may depend on a read permission that the decimal mode gives by accident.
  const isRepairable = intendedMode !== undefined && isConventionalMode(intendedMode) && !(inRange && mode & ~intendedMode & 0o444);
  report({
    message: `${fieldPath.at(-1)} ${quote(mode)} in volume ${quote(volumeName)} ${inRange ? `is decimal, and gives the mode ${formatOctal(mode)}` : 'is not a number from 0 to 0777, so the API server rejects it'}`,
    fix: intendedMode === undefined ? 'write an octal mode, such as 0440' : `write ${formatOctal(intendedMode)} without quotes in YAML, ${intendedMode} in JSON or 0o${digits} in TypeScript`,
    fieldPath,
    repair: isRepairable ? { type: 'setValue', value: intendedMode } : undefined,
  });
}

export const modeInvalid: Rule = {
  id: 'mode-invalid',
  severity: 'error',
  summary: 'A mode is out of range, or is decimal digits meant as octal',
  hasRepair: true,
  volume({ name, type, fields, fieldPath, sources }, report) {
    checkMode(fields[type].defaultMode, [...fieldPath, type, 'defaultMode'], name, report);
    for (const source of sources) {
      readObjectArray(source.fields.items).forEach(({ mode }, index) => mode === undefined || checkMode(mode, [...source.fieldPath, 'items', index, 'mode'], name, report));
    }
  },
  admission() {
    // The API server itself rejects a mode that is out of range.
    const decimalModes = Array.from({ length: 0o777 + 1 }, (_, mode) => mode).filter((mode) => {
      let isReported = false;
      checkMode(mode, [], '', () => void (isReported = true));
      return isReported;
    });
    return {
      violations: flattenStrings(`variables.volumeContents.map(volume, !volume.isInjected, ([?volume.fields.?defaultMode] + volume.files.map(file, file.mode))
        .map(mode, int(mode) in ${toCelLiteral(decimalModes)}, ${celString`the mode ${'string(mode)'} in volume "${'volume.name'}" is decimal, but its digits are meant as octal`}))`),
      fix: 'write it with a leading zero in YAML, such as 0440, or convert it to decimal in JSON',
    };
  },
};
