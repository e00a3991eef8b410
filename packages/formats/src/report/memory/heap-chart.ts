import { formatBytes } from '@ljprof/base';
import type { HeapTimeline } from '@ljprof/profile';
import { resample } from '@ljprof/views';
import { areaChart } from '../../text/charts';
import type { TextStyle } from '../../text/style';

const HEIGHT = 6;
const WIDEST = 64;
const LABEL_WIDTH = 11;

/** Live bytes over the recording, with the peak as its top. */
export function heapChart({ time, live, peak }: HeapTimeline, style: TextStyle): string {
  const width = Math.max(24, Math.min(WIDEST, style.width - LABEL_WIDTH - 3));
  const end = time[time.length - 1];
  const values = resample(time, live, width, Math.max);
  values[Math.min(width - 1, Math.floor((peak.time / end) * width))] = peak.live;

  const lines = areaChart(values, peak.live, HEIGHT).map((line, index) => {
    const axis = index === 0 ? `${formatBytes(peak.live)} ┤` : '│';
    return style.dim(axis.padStart(LABEL_WIDTH + 2)) + style.cyan(line.trimEnd());
  });
  lines.push(
    style.dim(
      `${'0 └'.padStart(LABEL_WIDTH + 2)}${` ${formatBytes(end)} allocated`.padStart(width, '─')}`,
    ),
  );
  return lines.map((line) => `${line}\n`).join('');
}
