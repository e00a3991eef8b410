import { LjprofError, Numbering, type Warning } from '@ljprof/base';
import type { DumpInfo } from '../../model/dump-info';
import { inputsOf } from '../../model/inputs';
import { addFindings, type LeakFindings, renumberFindings } from '../../model/leak-findings';
import { type Measured, metricsOf, sharedMetrics } from '../../model/metrics';
import type { Frame, Profile, ProfileKind } from '../../model/profile';
import type { AppliedFilter, InputInfo } from '../../model/provenance';
import { Restacker } from '../restack/restacker';
import { sortedBy, sortTables } from './canonical';
import { CommonClock } from './common-clock';
import { FrameTexts, type PartialSum, settleTexts, textsOf } from './frame-texts';

/** A frame's fields that mean something only in the process that was recorded. */
const RUN_SPECIFIC: ReadonlySet<string> = new Set<keyof Frame>([
  'address',
  'isReturnAddress',
  'traceNumbers',
]);

/** The rest of a frame as JSON, spelled the same whoever made the frame. */
function lastingPart(frame: Frame): string {
  const fields = Object.keys(frame).filter((field) => !RUN_SPECIFIC.has(field));
  return JSON.stringify(frame, ['name', ...fields.sort()]);
}

const byName = (info: DumpInfo | InputInfo): string => `${info.name}\0${JSON.stringify(info)}`;

/**
 * Sums profiles of one kind, and holds on to none of them. The result is the same whatever their
 * order, and whether or not some were merged before. It has the metrics that all of them have, VM
 * states if all have them, an order if all have a clock, and no `heap`, which describes one process.
 * Samples are added as they are: `weighSamples` first brings them to one interval.
 */
export class ProfileMerger {
  private readonly frames = new Numbering<string>();
  private readonly sum: Restacker;
  private readonly clock = new CommonClock();
  private readonly texts = new FrameTexts();
  private readonly findings: LeakFindings[] = [];
  private readonly dumps: DumpInfo[] = [];
  private readonly inputs: InputInfo[] = [];
  private readonly filters = new Map<string, AppliedFilter>();
  private readonly warnings = new Map<string, Warning>();
  private readonly kind: ProfileKind;
  /** The metrics that all so far have, with no values. */
  private measured: Measured;

  constructor(first: PartialSum) {
    this.kind = first.kind;
    this.measured = first;
    this.sum = new Restacker([], metricsOf(first));
    this.add(first);
  }

  add(profile: PartialSum): void {
    const shared = sharedMetrics(this.measured, profile);
    if (profile.kind !== this.kind || shared.length === 0) {
      throw new LjprofError('mixed-kinds', 'cannot merge profiles that have no metric in common');
    }
    this.sum.rows.keepMetrics(shared);
    this.measured = {
      metrics: (this.measured.metrics ?? profile.metrics)?.filter(({ name }) =>
        shared.includes(name),
      ),
      values: Object.fromEntries(shared.map((name) => [name, new Float64Array(0)])),
    };
    // A function is one frame for as long as its code is the same, whatever else changed in its file.
    const texts = textsOf(profile);
    const frameOf = profile.frames.map((frame, at) =>
      this.frames.of(`${lastingPart(frame)}\n${texts[at]?.digest ?? ''}`),
    );
    texts.forEach((each, at) => each && this.texts.offer(frameOf[at], each.recorded));
    const rows = this.sum.add(profile, {
      extend: (caller, stack, make) =>
        make.keep(caller, stack, frameOf[profile.stacks.frame[stack]]),
    });
    this.clock.add(profile, rows);
    if (profile.leaks) this.findings.push(renumberFindings(profile.leaks, (at) => frameOf[at]));
    for (const dump of profile.dumps) this.dumps.push(dump);
    for (const input of inputsOf(profile)) this.inputs.push(input);
    for (const filter of profile.filters ?? []) this.filters.set(JSON.stringify(filter), filter);
    for (const warning of profile.warnings) {
      this.warnings.set(JSON.stringify(warning, ['source', 'code', 'message', 'offset']), warning);
    }
  }

  finish(): Profile {
    return settleTexts(this.partialSum());
  }

  /** The sum, to be added to another. */
  partialSum(): PartialSum {
    const { kind, findings, filters } = this;
    const { metrics } = this.measured;
    const sorted = sortedBy(this.frames.values.entries(), ([, key]) => key);
    const frameRank = new Int32Array(sorted.length);
    sorted.forEach(([frame], rank) => (frameRank[frame] = rank));
    const { tables, rowOf } = sortTables(
      { kind, metrics, ...this.sum.finish(), dumps: [], warnings: [] },
      sorted.map(([, key]) => JSON.parse(key.slice(0, key.indexOf('\n'))) as Frame),
      frameRank,
    );
    const renumbered = findings.map((each) => renumberFindings(each, (at) => frameRank[at]));
    const valuesByKey = <T>(map: Map<string, T>): T[] =>
      sortedBy(map, ([key]) => key).map(([, value]) => value);
    return {
      kind,
      ...(metrics && { metrics }),
      ...tables,
      ...this.clock.finish(rowOf),
      ...(findings.length > 0 && { leaks: addFindings(renumbered) }),
      texts: this.texts.ofFrames(sorted.map(([frame]) => frame)),
      dumps: sortedBy(this.dumps, byName),
      inputs: sortedBy(this.inputs, byName),
      ...(filters.size > 0 && { filters: valuesByKey(filters) }),
      warnings: valuesByKey(this.warnings),
    };
  }
}
