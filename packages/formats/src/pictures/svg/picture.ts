import { formatPlural } from '@ljprof/base';
import { findLeaks, listChanges, placedSuspects, type Profile } from '@ljprof/profile';
import {
  buildGraph,
  diffVerdict,
  emptyMessageOf,
  type Graph,
  highlightsOf,
  graphNotices,
  howFoundText,
  mergedInputs,
  leakVerdict,
  suspectSentences,
  suspectTitle,
  summaryOf,
  SURFACES,
  titleOf,
} from '@ljprof/views';
import { PAUSE, prepare, type Writer } from '../../writer';
import { boxesBand } from './boxes';
import { gap, noticeBand, noticesBand, paragraph, titleBand } from './heading';
import { legendBand, listsBand } from './lists';
import { type Band, column, MARGIN, NO_BAND, panel, styleSheet, tooltip } from './shapes';
import { FONT_FAMILY, FONT_SIZE } from './text';
import { checkWidth, DEFAULT_WIDTH } from './width';

const MOST_SUSPECTS = 8;
const MOST_INPUTS = 8;

function inputBands(profile: Profile, baseline: Profile | undefined, width: number): Band[] {
  return mergedInputs(profile, baseline).flatMap(({ title, names }) => {
    const more = names.length > MOST_INPUTS ? `, and ${names.length - MOST_INPUTS} more` : '';
    const text = `${title}: ${names.slice(0, MOST_INPUTS).join(', ')}${more}`;
    return [paragraph(text, width, { isMuted: true }), gap(8)];
  });
}

/** What the terminal leads with: the verdict of a comparison, or the suspects of a memory profile. */
function verdictBands(profile: Profile, { before }: Graph, width: number): Band[] {
  if (before)
    return [
      paragraph(diffVerdict(listChanges(before.comparison)), width, { isBold: true }),
      gap(4),
    ];
  if (!profile.leaks) return [];
  const leaks = findLeaks(profile);
  const suspects = placedSuspects(profile)
    .slice(0, MOST_SUSPECTS)
    .map((suspect, index) => {
      const sentences = suspectSentences(suspect);
      return paragraph(`${index + 1}. ${suspectTitle(suspect)}: ${sentences.join(' ')}`, width);
    });
  const more = leaks.suspects.length - suspects.length;
  const notes = [
    more > 0 &&
      `And ${formatPlural(more, 'more suspect')}, which \`ljprof leaks\` and the HTML page list.`,
    suspects.length > 0 && howFoundText(profile),
  ].filter((note) => note !== false);
  return [
    paragraph(`Leaks: ${leakVerdict(profile, leaks)}`, width, { isBold: true }),
    ...suspects,
    ...notes.map((note) => paragraph(note, width, { isMuted: true })),
    gap(4),
  ];
}

function graphBands(profile: Profile, graph: Graph, width: number, inverted?: boolean): Band[] {
  if (graph.end.length === 0) return [paragraph(emptyMessageOf(profile, graph), width), gap(8)];
  const lists = highlightsOf(profile, graph).map((list) =>
    list.basis ? { ...list, title: `${list.title}, ${list.basis}` } : list,
  );
  const boxes = boxesBand(graph, width, inverted);
  return [
    boxes.omission ? noticeBand(boxes.omission, width) : NO_BAND,
    listsBand(lists, width),
    legendBand(graph, width),
    gap(7),
    boxes,
  ];
}

/** The flame graph as a still picture, with no script, so that it shows wherever images do. */
export const writeSvg: Writer = function* (profile, options) {
  const width = checkWidth(options.width ?? DEFAULT_WIDTH);
  const inner = width - 2 * MARGIN;
  yield* prepare(profile);
  const graph = buildGraph(profile, options);
  yield PAUSE;
  const title = titleOf(profile, options);
  const direction = options.inverted ? '. Inverted: each box has its callers beneath it' : '';
  const content = column([
    titleBand(title, summaryOf(graph) + direction, inner),
    ...inputBands(profile, options.baseline, inner),
    noticesBand(graphNotices(profile, options), inner),
    ...verdictBands(profile, graph, inner),
    ...graphBands(profile, graph, inner, options.inverted),
  ]);
  const height = content.height + MARGIN;

  yield `<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONT_FAMILY}" font-size="${FONT_SIZE}" fill="${SURFACES.light.text}">
${tooltip(title)}
${styleSheet()}${panel({ x: 0, y: 0, width, height }, 'background')}
<g transform="translate(${MARGIN} 0)">\n`;
  yield* content.parts;
  yield '</g>\n</svg>\n';
};
