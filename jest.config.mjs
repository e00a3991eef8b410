export default {
  roots: ['<rootDir>/packages', '<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      { jsc: { target: 'es2023', transform: { useDefineForClassFields: false } } },
    ],
  },
  // Globals are slow to reach from inside jest's sandbox, and the hot loops use these.
  sandboxInjectedGlobals: ['Math', 'Number', 'BigInt'],
  testTimeout: 120_000,
};
