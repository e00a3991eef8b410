import {
  addDumpInfo,
  findLeaks,
  type Growth,
  isComplete,
  type Suspect,
  type HeapTimeline,
  type MemprofInfo,
  type Metric,
  metricsOf,
  type Profile,
  type SizeClass,
  siteTotals,
  totalOf,
} from '@ljprof/profile';

type ByMetric<T> = Readonly<Partial<Record<Metric, T>>>;

export interface SiteRow {
  readonly name: string;
  readonly value: number;
  readonly file?: string;
  readonly line?: number;
}

/** What `report --json` prints for a memory profile. */
export interface MemorySummary {
  readonly kind: 'memory';
  readonly complete: boolean;
  /** This and the next two are those of `findLeaks`. */
  readonly conclusive: boolean;
  readonly suspects: readonly Suspect[];
  readonly growth?: readonly Growth[];
  readonly totals: ByMetric<number>;
  readonly sites: ByMetric<readonly SiteRow[]>;
  readonly sizes?: readonly SizeClass[];
  readonly timeline?: HeapTimeline;
}

/** The totals of all the dumps, which no filter changes. Folded text has none. */
export function memprofTotals({ dumps }: Profile): MemprofInfo | undefined {
  return dumps.length > 0 ? (addDumpInfo(dumps) as MemprofInfo) : undefined;
}

export function sitesBy(profile: Profile, metric: Metric, top: number): SiteRow[] {
  return siteTotals(profile, metric, top).map(({ frame: { name, file, line }, self }) => ({
    name,
    value: self,
    file,
    line,
  }));
}

export function summarizeMemory(profile: Profile, top: number, only?: Metric): MemorySummary {
  const metrics = metricsOf(profile);
  const leaks = profile.leaks && profile.values.survived_space && findLeaks(profile);
  return {
    kind: 'memory',
    complete: isComplete(profile),
    conclusive: leaks?.conclusive ?? false,
    suspects: leaks?.suspects.slice(0, top) ?? [],
    growth: leaks?.growth,
    totals: Object.fromEntries(metrics.map((metric) => [metric, totalOf(profile, metric)])),
    sites: Object.fromEntries(
      (only ? [only] : metrics).map((metric) => [metric, sitesBy(profile, metric, top)]),
    ),
    sizes: profile.heap?.sizes,
    timeline: profile.heap?.timeline,
  };
}
