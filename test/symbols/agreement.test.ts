import { execFileSync } from 'node:child_process';
import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../support/files';
import { describeWith } from '../support/tools';
import { lookUp } from './support';
import { cppProgram, cProgram } from './programs.cjs';
import { askAddr2line, askLlvm, codeAddresses } from './reference.cjs';

/** Both tools put the compiler's folder twice before a file in it, if that folder is relative. */
const withoutDoubledFolder = (text) => text.replace(/ (\.\/\S*\/)\1/g, ' $1');

/** `twin` is the same code in a form that both tools read. */
async function expectAgreement(
  path,
  { twin = path, count = 2000, symbols = twin, tolerance = 0.005 } = {},
) {
  const addresses = codeAddresses(symbols, count);
  const { frames, warnings } = await lookUp(path, addresses);
  const agrees = (address, answer) =>
    frames.get(address) === withoutDoubledFolder(answer.join(' < '));
  const llvm = askLlvm(twin, addresses);
  const doubtful = addresses.filter((address, at) => !agrees(address, llvm[at]));
  const binutils = doubtful.length > 0 ? askAddr2line(twin, doubtful) : [];
  const wrong = doubtful.filter((address, at) => !agrees(address, binutils[at]));

  expect(warnings).toEqual([]);
  const withLines = [...frames.values()].filter((text) => /:\d/.test(text));
  expect(withLines.length / addresses.length).toBeGreaterThan(0.8);
  const excess = wrong.slice(Math.floor(addresses.length * tolerance));
  expect(excess.slice(0, 5).map((address) => [address.toString(16), frames.get(address)])).toEqual(
    [],
  );
}

const TOOLS = ['llvm-symbolizer', 'addr2line', 'readelf', 'objcopy'];

describeWith([...TOOLS, 'gcc', 'g++', 'clang', 'ld.lld'], 'compiled programs', () => {
  const folder = scratchFolder();
  let builds = 0;
  /** Runs a tool whose last argument is the new file that it writes. */
  function make(command) {
    const output = join(folder, `build-${++builds}`);
    const [tool, ...args] = command.split(' ');
    execFileSync(tool, [...args, output], { cwd: folder, stdio: 'pipe' });
    return output;
  }
  beforeAll(() => {
    writeFileSync(join(folder, 'main.c'), cProgram(40));
    writeFileSync(join(folder, 'shapes.cpp'), cppProgram('shapes', 1));
  });

  test.each([
    ...[2, 3, 4, 5].flatMap((version) => [`gcc -gdwarf-${version}`, `clang -gdwarf-${version}`]),

    'gcc -gdwarf64',
    'clang -gdwarf64',
    'gcc -O0',
    'gcc -no-pie',
    'gcc -shared -fPIC',
    'gcc -m32',
    'gcc -m32 -gdwarf-3 -no-pie',
    'clang -m32',
    'gcc -flto -rdynamic',
    'clang -flto -rdynamic -fuse-ld=lld',
    'clang -gdwarf-aranges',
    'clang -gline-tables-only',
    'clang -ffunction-sections -Wl,--gc-sections -fuse-ld=lld',
    'gcc -ffunction-sections -Wl,--gc-sections',
    'gcc -Wl,--emit-relocs',
    'gcc -gz=zlib',
    'gcc -c -fno-reorder-functions -fno-reorder-blocks-and-partition',
    'gcc -c -m32 -fno-pic -gz=zlib -fno-reorder-functions -fno-reorder-blocks-and-partition',
    ...['x86_64', 'aarch64', 'arm', 'powerpc64le', 's390x'].map(
      (machine) => `clang -c --target=${machine}-linux-gnu -Dcold=used`,
    ),
  ])('C from %s', (flags) =>
    expectAgreement(make(`${flags.replace(/ |$/, ' -g -O2 ')} main.c -o`)),
  );

  // Here gcc describes a cold part twice, and both tools lose the call that is inlined at its start.
  test('C from gcc -gdwarf-2 -gstrict-dwarf', () =>
    expectAgreement(make('gcc -O2 -gdwarf-2 -gstrict-dwarf main.c -o'), { tolerance: 0.02 }));

  test.each([
    'g++ -gdwarf-3',
    'g++ -gdwarf-4 -fdebug-types-section',
    'g++ -gdwarf-5 -flto',
    'clang++ -gdwarf-4',
    'clang++ -gdwarf-5 -fuse-ld=lld',
  ])('C++ from %s', (flags) => expectAgreement(make(`${flags} -O2 -shared -fPIC shapes.cpp -o`)));

  describe('a program of C from clang and C++ from gcc', () => {
    let twin;
    beforeAll(() => {
      const object = make('clang -g -O2 -c main.c -o');
      twin = make(`g++ -g -O2 shapes.cpp ${object} -o`);
    });

    test('in which .debug_aranges lists one unit', () => expectAgreement(twin));

    test.each([
      '--remove-section=.debug_aranges',
      '--compress-debug-sections=zlib',
      '--compress-debug-sections=zlib-gnu',
      '--compress-debug-sections=zstd',
      '--only-keep-debug',
    ])('after objcopy %s', (flag) => expectAgreement(make(`objcopy ${flag} ${twin}`), { twin }));

    test('with a separate debug file', () => {
      const debug = make(`objcopy --only-keep-debug ${twin}`);
      return expectAgreement(make(`objcopy --strip-debug --add-gnu-debuglink=${debug} ${twin}`));
    });
  });
});

const LIBC = '/lib/x86_64-linux-gnu/libc.so.6';

describeWith([...TOOLS, LIBC, '/var/lib/dpkg/info/libc6-dbg:amd64.list'], "Debian's glibc", () => {
  test('with libc6-dbg', () => {
    const notes = execFileSync('readelf', ['--notes', LIBC], { encoding: 'utf8' });
    const [, first, rest] = /Build ID: (..)(\w+)/.exec(notes);
    const symbols = `/usr/lib/debug/.build-id/${first}/${rest}.debug`;
    return expectAgreement(realpathSync(LIBC), { symbols, count: 40_000 });
  });
});
