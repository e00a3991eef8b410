// The stream of a heap snapshot.
import { diffProfiles, totalOf } from '@ljprof/profile';
import { writeHeapSnapshot } from '../../packages/formats/src/exports/heapsnapshot';
import { readProfile } from '../../packages/node/src/library';
import { smallSnapshot } from '../../test/support/heap-stream';
import { checkOutput } from '../check-output';

export default {
  name: 'snapshot',
  seeds: (): Uint8Array[] => [smallSnapshot(), smallSnapshot(1)],

  /** The paths must have each object once, as the exported graph has. */
  async run(input: Uint8Array): Promise<void> {
    const profile = await readProfile(input, { heapGraph: true });
    checkOutput(profile);
    if (profile.kind !== 'heap') return;
    if (diffProfiles(profile, profile).changes.some(({ before, after }) => before !== after))
      throw new Error('a snapshot differs from itself');
    const { nodes } = JSON.parse([...writeHeapSnapshot(profile, {})].join('')) as {
      nodes: number[];
    };
    const bytes = nodes.reduce((sum, value, at) => sum + (at % 6 === 3 ? value : 0), 0);
    if (bytes !== totalOf(profile))
      throw new Error(`the paths have ${totalOf(profile)} of ${bytes} bytes`);
  },
};
