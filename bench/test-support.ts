export { Encoder, MEMPROF, SYSPROF } from '../test/support/encoder';
export { seededRandom } from '../test/support/random';
export { evaluate } from '../test/support/console';
export { tarOf } from '../test/support/tar';
