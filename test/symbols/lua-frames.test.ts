import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readProfile } from '../../packages/node/src/library';
import { nameProfile } from '../../packages/node/src/naming/name-profile';
import { dumpPath, scratchFolder, testData } from '../support/files';
import { stackLines, textProfile } from '../support/text-profile';

const scratch = scratchFolder();
let trees = 0;

/** A new folder of Lua files, each with one function of the given name on its first line. */
function tree(functions) {
  const folder = join(scratch, `tree${++trees}`);
  for (const [path, name] of Object.entries(functions)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), `function ${name}() end\n`);
  }
  return folder;
}

/** The name of line 1 of each chunk, or `-`. */
async function namesOf(chunks, ...sourceRoots) {
  const frames = chunks.map((file) => ({
    kind: 'lua',
    name: `${file}:1`,
    file,
    line: 1,
    functionLine: 1,
  }));
  const profile = { ...textProfile(...chunks.map((_, at) => `f${at} 1`)), frames };
  const named = await nameProfile(profile, () => [], { sourceRoots });
  return named.frames.map(({ name }) => /^(\w+) \(/.exec(name)?.[1] ?? '-');
}

describe('real recordings', () => {
  const read = (dump, root = testData('workloads', dump.split('/')[0])) =>
    readProfile(dumpPath(dump), { sourceRoots: [root] });

  test('functions are named, and traces keep their names', async () => {
    const profile = await read('tarantool/cpu-shop');
    expect(profile.warnings).toEqual([]);
    expect(stackLines(profile).join('\n')).toContain(
      'M.risk_score (shop/pricing.lua:6);[trace] shop/pricing.lua:8 163',
    );
    expect(profile.frames).toContainEqual(
      expect.objectContaining({ name: 'M.risk_score (shop/pricing.lua:6)', functionEndLine: 12 }),
    );
    expect(profile.sources.get('shop/pricing.lua')).toBe(
      readFileSync(testData('workloads/tarantool/shop/pricing.lua'), 'utf8'),
    );
  });

  test('an allocation site is named by the function that holds it', async () => {
    const lines = stackLines(await read('luajit/mem-leak'), 'inuse_objects');
    expect(lines).toContain('[lua];leak.lua;open_session (leak.lua:8) 6001');
  });

  test('a chunk loaded from a string is named from its own text', async () => {
    const { frames } = await read('tarantool/mem-leak');
    const names = frames
      .filter(({ source, kind }) => kind === 'lua' && source?.includes('tier'))
      .map(({ name }) => name);
    expect(names).toContainEqual(
      expect.stringMatching(/^(closure|main chunk) \(\[string "local rate/),
    );
  });

  test('a file that has changed keeps its plain names, with a warning', async () => {
    const root = tree({ 'record.lua': 'f' });
    writeFileSync(
      join(root, 'sandwich.lua'),
      `\n${readFileSync(testData('workloads/luajit/sandwich.lua'))}`,
    );
    const profile = await read('luajit/cpu-sandwich', root);
    expect(stackLines(profile)).toEqual(
      stackLines(await readProfile(dumpPath('luajit/cpu-sandwich'))),
    );
    expect(profile.sources.size).toBe(0);
    expect(profile.warnings).toEqual(
      ['record.lua', 'sandwich.lua'].map((file) => ({
        code: 'source-mismatch',
        source: expect.stringContaining(file),
        message: expect.stringContaining('does not fit the dump: no function starts at line'),
      })),
    );
  });

  test('roots that hold nothing get a warning, and a root that is no folder is an error', async () => {
    const { warnings } = await read('luajit/cpu-sandwich', tree({ 'other.lua': 'f' }));
    expect(warnings).toMatchObject([{ code: 'source-not-found' }]);
    const reloaded = await read('luajit/mem-reload', tree({ 'other.lua': 'f' }));
    expect(reloaded.warnings[0].message).toMatch(/such as \S+\.lua$/);
    await expect(read('luajit/cpu-sandwich', join(scratch, 'none'))).rejects.toMatchObject({
      code: 'not-found',
    });
    await expect(read('luajit/cpu-sandwich', __filename)).rejects.toThrow('must be a folder');
  });
});

test('a path from another machine matches by its longest tail', async () => {
  const root = tree({ 'util.lua': 'top', 'shop/util.lua': 'shop', 'src/deep/a.lua': 'deep' });
  const chunks = [
    '/opt/app/shop/util.lua',
    '/opt/app/util.lua',
    '../x/./shop//util.lua',
    'C:\\app\\shop\\util.lua',
  ];
  expect(await namesOf(chunks, root)).toEqual(['shop', 'top', 'shop', 'shop']);
  expect(await namesOf(['/opt/deep/a.lua', '/opt/other/a.lua'], root)).toEqual(['deep', '-']);
});

test('the first root that fits is used', async () => {
  const stale = tree({ 'a.lua': 'old() end\nx = = 1 --' });
  expect(
    await namesOf(['a.lua'], stale, tree({ 'a.lua': 'new' }), tree({ 'a.lua': 'last' })),
  ).toEqual(['new']);
});

test("a file is not taken for another chunk's of the same name", async () => {
  const root = join(tree({ 'app/init.lua': 'ours', 'app/schema.lua': 'ours' }), 'app');
  const chunks = ['/opt/app/init.lua', '/usr/share/queue/init.lua', 'builtin/box/schema.lua'];
  expect(await namesOf(chunks, root)).toEqual(['ours', '-', '-']);
});

test('nothing outside the roots is read', async () => {
  const outer = tree({ 'secret.lua': 'secret', 'root2/b.lua': 'secret', 'root/a.lua': 'inside' });
  const root = join(outer, 'root');
  symlinkSync(join(outer, 'secret.lua'), join(root, 'link.lua'));
  symlinkSync(join(outer, 'root2'), join(root, 'door'));
  symlinkSync(join(root, 'a.lua'), join(root, 'alias.lua'));
  const outside = [
    '../secret.lua',
    join(outer, 'secret.lua'),
    'link.lua',
    'door/b.lua',
    '..',
    'a\\x00.lua',
    '',
  ];
  expect(await namesOf([...outside, 'alias.lua'], root)).toEqual([
    ...outside.map(() => '-'),
    'inside',
  ]);
});

test('a name need not be UTF-8', async () => {
  const root = tree({ 'счёт.lua': 'unicode' });
  writeFileSync(Buffer.from(join(root, '\xe7\xe0.lua'), 'latin1'), 'function bytes() end');
  expect(await namesOf(['счёт.lua', '\\xE7\\xE0.lua'], root)).toEqual(['unicode', 'bytes']);
});

test("a library's file is not taken for an unrelated one of the same name", async () => {
  expect(await namesOf(['somelib/init.lua'], tree({ 'init.lua': 'unrelated' }))).toEqual(['-']);
});

test("Tarantool's modules are found in a checkout", async () => {
  const checkout = tree({ 'src/box/lua/schema.lua': 'schema', 'src/lua/socket.lua': 'socket' });
  expect(await namesOf(['builtin/box/schema.lua', 'builtin/socket.lua'], checkout)).toEqual([
    'schema',
    'socket',
  ]);
});
