import { NOT_FOUND, VM_STATES } from '@ljprof/base';
import {
  Field,
  type HeapEvents,
  HeapEventSize,
  HeapEventType,
  Source,
} from '../decode/memprof/heap-events';
import type { MemprofSink, SysprofSink } from '../decode/sinks';
import { LuaFrameKind, type RawStack, type Sample, State } from '../decode/sysprof/sample';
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

  end(): void {
    // Every event was given as it came.
  }

  sample({ offset, state, lua, host, traceNumber }: Sample): void {
    const { natives } = this.symtab;
    const event: SampleEvent = {
      type: 'sample',
      offset,
      vmstate: VM_STATES[state],
      lua: Array.from({ length: lua.depth }, (_, frame) => this.luaFrame(lua, frame)),
      host: Array.from({ length: host.depth }, (_, frame) => {
        const low = host.low[frame];
        const high = host.high[frame];
        return this.native(natives.findHostFrame(low, high, frame), low, high);
      }),
    };
    this.emit(state === State.Trace ? { ...event, trace: this.trace(traceNumber) } : event);
  }

  events(events: HeapEvents): void {
    const { count, fields } = events;
    for (let at = 0; at < count * HeapEventSize.Ints; at += HeapEventSize.Ints) {
      const type = fields[at + Field.Header] & 3;
      const offset = events.offset(at);
      const site = this.site(fields, at);
      if (type === HeapEventType.Free) {
        const address = hexAddress(
          fields[at + Field.OldAddressLow],
          fields[at + Field.OldAddressHigh],
        );
        this.emit({ type: 'free', offset, site, address, size: events.oldSize(at) });
        continue;
      }
      const address = hexAddress(
        fields[at + Field.NewAddressLow],
        fields[at + Field.NewAddressHigh],
      );
      const size = events.newSize(at);
      if (type === HeapEventType.Alloc) {
        this.emit({ type: 'alloc', offset, site, address, size });
      } else {
        const oldAddress = hexAddress(
          fields[at + Field.OldAddressLow],
          fields[at + Field.OldAddressHigh],
        );
        this.emit({
          type: 'realloc',
          offset,
          site,
          oldAddress,
          oldSize: events.oldSize(at),
          address,
          size,
        });
      }
    }
  }

  private site(fields: Int32Array, at: number): Site {
    const low = fields[at + Field.SiteLow];
    const high = fields[at + Field.SiteHigh];
    switch (fields[at + Field.Header] >> 2) {
      case Source.Lua:
        return this.lua(low, high, fields[at + Field.Line]);
      case Source.C:
        return this.cFunction(low, high);
      case Source.Trace:
        return this.trace(low);
      default:
        return { kind: 'internal' };
    }
  }

  private luaFrame({ kind, low, high, line }: RawStack, frame: number): SampleEvent['lua'][number] {
    if (kind[frame] === LuaFrameKind.Lua) return this.lua(low[frame], high[frame], line[frame]);
    if (kind[frame] === LuaFrameKind.C) return this.cFunction(low[frame], high[frame]);
    return { kind: 'builtin', id: low[frame] >>> 0, name: builtinName(low[frame] >>> 0) };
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
