import stylistic from '@stylistic/eslint-plugin';
import { defineConfig, globalIgnores } from 'eslint/config';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import { configs, parser, plugin } from 'typescript-eslint';

/** The directories of src/. Each may import those before it. */
const LAYERS = [
  'common', 'kubernetes', 'prediction', 'mutation', 'validation', 'relying-parties', 'admission', 'manifests', 'rotation', 'blueprint', 'constructs', 'cli',
];
/** Only constructs/ loads cdk8s, so that the command starts without it. */
const PLAIN_LAYERS = LAYERS.filter((layer) => layer !== 'constructs');
const LAYER_ZONES = LAYERS.map((layer, index) => ({
  target: `./src/${layer}`,
  from: './src',
  except: LAYERS.slice(0, index + 1).filter((other) => other === layer || PLAIN_LAYERS.includes(other)).map((other) => `./${other}`),
}));

const STYLE_RULES = {
  'brace-style': ['1tbs', { allowSingleLine: true }],
  'comma-dangle': ['always-multiline'],
  'comma-spacing': [],
  'indent': [2],
  'key-spacing': [],
  'keyword-spacing': [],
  'max-len': [{ code: 150, ignoreUrls: true, ignoreStrings: true, ignoreTemplateLiterals: true, ignoreComments: true, ignoreRegExpLiterals: true }],
  'member-delimiter-style': [],
  'no-multi-spaces': [],
  'no-multiple-empty-lines': [],
  'no-trailing-spaces': [],
  'quote-props': ['consistent-as-needed'],
  'quotes': ['single', { avoidEscape: true }],
  'semi': ['always'],
  'space-before-blocks': [],
  // These are deprecated for `list-style`, which allows only one item on each line of a long list.
  'array-bracket-newline': ['consistent'],
  'array-bracket-spacing': ['never'],
  'object-curly-newline': [{ multiline: true, consistent: true }],
  'object-curly-spacing': ['always'],
  'object-property-newline': [{ allowAllPropertiesOnSameLine: true }],
};

const MEMBER_ORDER = [
  ...['public', 'protected', 'private'].flatMap((access) => [`${access}-static-field`, `${access}-static-method`]), 'field', 'constructor', 'method',
];

export default defineConfig(
  globalIgnores(['lib/', 'coverage/', '**/dist/', '**/*.d.ts']),
  {
    files: ['**/*.{ts,js,mjs}'],
    plugins: { '@stylistic': stylistic, '@typescript-eslint': plugin, 'import-x': importX },
    languageOptions: { parser, parserOptions: { projectService: { allowDefaultProject: ['.projenrc.ts'], defaultProject: './tsconfig.json' } } },
    settings: { ...importX.flatConfigs.typescript.settings, 'import-x/resolver-next': [createTypeScriptImportResolver({ project: './tsconfig.json' })] },
    rules: {
      ...Object.fromEntries(Object.entries(STYLE_RULES).map(([name, options]) => [`@stylistic/${name}`, ['error', ...options]])),
      'curly': ['error', 'multi-line', 'consistent'],
      'dot-notation': 'error',
      '@typescript-eslint/member-ordering': ['error', { default: MEMBER_ORDER }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-require-imports': 'error',
      '@typescript-eslint/no-shadow': 'error',
      '@typescript-eslint/return-await': 'error',
      'import-x/no-duplicates': 'error',
      'import-x/no-extraneous-dependencies': ['error', { optionalDependencies: false }],
      'import-x/no-unresolved': ['error', { ignore: ['^cdk8s-workload-identity$'] }],
      'import-x/order': ['error', { groups: ['builtin', 'external', ['index', 'sibling'], 'parent'], alphabetize: { order: 'asc', caseInsensitive: true } }],
    },
  },
  {
    files: ['src/**'],
    rules: {
      'import-x/no-restricted-paths': ['error', { zones: LAYER_ZONES }],
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      // no-cycle skips `import type`, so that form is forbidden and a type-only cycle is found too.
      '@typescript-eslint/consistent-type-imports': ['error', { prefer: 'no-type-imports', disallowTypeAnnotations: false }],
    },
  },
  {
    files: ['src/**'],
    // The rotator ships as a bundle, so its libraries are needed only to build it.
    ignores: ['src/rotation/rotator/**'],
    rules: { 'import-x/no-extraneous-dependencies': ['error', { devDependencies: false, optionalDependencies: false }] },
  },
  {
    files: PLAIN_LAYERS.map((layer) => `src/${layer}/**`),
    rules: { 'no-restricted-imports': ['error', 'cdk8s', 'cdk8s-plus-28', 'constructs'] },
  },
  {
    // Plain JavaScript (the programs that run in example pods, test helpers) has no type information.
    files: ['**/*.{js,mjs}'],
    extends: [configs.disableTypeChecked],
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
);
