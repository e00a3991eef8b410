import { DumpAggregator, DumpDecoder } from '@ljprof/dump';

/** The profile of one recording, with no I/O and no naming passes. */
export function aggregate(chunks, options = {}) {
  const aggregator = new DumpAggregator({ name: 'dump.bin', heapAnalysis: true, ...options });
  const decoder = new DumpDecoder(aggregator);
  for (const chunk of chunks) decoder.push(chunk);
  decoder.end();
  return aggregator.takeFinished()[0].profile;
}
