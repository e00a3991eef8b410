import { OrderRecorder } from '@ljprof/profile';
import { textProfile } from './text-profile';

/**
 * A recording with a clock, sampled every 4 ms. Each sample is `[stack, time]`, in milliseconds, and
 * may end with the name of its server. One stack belongs to one server.
 */
export function timedProfile(samples, duration) {
  const stacks = [...new Set(samples.map(([stack]) => stack))];
  const samplesOf = (stack) => samples.filter(([each]) => each === stack);
  const profile = textProfile(...stacks.map((stack) => `${stack} ${samplesOf(stack).length}`));
  const recorder = new OrderRecorder();
  for (const [stack, time] of samples.toSorted((a, b) => a[1] - b[1])) {
    recorder.add(stacks.indexOf(stack), time);
  }
  return {
    ...profile,
    rows: { ...profile.rows, instance: stacks.map((stack) => samplesOf(stack)[0][2] ?? '') },
    order: recorder.finish((row) => row, { length: duration }),
    interval: 4,
    startTime: Date.UTC(2026, 0, 2, 3, 4, 5),
    duration,
  };
}

/** Samples of one stack, from one time until another. */
export function busy(stack, from, to, instance?) {
  return Array.from({ length: (to - from) / 4 }, (_, n) => [stack, from + 4 * n, instance]);
}
