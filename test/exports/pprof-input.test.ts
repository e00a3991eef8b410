import { topFunctions, readProfile } from '../../packages/node/src/library';
import { testData } from '../support/files';
import { describeWith } from '../support/tools';
import { PPROF_TOOLS, readPprof } from './readers/pprof';

describeWith(PPROF_TOOLS, "Go's own profiles have the figures that Go gives them", () => {
  test.each([
    ['cpu', 'samples'],
    ['heap', 'alloc_space'],
    ['heap', 'alloc_objects'],
    ['heap', 'inuse_space'],
    ['mutex', 'contentions'],
  ])('%s, %s', async (name, metric) => {
    const file = testData('pprof', `go-${name}.pb.gz`);
    const theirs = await readPprof(file, '-symbolize=none', `-sample_index=${metric}`);
    const ours = topFunctions(await readProfile(file), metric).filter(({ self }) => self > 0);
    expect(ours.length).toBeGreaterThan(0);
    expect(new Map(ours.map(({ frame, self }) => [frame.name, self]))).toEqual(theirs);
  });
});
