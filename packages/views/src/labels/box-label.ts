import type { Box } from '../graph/boxes';
import type { Graph } from '../graph/graph';
import { figureOf } from './describe';
import { fitName, fitText, type Measure } from './labels';

/** Some text in a box, placed from the box's top left corner to the text's start or end. */
export interface LabelPart {
  readonly text: string;
  readonly role: 'name' | 'figure';
  readonly anchor: 'start' | 'end';
  readonly x: number;
  readonly baseline: number;
}

const PADDING = 4;
const NARROWEST_LABEL = 14;
const FIGURE_GAP = 10;
const BASELINES = { only: 13, upper: 17, lower: 32 };

/** In pixels. A graph of sites has few rows, so it can give each box two lines. */
export function rowHeightOf({ subject }: Graph): number {
  return subject === 'site' ? 42 : 18;
}

/** What a holder's path adds to that of the box above it: `.sessions` beneath `package.loaded.shop`. */
function lastStep({ frame: { name }, parent }: Box): string {
  if (!parent?.parent) return name;
  const above = parent.frame.name;
  const start = [`(${above})`, `${above}: `, above].find((each) => name.startsWith(each));
  if (start) return name.slice(start.length) || name;
  return name.replaceAll(`${above}.`, '.').replaceAll(`${above}[`, '[');
}

function nameOf({ subject }: Graph, box: Box, room: number, measure: Measure): string {
  const { frame, parent } = box;
  if (subject === 'holder' && measure(frame.name) > room)
    return fitText(lastStep(box), room, measure);
  const name = fitName(frame, room, measure);
  // Beneath its file, a site's line alone says where it is.
  const isUnderFile = parent?.frame.kind === 'group' && parent.frame.name === frame.file;
  const line = `:${frame.line}`;
  if (name.includes(line)) return name;
  if (isUnderFile) return measure(line) <= room ? line : name;
  // The lines of one function have nothing else to tell them apart.
  const { kind, functionName, functionLine = frame.line } = frame;
  const isLine = kind === 'lua' && functionName && frame.line !== functionLine;
  return isLine
    ? fitName({ kind, name: functionName + line, line: frame.line }, room, measure)
    : name;
}

/** As much of a box's name as fits, and its figure if there is room. */
export function labelOf(graph: Graph, box: Box, width: number, measure: Measure): LabelPart[] {
  const room = width - 2 * PADDING;
  const text = room < NARROWEST_LABEL ? '' : nameOf(graph, box, room, measure);
  if (text === '') return [];
  const hasTwoLines = rowHeightOf(graph) > BASELINES.lower;
  const baseline = hasTwoLines ? BASELINES.upper : BASELINES.only;
  const name: LabelPart = { text, role: 'name', anchor: 'start', x: PADDING, baseline };
  const figure: LabelPart = { ...name, role: 'figure', text: figureOf(graph, box) };
  const taken = hasTwoLines ? 0 : text === box.frame.name ? measure(text) + FIGURE_GAP : room;
  if (figure.text === '' || taken + measure(figure.text) > room) return [name];
  return hasTwoLines
    ? [name, { ...figure, baseline: BASELINES.lower }]
    : [name, { ...figure, anchor: 'end', x: width - PADDING }];
}

/** What a run of thin boxes says, as far as that fits. */
export function labelOfRun(text: string, width: number, measure: Measure): LabelPart[] {
  const fitted = fitText(text, width - 2 * PADDING, measure);
  return fitted
    ? [{ text: fitted, role: 'name', anchor: 'start', x: PADDING, baseline: BASELINES.only }]
    : [];
}
