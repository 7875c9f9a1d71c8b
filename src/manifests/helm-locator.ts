// Maps a field in the output of `helm template` to a line of its template.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Manifest } from './documents';
import { readSource } from './files';
import { ObjectLocation } from './index-reader';
import { Position } from './input-error';
import { Path } from './locate';
import { readString } from '../common/values';

/** Its first path segment is the chart's name, which may differ from the directory's. */
const SOURCE_COMMENT = /^# Source: [^/]+\/(.+)/;
const HOOK_KINDS = ['Pod', 'Job'];
const RANDOM_FUNCTION = /\{\{.*\b(?:rand[A-Z]\w*|uuidv4|now)\b/;

export class HelmLocator {
  private readonly outputLines: string[];
  /** For each line of the output, the path of its template in the chart. */
  private readonly templateByLine: (string | undefined)[];
  private readonly linesByTemplate = new Map<string, string[]>();
  private readonly objectCounts = new Map<string, number>();

  constructor(private readonly chartFile: string, output: string) {
    this.outputLines = splitLines(output);
    let template: string | undefined;
    this.templateByLine = this.outputLines.map((line) => template = SOURCE_COMMENT.exec(line)?.[1] ?? template);
  }

  /**
   * Call it for each object, in the order of the output. An object of a packaged subchart has no template file, and is located at Chart.yaml.
   * It replaces the random suffix of a hook's name with `*`, so that a baseline matches the next run.
   */
  public createLocation({ object, locate }: Manifest): ObjectLocation {
    const template = this.templateByLine[locate([]).line - 1];
    const file = join(dirname(this.chartFile), template ?? '');
    if (!template || !existsSync(file)) return { file: this.chartFile, locate: () => ({ line: 1, column: 1 }) };

    const lines = this.linesByTemplate.getOrInsertComputed(file, () => splitLines(readSource(file).text));
    const occurrence = this.objectCounts.get(`${file} ${object.kind}`) ?? 0;
    this.objectCounts.set(`${file} ${object.kind}`, occurrence + 1);
    const locateField = (path: Path): Position => this.locateInTemplate(lines, occurrence, locate, path);
    if (HOOK_KINDS.includes(object.kind) && readString(object.metadata?.name) && RANDOM_FUNCTION.test(lines[locateField(['metadata', 'name']).line - 1])) {
      object.metadata.name = object.metadata.name.replace(/[^-]*$/, '*');
    }
    return { file, locate: locateField };
  }

  /**
   * Follows `path` through the template's literal lines, and stops at the last one before a generated part, such as `toYaml`.
   *
   * @param occurrence how many objects of the same kind the template rendered before this one
   */
  private locateInTemplate(lines: readonly string[], occurrence: number, locate: Manifest['locate'], path: Path): Position {
    const kindLine = this.outputLines[locate(['kind']).line - 1];
    const kindIndexes = lines.flatMap((line, index) => line === kindLine ? index : []);
    let position = { line: (kindIndexes[occurrence] ?? kindIndexes.at(-1) ?? 0) + 1, column: 1 };
    const separatorIndex = kindIndexes.length > 0 ? lines.indexOf('---', position.line) : -1;
    for (let depth = 1; depth <= path.length; depth++) {
      const { line, column } = locate(path.slice(0, depth));
      const renderedLine = this.outputLines[line - 1];
      const indentedKey = renderedLine.slice(0, renderedLine.indexOf(':') + 1) || renderedLine;
      const remainingLines = lines.slice(position.line - 1, separatorIndex === -1 ? undefined : separatorIndex);
      const exactIndex = remainingLines.indexOf(renderedLine);
      const lineIndex = exactIndex !== -1 ? exactIndex : remainingLines.findIndex((text) => text.startsWith(indentedKey));
      if (lineIndex === -1) break;
      position = { line: position.line + lineIndex, column: exactIndex !== -1 ? column : Math.min(column, indentedKey.length) };
    }
    return position;
  }
}

function splitLines(text: string): string[] {
  return text.split('\n').map((line) => line.trimEnd());
}
