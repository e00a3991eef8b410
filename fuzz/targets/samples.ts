// What the agent and the sampler write.
import { readProfile } from '../../packages/node/src/library';
import { checkOutput } from '../check-output';
import { CLOCK_SAMPLES, JIT_SAMPLES, SAMPLES, SAMPLES_2, SOURCE } from '../small-samples';

export default {
  name: 'samples',

  seeds: (): Uint8Array[] =>
    [
      SAMPLES,
      CLOCK_SAMPLES,
      SAMPLES_2,
      JIT_SAMPLES,
      SAMPLES.replace('end ', `source app.lua ${SOURCE.replaceAll('\n', '%0A')}\nend `),
    ].map((text) => Buffer.from(text)),

  async run(input: Uint8Array): Promise<void> {
    checkOutput(await readProfile(input));
  },
};
