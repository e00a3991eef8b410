export const TOO_SHORT =
  'This recording is too short to tell a leak from garbage: the collector did not finish two sweeps of it, so most live bytes may be garbage that it had not reached.';

export const HOW_TO_RECORD_LEAKS =
  'To tell, call collectgarbage() twice just before misc.memprof.stop(), or record for longer: ' +
  'until the program has allocated at least three times what collectgarbage("count") shows.';
