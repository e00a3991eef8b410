import {
  chooseMetric,
  compareFunctions,
  type Frame,
  metricInfo,
  metricsOf,
  topFunctions,
} from '@ljprof/profile';
import { PAUSE, prepare, type Writer } from '../writer';

/** What a spreadsheet would take for a formula, a number, a date or a truth value, and the apostrophe that prevents that. */
const NOT_TEXT = /^(?:[\s=+\-@'#$(\d]|\.\d|(?:true|false)$)/i;

/** Where lists are separated by semicolons, one in a name would start a cell of its own. */
function textCell(text: string): string {
  const guarded = (NOT_TEXT.test(text) ? "'" : '') + text.replaceAll(';', '\\x3B');
  return text && `"${guarded.replaceAll('"', '""')}"`;
}

/** The table of functions or sites, with every metric, by the self value of the chosen one. */
export const writeCsv: Writer = function* (profile, options) {
  const chosen = chooseMetric(profile, options.metric);
  const metrics = [...new Set([chosen, ...metricsOf(profile)])];
  const { subject } = metricInfo(profile, chosen);
  const fields = subject === 'site' ? (['self'] as const) : (['self', 'total'] as const);
  yield* prepare(profile);
  const figures = new Map<Frame, number[]>();
  for (const [column, metric] of metrics.entries()) {
    for (const { frame, ...sums } of topFunctions(profile, metric)) {
      const row = figures.get(frame) ?? new Array<number>(metrics.length * fields.length).fill(0);
      fields.forEach((field, at) => (row[column * fields.length + at] = sums[field]));
      figures.set(frame, row);
    }
    yield PAUSE;
  }
  const rows = [...figures].sort(
    ([a, x], [b, y]) =>
      y[0] - x[0] || y[fields.length - 1] - x[fields.length - 1] || compareFunctions(a, b),
  );
  const headings = metrics.flatMap((metric) =>
    subject === 'site' ? metric : fields.map((field) => `${metric}_${field}`),
  );
  // Without this mark, Excel reads what is not ASCII in a local code page.
  if (rows.some(([{ name, file = '' }]) => /[^ -~]/.test(name + file))) yield '\ufeff';
  yield `${[subject, 'kind', 'file', 'line', ...headings].map(textCell).join()}\r\n`;
  for (const [{ name, kind, file = '', line = '' }, row] of rows)
    yield `${[textCell(name), textCell(kind), textCell(file), line, ...row].join()}\r\n`;
};
