/** @jest-config-loader-options {"transpileOnly": true, "skipProject": true, "compilerOptions": {"module": "commonjs", "ignoreDeprecations": "6.0"}} */
import type { Config } from 'jest';

/** These start servers, browsers or compilers, or try thousands of inputs. `npm test` leaves them out. */
const SLOW_SUITES = [
  'packages/node/src/reading/read-profile.test.ts',
  'test/api.test.ts',
  'test/docs.test.ts',
  'test/exports/**/*.test.ts',
  'test/fuzz.test.ts',
  'test/page/**/*.test.ts',
  'test/pictures/**/*.test.ts',
  'test/push/real.test.ts',
  'test/record/**/*.test.ts',
  'test/secrets/markers.test.ts',
  'test/symbols/agreement.test.ts',
].map((pattern) => `**/${pattern}`);

const shared = {
  roots: ['<rootDir>/packages', '<rootDir>/test'],
  transform: {
    '\\.ts$|(modern-tar|@exodus/bytes)/.*\\.js$': [
      '@swc/jest',
      { jsc: { target: 'es2023', transform: { useDefineForClassFields: false } } },
    ],
  },
  // They are only ES modules, which Node can require and jest cannot.
  transformIgnorePatterns: ['/node_modules/(?!modern-tar/|@exodus/bytes/)'],
  moduleNameMapper: {
    '^modern-tar$': '<rootDir>/node_modules/modern-tar/dist/web/index.js',
    '^(.*)/kernel\\.generated$': '$1/checked-kernel.generated',
  },
  setupFiles: ['<rootDir>/test/support/validate-profiles.ts'],
  // Globals are slow to reach from inside jest's sandbox, and the hot loops use these.
  sandboxInjectedGlobals: ['Math', 'Number', 'BigInt'],
} satisfies Config;

export default {
  projects: [
    {
      ...shared,
      displayName: 'quick',
      testMatch: ['**/*.test.ts', ...SLOW_SUITES.map((pattern) => `!${pattern}`)],
    },
    {
      ...shared,
      displayName: 'slow',
      testMatch: SLOW_SUITES,
      setupFilesAfterEnv: ['<rootDir>/test/support/retry-live-tests.ts'],
    },
  ],
  globalSetup: '<rootDir>/test/support/build-checked-kernels.cjs',
  // Jest would leave one core idle, which is half of a machine with two.
  maxWorkers: '100%',
  testTimeout: 120_000,
} satisfies Config;
