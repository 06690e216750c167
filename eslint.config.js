import js from '@eslint/js';
import {defineConfig} from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import {noImportCycle} from './scripts/lint/no-import-cycle.js';

// Imports point down this list.
const folders = [
  'client',
  'server',
  'features',
  'mux',
  'hosts',
  'protocol',
  'transcripts',
  'agents',
  'scrollback',
  'terminal',
  'workspace',
  'settings',
  'git',
  'storage',
  'platform',
  'base',
];
const SERVER_SIDE = ['server', 'features', 'mux'];

/** Forbids some files to import from some folders of src/, by a declaration or on demand. */
function barrier({files, ignores = [], barred, message}) {
  const regex = `^(\\.\\.?\\x2F)+(${barred.join('|')})\\x2F`;
  return {
    files: [files],
    ignores,
    rules: {
      'no-restricted-imports': ['error', {patterns: [{regex, message}]}],
      'no-restricted-syntax': ['error', {selector: `ImportExpression[source.value=/${regex}/]`, message}],
    },
  };
}

const importDirection = [
  ...folders.map((folder, index) =>
    barrier({
      files: `src/${folder}/**/*.ts`,
      barred: folder === 'client' ? SERVER_SIDE : folders.slice(0, index),
      message: `src/${folder} may only import the folders listed below it in eslint.config.js.`,
    }),
  ),
  barrier({
    files: 'src/client/**/*.ts',
    ignores: ['src/client/local/**', 'src/client/*-entry.ts'],
    barred: [
      ...SERVER_SIDE,
      'local',
      'transcripts',
      'agents',
      'git',
      'storage(?!\\x2F(version|durable-file))',
    ],
    message:
      "The screen's server may be on another machine. Only src/client/local may use its files and processes.",
  }),
];

export default defineConfig(
  {ignores: ['dist', '**/node_modules', 'test/agents/programs', '.gits']},
  js.configs.recommended,
  // Control characters are this program's subject.
  {languageOptions: {globals: globals.node}, rules: {'no-control-regex': 'off', eqeqeq: 'error'}},
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: {parserOptions: {projectService: true}},
    plugins: {reprise: {rules: {'no-import-cycle': noImportCycle}}},
    rules: {
      'reprise/no-import-cycle': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', {allowExpressions: true}],
      '@typescript-eslint/no-confusing-void-expression': ['error', {ignoreArrowShorthand: true}],
      '@typescript-eslint/restrict-template-expressions': ['error', {allowNumber: true}],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', {considerDefaultExhaustiveForUnions: true}],
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/platform/signals.ts'],
    rules: {
      'no-restricted-properties': ['error', {property: 'kill', message: 'Use src/platform/signals.ts.'}],
    },
  },
  importDirection,
);
