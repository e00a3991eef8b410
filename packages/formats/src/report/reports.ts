import { chosenInfo, type Metric, type Profile } from '@ljprof/profile';
import type { TextStyle } from '../text/style';
import { cpuReport, summarizeCpu } from './cpu';
import { snapshotReport, summarizeSnapshot } from './heap-report';
import { summarizeWall, wallReport } from './latency';
import { memoryReport, summarizeMemory } from './memory';
import { metricReport, summarizeMetric } from './metric-report';

export interface ReportOptions {
  /** Rows in each table. */
  readonly top?: number;
  readonly metric?: Metric;
}

export interface Report {
  /** What `--json` prints. */
  summary(): object;
  /** `groups` is the section of `--by`. */
  text(style: TextStyle, groups?: string): Iterable<string>;
}

const DEFAULT_TOP = 10;
/** The memory report has a table for each metric, so each is shorter. */
const DEFAULT_TOP_OF_MANY = 5;

/** A new kind of profile adds its report here. Until then it gets the tables that suit any metric. */
export function reportOf(profile: Profile, { top: wanted, metric }: ReportOptions): Report {
  const top = wanted ?? DEFAULT_TOP;
  const { name, subject } = chosenInfo(profile, metric);
  if (name === 'samples')
    return {
      summary: () => summarizeCpu(profile, top),
      text: (style, groups) => cpuReport(profile, top, style, groups),
    };
  if (subject === 'holder')
    return {
      summary: () => summarizeSnapshot(profile, top, name),
      text: (style, groups) => snapshotReport(profile, top, style, name, groups),
    };
  if (name === 'wall' && profile.rows.state)
    return {
      summary: () => summarizeWall(profile, top),
      text: (style, groups) => wallReport(profile, top, style, groups),
    };
  if (subject === 'site')
    return {
      summary: () => summarizeMemory(profile, top, metric),
      text: (style, groups) =>
        memoryReport(
          profile,
          wanted ?? (metric ? top : DEFAULT_TOP_OF_MANY),
          style,
          metric,
          groups,
        ),
    };
  return {
    summary: () => summarizeMetric(profile, top, name),
    text: (style, groups) => metricReport(profile, top, style, name, groups),
  };
}
