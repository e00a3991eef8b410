import { NOT_FOUND, VM_STATES } from '@ljprof/base';
import { type HeapEvents, HeapEventType, Source } from '../decode/memprof/heap-events';
import type { MemprofSink, SysprofSink } from '../decode/sinks';
import { LuaFrameKind, type Sample, State } from '../decode/sysprof/sample';
import { hexAddress } from '../symtab/address';
import { builtinName } from '../symtab/builtins';
import { describeChunk } from '../symtab/chunk-name';
import type { Symtab } from '../symtab/symtab';
import type {
  DumpEvent,
  LuaLocation,
  NativeLocation,
  SampleEvent,
  Site,
  TraceLocation,
} from './events';

/** Makes an object of each event of one recording, with its addresses resolved. */
export class EventMaker implements SysprofSink, MemprofSink {
  private readonly fileOfSlot = new Map<number, string>();
  private readonly nameOfSlot = new Map<number, string>();

  constructor(
    private readonly symtab: Symtab,
    private readonly emit: (event: DumpEvent) => void,
  ) {}

  luaChanged(slot: number): void {
    this.fileOfSlot.delete(slot);
  }

  nativeChanged(slot: number): void {
    this.nameOfSlot.delete(slot);
  }

  sample(sample: Sample): void {
    const { offset, state, luaDepth, hostDepth } = sample;
    const event: SampleEvent = {
      type: 'sample',
      offset,
      vmstate: VM_STATES[state],
      lua: Array.from({ length: luaDepth }, (_, frame) => this.luaFrame(sample, frame)),
      host: Array.from({ length: hostDepth }, (_, frame) => {
        const low = sample.low(luaDepth + frame);
        const high = sample.high(luaDepth + frame);
        return this.native(this.symtab.natives.findHostFrame(low, high, frame), low, high);
      }),
    };
    this.emit(state === State.Trace ? { ...event, trace: this.trace(sample.traceNumber) } : event);
  }

  events(events: HeapEvents): void {
    const addressOf = (index: number): string =>
      hexAddress(events.addressLow(index), events.addressHigh(index));
    for (let first = 0; first < events.count; first = events.lastOf(first) + 1) {
      const last = events.lastOf(first);
      const [offset, site] = [events.offset(first), this.site(events, first)];
      const [address, size] = [addressOf(last), events.size(last)];
      if (first === last) {
        const type = events.type(first) === HeapEventType.Free ? 'free' : 'alloc';
        this.emit({ type, offset, site, address, size });
      } else {
        const [oldAddress, oldSize] = [addressOf(first), events.size(first)];
        this.emit({ type: 'realloc', offset, site, oldAddress, oldSize, address, size });
      }
    }
  }

  private site(events: HeapEvents, index: number): Site {
    const low = events.siteLow(index);
    const high = events.siteHigh(index);
    switch (events.source(index)) {
      case Source.Lua:
        return this.lua(low, high, events.line(index));
      case Source.C:
        return this.cFunction(low, high);
      case Source.Trace:
        return this.trace(low);
      default:
        return { kind: 'internal' };
    }
  }

  private luaFrame(sample: Sample, frame: number): SampleEvent['lua'][number] {
    const [low, high, lineOrId] = [sample.low(frame), sample.high(frame), sample.lineOrId(frame)];
    if (sample.kind(frame) === LuaFrameKind.Lua) return this.lua(low, high, lineOrId);
    if (sample.kind(frame) === LuaFrameKind.C) return this.cFunction(low, high);
    return { kind: 'builtin', id: lineOrId >>> 0, name: builtinName(lineOrId >>> 0) };
  }

  private lua(low: number, high: number, line: number): LuaLocation {
    const name = this.placeName(this.symtab.lua.find(low, high), line);
    return { kind: 'lua', address: hexAddress(low, high), line: line >>> 0, name };
  }

  private trace(number: number): TraceLocation {
    const { traces } = this.symtab;
    const slot = traces.find(number);
    const name =
      slot === NOT_FOUND
        ? undefined
        : this.placeName(traces.functionOf(slot), traces.startLine(slot));
    return { kind: 'trace', number: number >>> 0, name };
  }

  private placeName(slot: number, line: number): string | undefined {
    if (slot === NOT_FOUND) return undefined;
    let file = this.fileOfSlot.get(slot);
    if (file === undefined)
      this.fileOfSlot.set(slot, (file = describeChunk(this.symtab.lua.chunks.get(slot)).file));
    return `${file}:${line >>> 0}`;
  }

  private cFunction(low: number, high: number): NativeLocation {
    return this.native(this.symtab.natives.findFunction(low, high), low, high);
  }

  private native(nearest: number, low: number, high: number): NativeLocation {
    const slot = this.symtab.natives.ownerAmong(nearest, low, high);
    let name = this.nameOfSlot.get(slot);
    if (name === undefined && slot >= 0)
      this.nameOfSlot.set(slot, (name = this.symtab.natives.nameOf(slot)));
    return { kind: 'native', address: hexAddress(low, high), name };
  }
}
