import { originalBytes, printableBytes } from '@ljprof/base';
import { blankChunkName, type DumpEvent } from '@ljprof/dump';
import compile, { type ObjectSchema } from 'fast-json-stringify';

const text = { type: 'string' } as const;
const integer = { type: 'integer' } as const;

// One schema serves every kind of location, and one every kind of event: a field that is undefined
// is left out, whereas `anyOf` would validate each record to choose between schemas.
const location: ObjectSchema = {
  type: 'object',
  properties: {
    kind: text,
    address: text,
    line: integer,
    id: integer,
    number: integer,
    name: text,
  },
};

const event: ObjectSchema = {
  type: 'object',
  properties: {
    type: text,
    offset: integer,
    vmstate: text,
    lua: { type: 'array', items: location },
    host: { type: 'array', items: location },
    trace: location,
    site: location,
    kind: text,
    oldAddress: text,
    oldSize: integer,
    address: text,
    size: integer,
    name: text,
    line: integer,
    number: integer,
  },
};

const stringify = compile(event);

/** The event, with any text in the chunk name that it defines blanked. */
export function blankedEvent(each: DumpEvent): DumpEvent {
  if (each.type !== 'symbol' || each.kind !== 'lua') return each;
  return { ...each, name: printableBytes(blankChunkName(originalBytes(each.name ?? ''))) };
}

/** One JSON object a line. */
export function eventLines(events: readonly DumpEvent[]): string {
  let lines = '';
  for (const each of events) lines += `${stringify(each)}\n`;
  return lines;
}
