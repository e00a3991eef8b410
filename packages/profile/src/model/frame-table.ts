import type { Frame } from './profile';

/** Holds each distinct frame once. */
export class FrameTable {
  readonly frames: Frame[] = [];
  private readonly indices = new Map<string, number>();

  add(frame: Frame): number {
    return this.frames.push(frame) - 1;
  }

  intern(frame: Frame): number {
    const key = `${frame.kind} ${frame.line} ${frame.functionLine} ${frame.address} ${frame.isReturnAddress} ${frame.inlined} ${frame.name}`;
    let index = this.indices.get(key);
    if (index === undefined) this.indices.set(key, (index = this.add(frame)));
    return index;
  }
}
