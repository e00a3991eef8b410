// What `ljprof stacks` prints.
import { formatCount, formatPlural, formatTime } from '@ljprof/base';
import {
  type FiberGroup,
  inputsOf,
  type Profile,
  stillFibersOf,
  waitPlaceOf,
} from '@ljprof/profile';
import type { TextStyle } from '../../text/style';
import { section } from '../heading';
import { namesText, stackLines } from './stack-text';

export function fiberGroupJson({ count, isEstimate, names, request, stack }: FiberGroup): object {
  return {
    count,
    ...(isEstimate && { estimated: true }),
    names,
    request,
    stack: stack.map(({ name }) => name),
  };
}

/** Requests and the program's own fibers come before those of the server. */
function groupsOf(profile: Profile): FiberGroup[] {
  const isOwn = ({ request, stack }: FiberGroup): number =>
    Number(Boolean(request ?? waitPlaceOf(stack).caller));
  return stillFibersOf(profile).sort((a, b) => isOwn(b) - isOwn(a));
}

/** For how many milliseconds the event loop has not turned, if it is stalled. */
function stalledFor(profile: Profile): number | undefined {
  const stall = inputsOf(profile)[0].stalls?.find(({ hasEnded }) => !hasEnded);
  return stall && Math.round(stall.end - stall.start);
}

export function summarizeStacks(profile: Profile): object {
  const [{ instance, serverVersion, runningFiber }] = inputsOf(profile);
  return {
    instance,
    serverVersion,
    running: runningFiber
      ? {
          ...runningFiber,
          stack: runningFiber.stack.map(({ name }) => name),
          stalledMilliseconds: stalledFor(profile),
        }
      : null,
    fibers: groupsOf(profile).map(fiberGroupJson),
  };
}

export function* stacksReport(profile: Profile, style: TextStyle): Iterable<string> {
  const [{ instance = '', serverVersion, runningFiber, engine }] = inputsOf(profile);
  const [groups, stalled] = [groupsOf(profile), stalledFor(profile)];
  const waiting = formatPlural(
    groups.reduce((sum, { count }) => sum + count, 0),
    'waiting fiber',
  );
  yield `${style.bold(instance)}: ${[serverVersion, groups.length > 0 && waiting].filter(Boolean).join(', ')}\n`;
  if (runningFiber) {
    const { request, fiber, stack } = runningFiber;
    const who = [request, fiber && `fiber ${fiber}`].filter(Boolean).join(', ');
    const note = stalled
      ? `  ${style.red(`The event loop has not turned for ${formatTime(stalled)}.`)}\n`
      : '';
    yield section(
      `Running${who && `: ${who}`}`,
      note + stackLines(profile, stack, '    ', style),
      style,
    );
  } else if (engine === 'sampler')
    yield `\n${style.bold('Nothing is running')}: the thread waits for work.\n`;
  for (const { count, isEstimate, names, request, stack } of groups) {
    const named = namesText(
      names.map(
        (each) =>
          each.name + (names.length > 1 && each.count > 1 ? ` (${formatCount(each.count)})` : ''),
      ),
    );
    const title =
      (isEstimate ? 'About ' : '') +
      formatPlural(count, 'fiber') +
      (request ? ` in ${request}` : '') +
      (named && `: ${named}`);
    yield section(title, stackLines(profile, stack, '    ', style), style);
  }
}
