import type { Frame } from '@ljprof/profile';
import { type Box, type BoxTree, pathTo } from '@ljprof/views';

/** A function's identity, which outlasts a change of view. */
export function keyOf({ kind, name }: Frame): string {
  return `${kind}:${name}`;
}

/** A box by its row and its middle, which is short however deep the box lies. */
export function addressOf(box: Box): string {
  return box.parent ? `${box.depth}_${Number((box.start + box.width / 2).toPrecision(15))}` : '';
}

/** The deepest box over `offset`, down to `depth`. */
function boxAt(boxes: BoxTree, depth: number, offset: number): Box {
  let box = boxes.root;
  while (box.depth < depth) {
    const child = boxes.childrenOf(box).find(({ start, width }) => offset < start + width);
    if (!child) break;
    box = child;
  }
  return box;
}

export function boxAtAddress(boxes: BoxTree, address: string): Box {
  const [depth, offset] = address.split('_').map(Number);
  return boxAt(boxes, depth, offset);
}

/** The box of another tree that is most like `box`: its path, less the frames that are not there. */
export function counterpartOf(box: Box, boxes: BoxTree): Box {
  let found = boxes.root;
  for (const { frame } of pathTo(box).slice(1)) {
    const isSame = (child: Box): boolean =>
      child.frame.name === frame.name && child.frame.kind === frame.kind;
    found = boxes.childrenOf(found).find(isSame) ?? found;
  }
  return found;
}

/** The root, `box`, and the forks between them: zooming to any other ancestor shows nothing new. */
export function stopsOnPathTo(box: Box): Box[] {
  return pathTo(box).filter(
    (stop, index, path) => index === 0 || stop === box || path[index + 1].width < stop.width,
  );
}
