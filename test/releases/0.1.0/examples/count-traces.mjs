// Samples for each trace number, from the raw events.
// node examples/count-traces.mjs [DUMP]
import { readEvents } from 'ljprof';

const counts = new Map();
for await (const event of readEvents(
  process.argv[2] ?? new URL('shop-cpu.bin.gz', import.meta.url),
)) {
  if (event.type !== 'sample' || !event.trace) continue;
  const trace = `trace ${event.trace.number} at ${event.trace.name}`;
  counts.set(trace, (counts.get(trace) ?? 0) + 1);
}
for (const [trace, count] of [...counts].sort((a, b) => b[1] - a[1]).slice(0, 5))
  console.log(count, trace);
