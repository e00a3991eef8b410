export { Encoder, MEMPROF, SYSPROF } from '../test/support/encoder';
export { seededRandom } from '../test/support/random';
