import type { Frame } from '@ljprof/profile';

/** The width of some text, in pixels. */
export type Measure = (text: string) => number;

const ELLIPSIS = '…';
/** No label shows more, so the rest of a huge name is never measured. */
const LONGEST_LABEL = 600;
const FEWEST_CHARACTERS = 3;

let segmenter: Intl.Segmenter | undefined;

/** What a reader takes for one character: a grapheme, or an escaped byte. */
function charactersOf(text: string): string[] {
  return text.split(/(\\x[0-9A-F]{2})/).flatMap((part, index) => {
    if (index % 2 === 1) return part;
    // Intl is slow to start, and most names are ASCII.
    if (/^[ -~]*$/.test(part)) return [...part];
    segmenter ??= new Intl.Segmenter();
    return Array.from(segmenter.segment(part), ({ segment }) => segment);
  });
}

/** The longest start of `text` that fits with an ellipsis and `ending` after it, if any does. */
function cut(text: string, ending: string, room: number, measure: Measure): string {
  const characters = charactersOf(text.slice(0, LONGEST_LABEL));
  // The slice itself may have cut an escape, which then reads as up to three characters.
  if (text.length > LONGEST_LABEL) characters.splice(-3);
  const keeping = (count: number): string =>
    characters.slice(0, count).join('') + ELLIPSIS + ending;
  let fitting = 0;
  for (let tooMany = characters.length; tooMany - fitting > 1;) {
    const middle = (fitting + tooMany) >> 1;
    if (measure(keeping(middle)) <= room) fitting = middle;
    else tooMany = middle;
  }
  return fitting < FEWEST_CHARACTERS ? '' : keeping(fitting);
}

function fits(text: string, room: number, measure: Measure): boolean {
  return text.length <= LONGEST_LABEL && measure(text) <= room;
}

/** The text, cut at its end if it is too wide; empty if too little would be left. */
export function fitText(text: string, room: number, measure: Measure): string {
  return fits(text, room, measure) ? text : cut(text, '', room, measure);
}

function baseNameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1) || path;
}

function withoutExtension(name: string): string {
  return name.replace(/(?<=.)\.lua(?=(:\d+)?$)/, '');
}

/** Ever shorter ways to write a name, each of which gives up what says least. */
function spellingsOf({ kind, name, functionName, file, source }: Frame): string[] {
  if (kind === 'native') return [name, name.replace(/^(?:\w+::)+/, '')];
  if (kind === 'group') return [name, baseNameOf(name), withoutExtension(baseNameOf(name))];
  if (file === undefined || source !== undefined) return [name];
  const baseName = baseNameOf(file);
  const withoutFolders = name.replace(file, () => baseName);
  if (kind === 'trace') return [name, withoutFolders, withoutFolders.replace(baseName, '')];
  return [name, withoutFolders, functionName ?? withoutExtension(withoutFolders)];
}

/** As much of a frame's name as fits. A Lua function's line is the last thing to go. */
export function fitName(frame: Frame, room: number, measure: Measure): string {
  const spellings = spellingsOf(frame);
  const whole = spellings.find((spelling) => fits(spelling, room, measure));
  if (whole !== undefined) return whole;
  const shortest = spellings[spellings.length - 1];
  const line = `:${frame.line}`;
  const hasLine = frame.kind === 'lua' && shortest.endsWith(line);
  const withLine = hasLine && cut(shortest.slice(0, -line.length), line, room, measure);
  return withLine || cut(shortest, '', room, measure);
}
