import { readFileSync, readdirSync } from 'node:fs';
import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

const PACKAGES = readdirSync(new URL('packages', import.meta.url));
const PACKAGES_WITH_IO = ['node', 'cli'];

/** A package imports only what its package.json lists, which keeps the dependencies one way. */
function importRules(name) {
  const manifest = readFileSync(new URL(`packages/${name}/package.json`, import.meta.url), 'utf8');
  const { dependencies = {} } = JSON.parse(manifest);
  const patterns = PACKAGES.map((other) => `@ljprof/${other}`)
    .filter((other) => !(other in dependencies))
    .map((other) => ({ group: [other, `${other}/*`], message: 'Packages depend one way.' }));
  if (!PACKAGES_WITH_IO.includes(name)) {
    patterns.push({ group: ['node:*'], message: "Only node and cli use Node's modules." });
  }
  return {
    files: [`packages/${name}/src/**/*.ts`],
    ignores: ['**/*.test.ts'],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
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
    files: ['packages/*/kernel/*.ts'],
    rules: { 'no-loss-of-precision': 'off', '@typescript-eslint/consistent-type-imports': 'off' },
  },
  ...PACKAGES.map(importRules),
];
