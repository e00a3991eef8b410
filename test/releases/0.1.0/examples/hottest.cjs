// The five Lua functions that were on the stack most often.
// node examples/hottest.cjs [DUMP]
const { join } = require('node:path');
const { readProfile, topFunctions } = require('ljprof');

readProfile(process.argv[2] ?? join(__dirname, 'shop-cpu.bin.gz')).then((profile) => {
  const lua = topFunctions(profile).filter(({ frame }) => frame.kind === 'lua');
  for (const { frame, total } of lua.sort((a, b) => b.total - a.total).slice(0, 5)) {
    console.log(total, frame.name);
  }
});
