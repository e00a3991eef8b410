// What `ljprof record` itself makes a server allocate is no part of the server's profile.
import { type Frame, isInAgent, type Profile, restack } from '@ljprof/profile';

/** The agent's chunk that answers each request. */
const SESSION = 'ljprof/session';
/** A piece of the code that each request evaluates. A console names that chunk by its text. */
const DISPATCH = 'attendant.storage[';
const CONSOLE = /^builtin\/box\/console\.lua$|^lbox_console_/;

/**
 * Code that serves the agent, but may work for the program too, with the most blocks that it makes for
 * each that the session's busiest line does. iproto gives all that it evaluates the one name `eval`.
 */
const SHARED: readonly (readonly [RegExp, number])[] = [
  [/^json_(?:en|de)code$|^lbox_fiber_|^luaT_newthread|^lj_cf_(?:newproxy|rawset)$/, 4],
  [/^builtin\/(?:buffer|compat|digest|internal\.utils|socket)\.lua$/, 20],
  [/^(?:eval|execute_lua_eval|json_new|lbox_stat_net_call|\[unknown\])$/, 20],
  // Without sources, the code of a request is known only by its digest.
  [/^\[string [0-9a-f]+\]$/, 4],
  [/^lbox_(?:slab|runtime)_info$/, Infinity],
];
/** Requests and replies are short while a recording runs, so larger blocks are the program's. */
const LARGEST_MEAN_SHARED_BLOCK = 4096;

const placeOf = ({ kind, name, file = '' }: Frame): string => (kind === 'native' ? name : file);

/** A memory recording less the sites of the agent, and those that did no more than serve it. */
export function withoutOwnSites(profile: Profile): Profile {
  const { frames, stacks, rows, leaks } = profile;
  const { alloc_objects: blocks, alloc_space: bytes } = profile.values;
  if (!blocks || !bytes) return profile;
  const frameOf = (row: number): Frame => frames[stacks.frame[rows.stack[row]]];
  const requests = blocks.reduce(
    (most, count, row) => (frameOf(row).file === SESSION ? Math.max(most, count) : most),
    0,
  );
  const suspects = leaks?.suspects.filter(({ frame }) => !isInAgent(frames[frame])) ?? [];
  const undecided = leaks?.undecided.filter(({ frame }) => !isInAgent(frames[frame])) ?? [];
  const accused = new Set([...suspects, ...undecided].map(({ frame }) => frames[frame].name));

  function isOwn(row: number, count: number, size: number): boolean {
    const frame = frameOf(row);
    if (isInAgent(frame)) return true;
    if (accused.has(frame.name)) return false;
    if (frame.source?.includes(DISPATCH) || CONSOLE.test(placeOf(frame))) return true;
    const [, most = 0] = SHARED.find(([pattern]) => pattern.test(placeOf(frame))) ?? [];
    return count <= most * requests && size <= LARGEST_MEAN_SHARED_BLOCK * count;
  }

  const kept = [...blocks.keys()].filter((row) => !isOwn(row, blocks[row], bytes[row]));
  if (kept.length === blocks.length) return profile;
  return {
    ...restack(profile, { rows: kept }),
    ...(leaks && { leaks: { ...leaks, suspects, undecided } }),
  };
}
