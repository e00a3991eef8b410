import { DumpAggregator, DumpDecoder, PatientDecoder } from '@ljprof/dump';
import { checkOutput } from '../check-output';
import { smallDumps } from '../small-dumps';

export default {
  name: 'dump',
  seeds: smallDumps,

  /** The aggregators, fed in chunks, must see as many events as the event decoder does in one. */
  run(input: Uint8Array): void {
    const aggregator = new DumpAggregator({
      name: 'input',
      heapAnalysis: true,
      exactAddresses: input.length % 4 === 0,
    });
    const chunked = new DumpDecoder(aggregator);
    const size = 1 + (input.length % 97);
    for (let at = 0; at < input.length; at += size) chunked.push(input.subarray(at, at + size));
    chunked.end();

    let counted = 0;
    const profiles = aggregator.takeFinished().map(({ profile }) => profile);
    for (const profile of profiles) {
      const [info] = profile.dumps;
      counted +=
        info.kind === 'sysprof' ? info.samples : info.allocations + info.reallocations + info.frees;
      checkOutput(profile);
    }

    const decoder = new PatientDecoder();
    const events = [...decoder.push(input), ...decoder.end()];
    const ofKind = events.filter(
      ({ type }) => (type === 'sample') === (profiles[0].kind === 'cpu'),
    );
    if (ofKind.length !== counted)
      throw new Error(`${counted} events were counted, of ${ofKind.length}`);
  },
};
