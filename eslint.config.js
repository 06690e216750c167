import js from '@eslint/js';
import {defineConfig} from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

// Imports point down this list, and client and server never import each other.
const folders = [
  'client',
  'server',
  'protocol',
  'atlas',
  'checkpoints',
  'conversations',
  'agents',
  'scrollback',
  'terminal',
  'workspace',
  'settings',
  'storage',
  'platform',
  'model',
];

const importDirection = folders.map((folder, index) => {
  const above = folder === 'client' ? ['server'] : folders.slice(0, index);
  const regex = `^(\\.\\.\\x2F)+((${above.join('|')})\\x2F|cli\\.js$)`;
  const message = `src/${folder} may only import the folders listed below it in eslint.config.js.`;
  return {
    files: [`src/${folder}/**/*.ts`],
    rules: {
      'no-restricted-imports': ['error', {patterns: [{regex, message}]}],
      'no-restricted-syntax': ['error', {selector: `ImportExpression[source.value=/${regex}/]`, message}],
    },
  };
});

export default defineConfig(
  {ignores: ['dist', '**/node_modules', 'test/agents/programs']},
  js.configs.recommended,
  // Control characters are this program's subject.
  {languageOptions: {globals: globals.node}, rules: {'no-control-regex': 'off', eqeqeq: 'error'}},
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: {parserOptions: {projectService: true}},
    rules: {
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
