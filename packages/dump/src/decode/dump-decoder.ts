import { foreignFileError, HEAD_SIZE, kindOfFile, LjprofError } from '@ljprof/base';
import { findRecording, PROLOGUE_SIZE } from './prologue';
import { type Problem, RecordingDecoder } from './recording-decoder';
import type { DumpConsumer } from './sinks';
import { ByteWindow } from './window/byte-window';
import { Kernel } from './window/kernel';

/** A chunk is decoded in slices that fit the processor's second cache. */
const SLICE_SIZE = 255 * 1024;
/** An unfinished event longer than this is tried again only when its bytes have doubled. */
const LONG_EVENT = 4096;

/**
 * Decodes an uncompressed dump from chunks of any size, split anywhere. It throws if the input
 * gives no result at all, and otherwise tells its consumer of each loss and goes on.
 */
export class DumpDecoder {
  private readonly window = new ByteWindow();
  private recording?: RecordingDecoder;
  private hasResult = false;
  private hasEnded = false;
  /** Problems wait here until there is a result, since without one the first is the error. */
  private problems: Problem[] = [];
  /** The offset in the input before which no further recording starts. */
  private searchedTo = 1;
  private bytesWanted = 0;

  constructor(
    private readonly consumer: DumpConsumer,
    private readonly source?: string,
  ) {}

  /** The chunk is not needed after the call. */
  push(chunk: Uint8Array): void {
    this.step(false, () => {
      const { window } = this;
      for (let at = 0; at < chunk.length; at += SLICE_SIZE) {
        window.append(chunk.subarray(at, at + SLICE_SIZE));
        if (window.filled >= this.bytesWanted) this.decode(false);
      }
    });
  }

  end(): void {
    this.step(true, () => {
      this.decode(true);
      if (!this.hasResult) throw this.errorOf(this.problems[0]);
    });
  }

  /** After the last step, or one that fails, the kernel goes to the next decoder. */
  private step(isLast: boolean, work: () => void): void {
    if (this.hasEnded)
      throw new LjprofError('bad-option', 'this decoder has ended; make a new one');
    this.hasEnded = true;
    try {
      work();
      this.hasEnded = isLast;
    } finally {
      if (this.hasEnded) Kernel.release(this.window.kernel);
    }
  }

  private decode(isEnd: boolean): void {
    const { window } = this;
    if (!this.recording && !this.checkHead(isEnd)) return;
    for (;;) {
      const recording = (this.recording ??= new RecordingDecoder(window, this.consumer));
      const boundary = findRecording(window, this.searchedTo - window.origin);
      const hasNext = boundary + PROLOGUE_SIZE <= window.filled;
      window.end = isEnd && !hasNext ? this.lastEnd(boundary) : boundary;
      window.isLast = isEnd || hasNext;
      this.searchedTo = window.origin + window.end;
      recording.decode();
      this.hasResult ||= recording.hasStream;
      if (recording.hasFailed && !this.hasResult) throw this.errorOf(recording.finish()[0]);
      if (!window.isLast) break;

      this.report(recording.finish());
      if (window.end === window.filled) return;
      window.position = window.end;
      this.searchedTo++;
      this.recording = undefined;
    }
    const unfinished = window.filled - window.position;
    this.bytesWanted = unfinished > LONG_EVENT ? 2 * unfinished : 0;
  }

  /** The start of a prologue at the very end is another recording only after an end mark. */
  private lastEnd(boundary: number): number {
    const { bytes, filled } = this.window;
    return filled - boundary >= 3 && bytes[boundary - 1] === 0x80 ? boundary : filled;
  }

  /** Returns whether the input is a dump; throws once enough has come to say what else it is. */
  private checkHead(isEnd: boolean): boolean {
    const { bytes, filled } = this.window;
    if (filled < PROLOGUE_SIZE && !isEnd) return false;
    const head = bytes.subarray(0, Math.min(filled, HEAD_SIZE));
    if (kindOfFile(head) === 'dump') return true;
    if (filled < HEAD_SIZE && !isEnd) return false;
    throw foreignFileError(head, this.source);
  }

  private report(problems: readonly Problem[]): void {
    this.problems.push(...problems);
    if (!this.hasResult) return;
    for (const { code, message, offset } of this.problems) {
      this.consumer.loss({ code: code === 'cut' ? 'cut' : 'damaged', message, offset });
    }
    this.problems = [];
  }

  private errorOf({ code, message, offset }: Problem): LjprofError {
    return new LjprofError(code, message, { offset, source: this.source });
  }
}
