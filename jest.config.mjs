export default {
  roots: ['<rootDir>/packages', '<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: {
    '\\.lua$': '<rootDir>/test/support/lua-transform.cjs',
    '\\.ts$|modern-tar/.*\\.js$': [
      '@swc/jest',
      { jsc: { target: 'es2023', transform: { useDefineForClassFields: false } } },
    ],
  },
  // It is only an ES module, which Node can require and jest cannot.
  transformIgnorePatterns: ['/node_modules/(?!modern-tar/)'],
  moduleNameMapper: { '^modern-tar$': '<rootDir>/node_modules/modern-tar/dist/web/index.js' },
  // Globals are slow to reach from inside jest's sandbox, and the hot loops use these.
  sandboxInjectedGlobals: ['Math', 'Number', 'BigInt'],
  testTimeout: 120_000,
};
