// What a range of a memory recording says of leaks. The suspects of adjacent ranges add up.
import type {
  LeakFindings,
  RecordingVerdict,
  Stretch,
  SuspectSite,
} from '../../model/leak-findings';
import type { Metric, Order, Profile } from '../../model/profile';
import { sumsBySite } from '../../model/site-sums';

const stretchOf = ({ from, to, length }: Order): Stretch =>
  length > 0 ? { from: from / length, to: to / length } : { from: 0, to: 1 };

const overlapOf = (a: Stretch, b: Stretch): number =>
  Math.max(0, Math.min(a.to, b.to) - Math.max(a.from, b.from));

function verdictIn(verdict: RecordingVerdict, range: Stretch, isEmpty: boolean): RecordingVerdict {
  if (!verdict.conclusive || (range.from === 0 && range.to === 1)) return verdict;
  const judged = verdict.stretches.reduce((sum, stretch) => sum + overlapOf(stretch, range), 0);
  return judged === 0 || isEmpty
    ? { ...verdict, conclusive: false, judged: 0, cause: 'range' }
    : { ...verdict, judged: Math.min(1, judged / (range.to - range.from)) };
}

/** Spreads an amount evenly over the time in which a suspect grew. Rounding each end keeps the sum. */
function grownIn(range: Stretch, whole: Stretch, suspect: SuspectSite, amount: number): number {
  const growth = overlapOf(suspect, whole);
  const upTo = (to: number): number =>
    Math.round((amount * overlapOf(suspect, { from: whole.from, to })) / (growth || 1));
  return upTo(range.to) - upTo(range.from);
}

export function findingsInRange(leaks: LeakFindings, whole: Profile, part: Profile): LeakFindings {
  const [before, range] = [whole, part].map(({ order }) => stretchOf(order as Order));
  const scaler = (metric: Metric): ((name: string, amount: number) => number) => {
    const [all, some] = [whole, part].map((profile) => sumsBySite(profile, metric));
    return (name, amount) => Math.round((amount * (some.get(name) ?? 0)) / (all.get(name) || 1));
  };
  const [bytesOf, blocksOf] = [scaler('survived_space'), scaler('survived_objects')];
  const suspects = leaks.suspects.map((suspect) => {
    const { name } = whole.frames[suspect.frame];
    // No metric counts the blocks of a young suspect, nor what one block gained.
    const hasSurvivors = suspect.shape === 'blocks' && suspect.moreToRecord === undefined;
    const [bytes, blocks] = hasSurvivors
      ? [bytesOf(name, suspect.bytes), blocksOf(name, suspect.blocks)]
      : [suspect.bytes, suspect.blocks].map((amount) => grownIn(range, before, suspect, amount));
    return { ...suspect, bytes, blocks };
  });
  const isEmpty = part.rows.stack.length === 0;
  return {
    ...leaks,
    recordings: leaks.recordings.map((verdict) => verdictIn(verdict, range, isEmpty)),
    suspects: suspects.filter(({ bytes }) => bytes > 0),
  };
}
