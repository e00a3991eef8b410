import { formatBytes } from '@ljprof/base';
import { bar } from '@ljprof/formats';
import type { Progress } from '@ljprof/node';
import { standardError } from './terminal';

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

/** Whether standard error can show a line that is drawn again and again. */
export function hasLiveLine(): boolean {
  return standardError().isTTY === true && process.env.TERM !== 'dumb';
}

export function drawLine(text: string): void {
  standardError().write(CLEAR_LINE + text.slice(0, (standardError().columns || 80) - 1));
}

export function clearLine(): void {
  standardError().write(CLEAR_LINE);
}

/** Shows a progress line while `work` runs. */
export async function withProgress<T>(
  work: (onProgress?: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  const start = Date.now();
  let nextDraw = start + QUIET_MS;
  let isShown = false;
  try {
    return await work((progress) => {
      const now = Date.now();
      if (now < nextDraw || !hasLiveLine()) return;
      nextDraw = now + REFRESH_MS;
      isShown = true;
      drawLine(describe(progress, (now - start) / 1000));
    });
  } finally {
    if (isShown) clearLine();
  }
}
