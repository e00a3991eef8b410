// A window's file is named after its server and its time: `db1-3301-20261230T031200.000Z+15s.ljprof`.

/** What the name of a window's file says. Times are in milliseconds since 1970. */
export interface WindowName {
  readonly stem: string;
  readonly start: number;
  /** Up to a second late. */
  readonly end: number;
}

const NAME = /^(.+)-(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\d\.\d{3}Z)\+(\d+)s\.ljprof$/;

export function windowName(stem: string, startTime: number, duration: number): string {
  const stamp = new Date(startTime).toISOString().replace(/[-:]/g, '');
  return `${stem}-${stamp}+${Math.round(duration / 1000)}s.ljprof`;
}

export function parseWindowName(name: string): WindowName | undefined {
  const [, stem, year, month, dayAndHour, minute, second, length] = NAME.exec(name) ?? [];
  const start = stem ? Date.parse(`${year}-${month}-${dayAndHour}:${minute}:${second}`) : NaN;
  return Number.isNaN(start)
    ? undefined
    : { stem, start, end: start + 1000 * Number(length) + 500 };
}
