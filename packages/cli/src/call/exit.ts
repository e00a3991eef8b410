import { LjprofError } from '@ljprof/base';
import { systemCode } from '@ljprof/node';
import { complain } from '../terminal/messages';
import { standardError } from '../terminal/terminal';

const NO_RESULT = 1;
export const WRONG_CALL = 2;
export const PAST_THRESHOLD = 3;

function statusOf(error: unknown, wrongCall: number): number {
  if (error instanceof LjprofError) {
    // The reader has had enough, as `head` does.
    if (error.code === 'write-failed' && systemCode(error.cause) === 'EPIPE') return 0;
    complain(error.message);
    return error.code === 'bad-option' ? wrongCall : NO_RESULT;
  }
  if (error instanceof RangeError && /allocat|memory/i.test(error.message)) {
    // WebAssembly reserves 10 GiB of addresses, though it uses few of them.
    const advice = '; under `ulimit -v`, set NODE_OPTIONS=--disable-wasm-trap-handler';
    complain(`out of memory${error.message.startsWith('WebAssembly') ? advice : ''}`);
  } else {
    standardError().write(
      `ljprof: this is a bug in ljprof; please report it\n${(error as Error)?.stack ?? error}\n`,
    );
  }
  return NO_RESULT;
}

/** Runs a program to its exit status. A failure becomes one line on standard error. */
export function runToExit(program: () => Promise<number | void>, wrongCall = WRONG_CALL): void {
  program().then(
    (status) => (process.exitCode = status ?? 0),
    (error) => (process.exitCode = statusOf(error, wrongCall)),
  );
}
