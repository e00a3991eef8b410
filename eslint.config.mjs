import { readFileSync, readdirSync } from 'node:fs';
import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';
import boundaries from './scripts/lint/boundaries.mjs';

const PACKAGES = readdirSync(new URL('packages', import.meta.url));
const PACKAGES_WITH_IO = ['remote', 'node', 'cli'];

/** A package imports only the entries that its package.json lists, so dependencies run one way. */
function importRules(name) {
  const manifest = readFileSync(new URL(`packages/${name}/package.json`, import.meta.url), 'utf8');
  const { dependencies = {} } = JSON.parse(manifest);
  return {
    files: [`packages/${name}/{src,kernel}/**/*.ts`],
    ignores: ['**/*.test.ts'],
    plugins: { ljprof: boundaries },
    rules: {
      'ljprof/entries-only': [
        'error',
        { packages: Object.keys(dependencies), node: PACKAGES_WITH_IO.includes(name) },
      ],
      'ljprof/no-cycle': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  };
}

/** The rules that need types. Tests have none, and the kernels' compiler has no promises. */
function promiseRules(project, files, ignores = []) {
  return {
    files,
    ignores: ['**/*.test.ts', ...ignores],
    languageOptions: { parserOptions: { project, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/await-thenable': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/return-await': ['error', 'error-handling-correctness-only'],
    },
  };
}

export default [
  { ignores: ['dist/', '.cache/', 'coverage/', 'api/', '**/*.generated.ts'] },
  js.configs.recommended,
  ...ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: 'error', '@typescript-eslint/consistent-type-imports': 'error' },
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    // AssemblyScript has 64-bit literals, and no `import type`. Its compiler checks the types.
    files: ['packages/*/kernel/**/*.ts'],
    rules: { 'no-loss-of-precision': 'off', '@typescript-eslint/consistent-type-imports': 'off' },
  },
  ...PACKAGES.map(importRules),
  promiseRules('tsconfig.json', ['packages/*/src/**/*.ts'], ['packages/viewer/**']),
  promiseRules('tsconfig.browser.json', ['packages/viewer/src/**/*.ts']),
];
