import { formatCount, formatPlural, formatShare } from '@ljprof/base';
import type { FlushCause, Flushes, TraceMaker } from '@ljprof/profile';

const MOST_MAKERS = 3;
const LEAST_MAKER_SHARE = 0.05;
const MOST_TRACES = 65535;
const RAISE = 8;

function causeText({ cause, limit = 0 }: FlushCause): string {
  const raise = (value: number): string =>
    `\`jit.opt.start('${cause}=${value}')\` raises the limit.`;
  if (cause === 'maxtrace')
    return `too many traces, at the limit of ${formatCount(limit)}. ${limit < MOST_TRACES ? raise(Math.min(RAISE * limit, MOST_TRACES)) : 'That cannot be raised.'}`;
  if (cause === 'maxmcode')
    return `too much machine code, at the limit of ${formatCount(limit)} KiB. ${raise(RAISE * limit)}`;
  return cause === 'limit'
    ? 'too many traces or too much machine code; both limits were near. `maxtrace` and `maxmcode` of `jit.opt.start` raise them.'
    : 'no limit was seen to be near. A call of `jit.flush()` has that effect.';
}

function makerText({ name, traces, isFromStrings, runBy }: TraceMaker, all: number): string {
  const share = `${formatShare(Math.min(traces, all), all)} of the traces`;
  if (!isFromStrings) return `${share} start in ${name}.`;
  const runner = runBy ? `, which ${runBy.name} runs at ${runBy.at}` : '';
  return `${share} start in code that is loaded from strings, such as ${name}${runner}. New code fills any limit in time: load it once, and pass it what varies.`;
}

/** How often compiled code was flushed, and a paragraph for each cause and for the code that made the most traces. */
export function flushTexts({ count, isLowerBound, causes, traces, makers }: Flushes): {
  title: string;
  lines: string[];
} {
  const busiest = makers
    .slice(0, MOST_MAKERS)
    .filter((maker) => maker.traces >= LEAST_MAKER_SHARE * traces);
  const lines = [
    ...causes.map((cause) => `${formatPlural(cause.flushes, 'time')}: ${causeText(cause)}`),
    ...busiest.map((maker) => makerText(maker, traces)),
  ];
  const title = `All compiled code was flushed ${isLowerBound ? 'at least ' : ''}${formatPlural(count, 'time')} during the recording`;
  return { title, lines };
}
