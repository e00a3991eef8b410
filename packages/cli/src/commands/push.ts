import { formatAmount, printable } from '@ljprof/base';
import { chosenInfo, totalOf } from '@ljprof/profile';
import { pushProfile, targetOf } from '@ljprof/remote';
import { defineCommand, usageError } from '../call/command';
import { INTERVAL_OPTION, METRIC_OPTION, PROFILE_OPTIONS } from '../call/options';
import { PUSH_OPTIONS, pushOptionsOf } from '../call/push-options';
import { loadProfile } from '../input/load';
import { note, warn } from '../terminal/messages';

/** With no zone, a time is local. */
function parseTime(text: string): number | 'now' {
  if (text === 'now') return text;
  const time = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text)
    ? Date.parse(text.replace(' ', 'T'))
    : NaN;
  if (Number.isNaN(time))
    throw usageError('--time takes "now", or a date and time such as 2026-12-30T03:12:00Z');
  return time;
}

export const push = defineCommand({
  name: 'push',
  operands: 'DUMP...',
  summary: 'Send a profile to Grafana Pyroscope',
  options: {
    ...PUSH_OPTIONS,
    url: { ...PUSH_OPTIONS.url, demandOption: true },
    service: { ...PUSH_OPTIONS.service, demandOption: true },
    time: {
      type: 'string',
      describe:
        'The date to give it, or "now"; by default a recording has its own, and a dump that of the push',
      coerce: parseTime,
    },
    metric: { ...METRIC_OPTION.metric, describe: 'One to send beside alloc_* and inuse_*' },
    ...PROFILE_OPTIONS,
    interval: {
      ...INTERVAL_OPTION.interval,
      describe: 'Milliseconds between samples; without it, a dump gives no CPU time',
    },
  },
  examples: [['push cpu.bin --url http://localhost:4040 --service shop --label env=prod', '']],
  async run(args) {
    const { service, metric, interval } = args;
    const options = { ...pushOptionsOf(args), metric, interval };
    // A wrong call should not have to wait for the dumps to be read.
    const { origin } = targetOf(options).url;

    const profile = await loadProfile(args.operands, args, { oneMetric: true });
    const time = args.time === 'now' ? Date.now() : args.time;
    const { parts, warnings } = await pushProfile(profile, { ...options, time, onWarning: warn });
    if (parts === 0) return note('the profile is empty, so nothing was sent');
    const { unit, subject } = chosenInfo(profile);
    const amount = formatAmount(totalOf(profile), unit);
    const what = subject === 'site' ? `${amount} of allocations` : amount;
    if (warnings.some(({ code }) => code === 'already-stored'))
      return note(`${origin} has all ${what} as ${printable(service)}`);
    note(
      `sent ${what} to ${origin} as ${printable(service)}${parts > 1 ? `, in ${parts} parts` : ''}`,
    );
  },
});
