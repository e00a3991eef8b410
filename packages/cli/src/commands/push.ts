import { formatAmount, printable } from '@ljprof/base';
import { chosenInfo, totalOf } from '@ljprof/profile';
import { pushProfile, targetOf } from '@ljprof/remote';
import { defineCommand, usageError } from '../call/command';
import { checkNumber, INTERVAL_OPTION, METRIC_OPTION, PROFILE_OPTIONS } from '../call/options';
import { loadProfile } from '../input/load';
import { note, warn } from '../terminal/messages';

function parseLabels(pairs: readonly string[] = []): Record<string, string> {
  const labels = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw usageError(`--label takes NAME=VALUE, not "${printable(pair)}"`);
    if (labels.has(name)) throw usageError(`the label ${printable(name)} is given twice`);
    labels.set(name, value);
  }
  return Object.fromEntries(labels);
}

export const push = defineCommand({
  name: 'push',
  operands: 'DUMP...',
  summary: 'Send a profile to Grafana Pyroscope',
  options: {
    url: {
      type: 'string',
      demandOption: true,
      describe:
        "Pyroscope's address. Credentials come from PYROSCOPE_BASIC_AUTH_USER and PYROSCOPE_BASIC_AUTH_PASSWORD, or PYROSCOPE_AUTH_TOKEN",
    },
    service: { type: 'string', demandOption: true, describe: 'The service to file it under' },
    label: { type: 'string', array: true, describe: 'NAME=VALUE, to select it by; repeatable' },
    tenant: { type: 'string', describe: 'The tenant, on a server that has several' },
    timeout: {
      type: 'number',
      describe: 'Seconds to wait for each answer; 30 by default',
      coerce: checkNumber('timeout', 'a number of seconds above 0', (value) => value > 0),
    },
    metric: { ...METRIC_OPTION.metric, describe: 'One to send beside alloc_* and inuse_*' },
    ...INTERVAL_OPTION,
    ...PROFILE_OPTIONS,
  },
  examples: [['push cpu.bin --url http://localhost:4040 --service shop --label env=prod', '']],
  async run(args) {
    const { url, service, tenant, metric, interval } = args;
    const timeout = args.timeout && args.timeout * 1000;
    const options = { url, service, tenant, metric, interval, timeout };
    const labels = parseLabels(args.label);
    // A wrong call should not have to wait for the dumps to be read.
    const { origin } = targetOf({ ...options, labels }).url;

    const profile = await loadProfile(args.operands, args, { oneMetric: true });
    const { parts } = await pushProfile(profile, { ...options, labels, onWarning: warn });
    if (parts === 0) return note('the profile is empty, so nothing was sent');
    const amount = formatAmount(totalOf(profile), chosenInfo(profile).unit);
    const what = profile.kind === 'cpu' ? amount : `${amount} of allocations`;
    note(
      `sent ${what} to ${origin} as ${printable(service)}${parts > 1 ? `, in ${parts} parts` : ''}`,
    );
  },
});
