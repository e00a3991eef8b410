import { NO_STACK, OrderRecorder, RowBuilder, StackBuilder, valuesOf } from '@ljprof/profile';

function frameNamed(name) {
  const place = /^(?:\[trace\] )?(.*\.lua):(\d+)$/.exec(name);
  if (place) {
    const kind = name.startsWith('[trace]') ? 'trace' : 'lua';
    return { kind, name, file: place[1], line: Number(place[2]), functionLine: Number(place[2]) };
  }
  if (name.startsWith('[')) return { kind: 'vm', name };
  return { kind: name.includes('.') ? 'builtin' : 'native', name };
}

/**
 * A CPU profile from lines such as `main;app.lua:3;string.rep 12` or `main;[gc] 3 GC`. A frame's
 * kind follows from its name, and the state is `LFUNC` unless one is given.
 */
export function textProfile(...lines) {
  const frames = new Map();
  const stacks = new StackBuilder();
  const rows = new RowBuilder(['samples']);
  for (const line of lines) {
    const [, names, count, state = 'LFUNC'] = /^(.*) (\d+)(?: ([A-Z]+))?$/.exec(line);
    let stack = NO_STACK;
    for (const name of names.split(';')) {
      if (!frames.has(name)) frames.set(name, frames.size);
      stack = stacks.child(stack, frames.get(name));
    }
    rows.add(rows.row(stack, state), 'samples', Number(count));
  }
  return {
    kind: 'cpu',
    frames: [...frames.keys()].map(frameNamed),
    stacks: stacks.finish(),
    ...rows.finish(),
    dumps: [],
    warnings: [],
  };
}

/** Sorted lines such as `main;app.lua:3 12`, one for each distinct stack that has a value. */
export function stackLines(profile, metric?) {
  const sums = new Map();
  valuesOf(profile, metric).forEach((value, row) => {
    if (value === 0) return;
    const frames = framesOfStack(profile.stacks, profile.rows.stack[row]);
    const names = frames.map((frame) => profile.frames[frame].name).join(';');
    sums.set(names, (sums.get(names) ?? 0) + value);
  });
  return [...sums].map(([names, value]) => `${names} ${value}`).sort();
}

/** A stack's frames, outermost first, as indices into the profile's frames. */
export function framesOfStack(stacks, stack) {
  const frames = [];
  for (let at = stack; at !== NO_STACK; at = stacks.parent[at]) frames.push(stacks.frame[at]);
  return frames.reverse();
}

/** As `textProfile`, and with an order: that of the lines. With `clock`, a sample lasts 10 ms. */
export function orderedProfile(lines, { clock = false, startTime = 0 } = {}) {
  const distinct = [...new Set(lines.map((line) => line.replace(/ \d+( [A-Z]+)?$/, '$1')))];
  const recorder = new OrderRecorder();
  let taken = 0;
  for (const line of lines) {
    const [, names, count, state = ''] = /^(.*) (\d+)( [A-Z]+)?$/.exec(line);
    for (let left = Number(count); left > 0; left--)
      recorder.add(distinct.indexOf(names + state), taken++ * (clock ? 10 : 1));
  }
  const duration = taken * 10;
  return {
    ...textProfile(...lines),
    order: recorder.finish((row) => row, clock ? { length: duration } : undefined),
    ...(clock && { startTime, duration, interval: 10 }),
  };
}
