// A .ljprof recording and a tar of dumps, less their gzip, so that an edit reaches the archive.
import { readProfile } from '../../packages/node/src/library';
import { tarOf } from '../../test/support/tar';
import { checkOutput } from '../check-output';
import { smallDumps } from '../small-dumps';
import { SAMPLES, SOURCE } from '../small-samples';

function recording(engine: string, member: string, data: Uint8Array | string): Uint8Array {
  const manifest = {
    format: 'ljprof',
    version: 1,
    engine,
    serverVersion: 'Tarantool 3.2.1',
    instance: 'storage',
    startTime: '2026-01-01T00:00:00.000Z',
    duration: 100,
    interval: 10,
    cpuTime: 80,
    stoppedBy: 'time',
    sources: [{ file: 'app.lua', member: 'sources/1.lua' }],
  };
  return tarOf({
    'manifest.json': JSON.stringify(manifest),
    'sources/1.lua': SOURCE,
    [member]: data,
  });
}

export default {
  name: 'container',

  seeds(): Uint8Array[] {
    const dumps = smallDumps();
    const [cpu, memory] = ['ljp', 'ljm'].map((magic) =>
      dumps.find((dump) => Buffer.from(dump).includes(magic)),
    );
    return [
      recording('jit.profile', 'samples.txt', SAMPLES),
      recording('sysprof', 'sysprof.bin', cpu),
      recording('memprof', 'memprof.bin', memory),
      tarOf({ 'a.bin': cpu, 'notes.txt': 'Monday\n', 'b.folded': 'main;app.lua:1 3\n' }),
    ];
  },

  async run(input: Uint8Array): Promise<void> {
    checkOutput(await readProfile(input));
  },
};
