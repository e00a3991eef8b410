import { cannotMeasure, type Profile } from '@ljprof/profile';
import {
  buildGraph,
  CPU_RANKING,
  emptyMessageOf,
  type Graph,
  highlightsOf,
  leakHighlightsOf,
  listNotices,
  type Notice,
  summaryOf,
  SURFACES,
  titleOf,
} from '@ljprof/views';
import type { Writer, WriterOptions } from '../../writer';
import { boxesBand } from './boxes';
import { gap, noticeBand, noticesBand, paragraph, titleBand } from './heading';
import { legendBand, listsBand } from './lists';
import { type Band, column, MARGIN, NO_BAND, panel, styleSheet, tooltip } from './shapes';
import { FONT_FAMILY, FONT_SIZE } from './text';
import { checkWidth, DEFAULT_WIDTH } from './width';

/** A memory graph of any metric lists the leaks, so it also says when they cannot be told. */
function noticesFor(profile: Profile, options: WriterOptions): Notice[] {
  const notices = listNotices(profile, options);
  const isTold = notices.some(({ kind }) => kind === 'inconclusive');
  if (isTold || options.baseline || !cannotMeasure(profile, 'survived_space')) return notices;
  const ofLeaks = listNotices(profile, { metric: 'survived_space' });
  return [...notices, ...ofLeaks.filter(({ kind }) => kind === 'inconclusive')];
}

function graphBands(profile: Profile, graph: Graph, width: number, inverted?: boolean): Band[] {
  if (graph.end.length === 0) return [paragraph(emptyMessageOf(profile, graph), width), gap(8)];
  const lists = [...highlightsOf(graph), ...leakHighlightsOf(profile, graph)].map((list, at) =>
    profile.kind === 'cpu' && at === 0 ? { ...list, title: `${list.title}, ${CPU_RANKING}` } : list,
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
  const graph = buildGraph(profile, options);
  const title = titleOf(profile, options);
  const direction = options.inverted ? '. Inverted: each box has its callers beneath it' : '';
  const content = column([
    titleBand(title, summaryOf(graph) + direction, inner),
    noticesBand(noticesFor(profile, options), inner),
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
