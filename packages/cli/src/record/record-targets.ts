import { LjprofError, printable } from '@ljprof/base';
import { type ProcessTarget, recordTarget, saveRecording, type TargetOptions } from '@ljprof/node';
import type { Address } from '@ljprof/remote';
import { note, warn } from '../terminal/messages';
import { untilInterrupt } from './interrupts';
import { ProgressLine } from './progress-line';
import { askPassword, askYesOrNo, canAsk } from './questions';

function interactive(): Pick<TargetOptions, 'password' | 'confirm'> {
  if (!canAsk()) return {};
  const answers = new Map<string, Promise<boolean>>();
  return {
    password: (user, address) => askPassword(printable(user), address),
    confirm(risk) {
      const answer =
        answers.get(risk) ??
        askYesOrNo(`${risk[0].toUpperCase()}${risk.slice(1)}. Record all the same?`);
      answers.set(risk, answer);
      return answer;
    },
  };
}

/** The password of the environment, or else a way to ask for it. */
export function passwordSource(): TargetOptions['password'] {
  return process.env.LJPROF_PASSWORD ?? interactive().password;
}

export interface Recorded {
  /** The files that were written. */
  readonly paths: string[];
  readonly hasProgramFailed: boolean;
}

/** Records all the targets at once. One that fails is left out. */
export async function recordTargets(
  targets: readonly (Address | ProcessTarget)[],
  paths: readonly string[],
  options: TargetOptions & { readonly strict?: boolean },
): Promise<Recorded> {
  // A launched program has the terminal.
  const line = new ProgressLine(!targets.some((target) => 'command' in target), options.untilStall);
  const asking = interactive();
  const password = passwordSource();
  const outcomes = await untilInterrupt((signal) =>
    Promise.allSettled(
      targets.map((target, index) => {
        const output = paths[index];
        const onProgress: TargetOptions['onProgress'] = (progress) => line.update(index, progress);
        const all = { ...options, ...asking, password, output, signal, onProgress };
        return recordTarget(target, all, async (archive, warnings) => {
          const saved = await saveRecording(archive, output);
          return { path: saved.path, warnings: [...warnings, ...saved.warnings] };
        });
      }),
    ),
  );
  line.clear();

  const saved = outcomes.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
  const failures = outcomes.flatMap((each) =>
    each.status === 'rejected' ? [each.reason as Error] : [],
  );
  const bug = failures.find((error) => !(error instanceof LjprofError));
  const fatal = bug ?? (saved.length === 0 || options.strict ? failures.pop() : undefined);
  for (const error of failures)
    if (error !== bug) warn({ message: `not recorded: ${error.message}` });
  const warnings = saved.flatMap((each) => each.warnings);
  warnings.forEach(warn);
  for (const { path } of saved) note(`wrote ${printable(path)}`);
  if (fatal) throw fatal;
  return {
    paths: saved.map(({ path }) => path),
    hasProgramFailed: warnings.some(({ code }) => code === 'program-failed'),
  };
}
