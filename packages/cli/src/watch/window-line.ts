import { formatCount, formatShare, printable } from '@ljprof/base';
import { loadOf } from '@ljprof/formats';
import type { ProfileWindow } from '@ljprof/node';
import { formatLocalTime, lineTotals, type Profile, topFunctions, totalOf } from '@ljprof/profile';

/** The Lua function with the most samples, those in the C that it calls included; or a native one that has more. */
function hottestOf(profile: Profile): [name: string, samples: number] | undefined {
  const totals = new Map<string, number>();
  for (const { frame, self } of lineTotals(profile))
    totals.set(frame.name, (totals.get(frame.name) ?? 0) + self);
  for (const { frame, self } of topFunctions(profile).slice(0, 1))
    if (frame.kind !== 'lua') totals.set(frame.name, self);
  return [...totals].sort((a, b) => b[1] - a[1])[0];
}

/** When, which server, how busy, and with what. */
export function windowLine({ address, startTime, duration, profile, path }: ProfileWindow): string {
  const { busy, requestsPerSecond } = loadOf([profile]);
  const hottest = hottestOf(profile);
  const fields = [
    formatLocalTime(startTime),
    address,
    `${(duration / 1000).toFixed(duration < 1000 ? 2 : 1)} s`,
    `busy ${formatShare(busy, 1)}`,
    requestsPerSecond !== undefined && `${formatCount(requestsPerSecond)} requests/s`,
    hottest && `${formatShare(hottest[1], totalOf(profile, 'samples'))} in ${hottest[0]}`,
    path && printable(path),
  ];
  return `${fields.filter(Boolean).join('  ')}\n`;
}
