// The options that say where in Pyroscope a profile goes.

import { printable } from '@ljprof/base';
import type { PushOptions } from '@ljprof/remote';
import { type Arguments, type OptionTable, usageError } from './command';
import { checkNumber } from './options';

export const PUSH_OPTIONS = {
  url: {
    type: 'string',
    describe:
      "Pyroscope's address. Credentials come from PYROSCOPE_BASIC_AUTH_USER and PYROSCOPE_BASIC_AUTH_PASSWORD, or PYROSCOPE_AUTH_TOKEN",
  },
  service: { type: 'string', describe: 'The service to file it under' },
  label: { type: 'string', array: true, describe: 'NAME=VALUE, to select it by; repeatable' },
  tenant: { type: 'string', describe: 'The tenant, on a server that has several' },
  timeout: {
    type: 'number',
    describe: 'Seconds to wait for each answer; 30 by default',
    coerce: checkNumber('timeout', 'a number of seconds above 0', (value) => value > 0),
  },
} as const satisfies OptionTable;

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

export function pushOptionsOf(args: Arguments<typeof PUSH_OPTIONS>): PushOptions {
  const { url, service, tenant, timeout } = args;
  if (url === undefined || service === undefined)
    throw usageError('a push needs both --url and --service');
  return {
    url,
    service,
    tenant,
    labels: parseLabels(args.label),
    timeout: timeout && 1000 * timeout,
  };
}
