import { formatBytes } from '@ljprof/base';
import { bar } from '@ljprof/formats';
import type { Progress } from '@ljprof/node';

/** Work that ends sooner than this shows nothing. */
const QUIET_MS = 400;
const REFRESH_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

function describe({ bytesRead, totalBytes }: Progress, seconds: number): string {
  const speed = `${formatBytes(bytesRead / seconds)}/s`;
  if (!totalBytes) return `Reading ${formatBytes(bytesRead)}, ${speed}`;
  const share = Math.min(1, bytesRead / totalBytes);
  return `Reading ▕${bar(share, 20)}▏ ${Math.floor(100 * share)}% of ${formatBytes(totalBytes)}, ${speed}`;
}

/** Shows a progress line while `work` runs, if standard error is a terminal. */
export async function withProgress<T>(
  work: (onProgress?: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === 'dumb') return work();
  const start = Date.now();
  let nextDraw = start + QUIET_MS;
  let isShown = false;
  try {
    return await work((progress) => {
      const now = Date.now();
      if (now < nextDraw) return;
      nextDraw = now + REFRESH_MS;
      isShown = true;
      stderr.write(
        CLEAR_LINE + describe(progress, (now - start) / 1000).slice(0, (stderr.columns || 80) - 1),
      );
    });
  } finally {
    if (isShown) stderr.write(CLEAR_LINE);
  }
}
