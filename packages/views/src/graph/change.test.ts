import { diffProfiles } from '@ljprof/profile';
import { textProfile } from '../../../../test/support/text-profile';
import { growthOf, isNoise } from './change';
import { amountsOfFunction } from './function-amounts';
import { buildGraph } from './graph';
import fc from 'fast-check';

/** Sites under one folder, each with some blocks of one size. */
function memoryProfile(sites) {
  const profile = textProfile(...sites.map(([blocks], index) => `dir;a.lua:${index} ${blocks}`));
  const alloc_objects = profile.values.samples;
  const alloc_space = alloc_objects.map((blocks, row) => blocks * sites[row][1]);
  return { ...profile, kind: 'memory', values: { alloc_space, alloc_objects } };
}

const cpuProfile = (sites) =>
  textProfile(...sites.map(([count], index) => `main;f${index % 2};f${index} ${count}`));

test.each([cpuProfile, memoryProfile])(
  'the graph and the table agree on noise: %p',
  (profileOf) => {
    const side = fc.array(fc.tuple(fc.nat(400), fc.constantFrom(16, 100, 4096)), { maxLength: 6 });
    const verdicts = new Set();
    fc.assert(
      fc.property(side, side, fc.boolean(), (first, second, absolute) => {
        const [baseline, profile] = [profileOf(first), profileOf(second)];
        const graph = buildGraph(profile, { baseline, absolute });
        for (const change of diffProfiles(baseline, profile, { absolute }).changes) {
          const entry = amountsOfFunction(graph, change);
          expect(growthOf(graph, entry, 'self')).toBeCloseTo(change.after - change.before, 9);
          expect(isNoise(graph, entry, 'self')).toBe(change.noise);
          verdicts.add(change.noise);
        }
      }),
      { seed: 7, numRuns: 200 },
    );
    expect(verdicts.size).toBe(2);
  },
);
