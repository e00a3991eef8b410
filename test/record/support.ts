import { Writable } from 'node:stream';
import { recordProfile, writeProfile } from '../../packages/node/src/library';

/** The profile's stacks as folded text has them, and `share` of those that match a pattern. */
export async function stacksOf(profile) {
  let text = '';
  const sink = new Writable({ write: (piece, _, done) => done(void (text += piece)) });
  await writeProfile(profile, sink, { format: 'folded' });
  const stacks = [...text.matchAll(/^(.*) (\d+)$/gm)].map(([, stack, count]) => [stack, +count]);
  const count = (pattern) =>
    stacks.reduce((sum, [stack, n]) => sum + (pattern.test(stack) ? n : 0), 0);
  return { text, count, share: (pattern) => count(pattern) / count(/^/) };
}

/** Records until about so many samples have come, however loaded the machine is. */
export function recordSamples(target, samples, options = {}) {
  const controller = new AbortController();
  const { bytesPerSample = 60, ...rest } = options;
  return recordProfile(target, {
    seconds: 60,
    interval: 2,
    sources: false,
    signal: controller.signal,
    onProgress: ({ fetchedBytes }) => fetchedBytes > samples * bytesPerSample && controller.abort(),
    ...rest,
  });
}

export function expectNear(actual, expected, tolerance) {
  expect(actual).toBeGreaterThan(expected - tolerance);
  expect(actual).toBeLessThan(expected + tolerance);
}
