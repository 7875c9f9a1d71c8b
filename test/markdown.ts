import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(__dirname, '..');

export const readProjectFile = (file: string) => readFileSync(join(ROOT, file), 'utf8');

/** The contents of a page's code blocks in one language. */
export const listCodeBlocks = (text: string, language: string) => [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\`$`, 'gm'))].map((match) => match[1]);
