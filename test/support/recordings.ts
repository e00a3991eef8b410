import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { encode, MEMPROF } from './encoder';
import { tarOf } from './tar';

function archive(about, files, data) {
  const sources = Object.keys(files).map((file, at) => ({ file, member: `sources/${at}.lua` }));
  const manifest = { format: 'ljprof', version: 1, ...about, sources };
  const texts = sources.map(({ file, member }) => [member, files[file].join('\n')]);
  return gzipSync(
    tarOf({ 'manifest.json': JSON.stringify(manifest), ...Object.fromEntries(texts), ...data }),
  );
}

/**
 * Writers of recordings into a folder. `files` has the lines of each file, and each of `places` is
 * `[file, the function's first line, the running or allocating line, samples or blocks]`.
 */
export function recordingsIn(folder) {
  const write = (name, bytes) => (writeFileSync(join(folder, name), bytes), name);

  function cpu(name, files, places, { interval = 10, duration = 20_000, day = 1, requests } = {}) {
    const start = Date.UTC(2026, 0, day);
    const lines = ['ljprof samples 1', `start ${start}`, `interval ${interval}`, 'fiber 1 main'];
    let time = 0;
    places.forEach(([file, first, line, samples], at) => {
      lines.push(`chunk ${at + 1} @${file}`, `function ${at + 1} ${at + 1} ${first}`);
      for (let left = samples; left > 0; left--)
        lines.push(`sample ${(time += interval)} 1 ${1000 * interval} 0 I 1 0 ${line} ${at + 1}`);
    });
    const startTime = new Date(start).toISOString();
    const about = { engine: 'jit.profile', startTime, interval, duration, requests };
    const samples = [...lines, `end ${duration}`, ''].join('\n');
    return write(name, archive(about, files, { 'samples.txt': samples }));
  }

  function memory(name, files, places) {
    const symbols = places.map(([file, line], at) => ({
      type: 'lua',
      address: 0x1000 * (at + 1),
      chunk: `@${file}`,
      line,
    }));
    const events = places
      .flatMap(([, , line, blocks], at) => Array(blocks).fill({ lua: symbols[at].address, line }))
      .map((site, at) => ({ type: 'alloc', site, address: 64 * (at + 1), size: 64 }));
    const dump = encode(MEMPROF, symbols, events).bytes;
    return write(name, archive({ engine: 'memprof' }, files, { 'memprof.bin': dump }));
  }
  return { cpu, memory };
}

/** The lines of a file with all but some emptied, as a recording keeps them. Ranges are `[first, last]`. */
export function excerpt(lines, ...ranges) {
  return lines.map((line, at) =>
    ranges.some(([first, last]) => at + 1 >= first && at + 1 <= last)
      ? line.replace(/\s*--.*/, '').replace(/'[^']*'/g, "'...'")
      : '',
  );
}
