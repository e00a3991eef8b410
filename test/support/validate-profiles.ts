// Jest runs this before each suite. Every reader and transform ends in one of these functions, whose results it validates.
const MAKERS = {
  restack: '../../packages/profile/src/transform/restack/restack',
  filterProfile: '../../packages/profile/src/transform/filter/filter',
  selectRange: '../../packages/profile/src/transform/range/select-range',
  weighSamples: '../../packages/profile/src/transform/merge/weigh-samples',
  settleTexts: '../../packages/profile/src/transform/merge/frame-texts',
  renameFiles: '../../packages/profile/src/transform/rename-files',
  readInput: '../../packages/read/src/read-input',
  readDump: '../../packages/read/src/read-dump',
};

for (const [name, path] of Object.entries(MAKERS)) {
  jest.doMock(path, () => {
    const actual = jest.requireActual(path);
    const { checkValid, faultsOf } = jest.requireActual('./valid-profile');
    function validated(input, ...rest) {
      const result = actual[name](input, ...rest);
      if (result.then) return result.then(checkValid);
      // A test may build by hand a profile that has only what it needs.
      return faultsOf(result).length > 0 && faultsOf(input).length === 0
        ? checkValid(result)
        : result;
    }
    return { __esModule: true, ...actual, [name]: validated };
  });
}
