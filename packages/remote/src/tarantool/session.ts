import { randomUUID } from 'node:crypto';
import { type AgentMode, BEFORE_SNAPSHOT, type Module, modulesFor } from '@ljprof/agent';
import { originalBytes } from '@ljprof/base';
import { recordFailure } from './failure';
import type { Protocol } from './protocol';
import { type Fields, fieldsOf, parseStatus, type Status, textOf } from './status';

/** With the agent, this is all the code that a server is ever sent. A request is JSON, and the texts of its `modules` follow it. */
const DISPATCH = `
  local json = require('json').new()
  local request, serve = json.decode((...)), nil
  if request.modules then
    local modules = box.session.storage[request.token] or {}
    for index, name in ipairs(request.modules) do modules[name] = select(index + 1, ...) end
    box.session.storage[request.token] = request.name == 'load' and modules or nil
    if request.name == 'load' then return '{}', '' end
    serve = assert(loadstring(modules.loader, '=ljprof/loader'))(modules, 'session')
  else
    local attendant = require('fiber').find(request.fiber)
    serve = attendant and attendant.storage[request.token]
  end
  if not serve then return '{"refusal": "gone"}', '' end
  local reply, bytes = serve(request)
  return json.encode(reply), bytes
`.replace(/\s+/g, ' ');

/** The agent is sent in parts of this size, since a server's thread takes 2 ms to read 100 KB. */
const PART_BYTES = 24 * 1024;
/** A server that answers later than this gets few requests in, so each should carry more. */
export const PROMPT_MS = 50;

/** The options of the agent's `start`, as it spells them. */
export interface AgentOptions {
  readonly mode: AgentMode;
  readonly seconds?: number;
  readonly interval?: number;
  readonly max_size?: number;
  readonly collect?: boolean;
  readonly force?: boolean;
  readonly in_process?: boolean;
  readonly sources?: boolean;
  readonly full_source?: boolean;
  /** Milliseconds between the cuts in the samples. */
  readonly every?: number;
  /** In the process, let any other recording end this one and take the profiler. */
  readonly gives_way?: boolean;
  readonly wall?: boolean;
  readonly stacks?: boolean;
  readonly until_stall?: number;
}

/** Why the agent did not start: `busy`, `risky`, `denied`, `unavailable`, `disk` or `failed`. */
export interface Refusal {
  readonly refusal: string;
  readonly message: string;
}

/** One recording in one server. Requests may overlap: they are sent in turn. */
export class Session {
  /** Only this client knows it. It also names the file that the sampler writes. */
  readonly token = randomUUID();
  private fiber?: number;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly protocol: Protocol,
    readonly label: string,
  ) {}

  get pieceSize(): number {
    return this.protocol.pieceSize;
  }

  async open(options: AgentOptions): Promise<Status | Refusal> {
    const { fields } = await this.ask(
      { name: 'open', options: { ...options, token: this.token } },
      await this.load(options.mode),
    );
    if (typeof fields.refusal === 'string')
      return { refusal: fields.refusal, message: textOf(fields.message) ?? 'it was refused' };
    this.fiber = Number(fields.fiber);
    return this.statusOf(fieldsOf(fields.status));
  }

  /** Also gives the next piece of the data, and keeps the session alive. With `rewind`, the sampler's file starts again. */
  async poll(
    stop: boolean,
    most = this.protocol.pieceSize,
    rewind = false,
  ): Promise<{ status: Status; piece: Uint8Array; hasMore: boolean }> {
    const { fields, bytes } = await this.ask({ name: 'poll', stop, most, rewind });
    return { status: this.statusOf(fields), piece: bytes, hasMore: bytes.length >= most };
  }

  /** The text of a `Frame.file`; empty if the server cannot find it. */
  async source(file: string): Promise<Uint8Array> {
    const hex = Buffer.from(originalBytes(file)).toString('hex');
    return (await this.ask({ name: 'source', file: hex })).bytes;
  }

  /** If this fails, the server does the same once the connection is gone. */
  async close(): Promise<void> {
    if (this.fiber !== undefined) await this.ask({ name: 'close' }).catch(() => undefined);
  }

  /** Sends the agent's modules ahead for as long as the server is prompt, and gives the rest. */
  private async load(mode: AgentMode): Promise<Module[]> {
    if (mode === 'heap')
      await this.protocol.evaluate(BEFORE_SNAPSHOT.code, BEFORE_SNAPSHOT.argument);
    const rest = modulesFor(mode);
    for (let isPrompt = true; isPrompt && rest.length > 0;) {
      let size = 0;
      const last = rest.findLastIndex(([, text]) => (size += text.length) > PART_BYTES);
      const sentAt = performance.now();
      await this.ask({ name: 'load' }, rest.splice(last + 1));
      isPrompt = performance.now() - sentAt < PROMPT_MS;
    }
    return rest;
  }

  private statusOf(fields: Fields): Status {
    if (fields.refusal === 'gone')
      throw recordFailure(
        this.label,
        'the server no longer has the recording: its fiber was cancelled',
      );
    const status = parseStatus(fields);
    if (!status) throw recordFailure(this.label, "its reply is not the agent's");
    return status;
  }

  private async ask(
    request: Fields,
    modules?: Module[],
  ): Promise<{ fields: Fields; bytes: Uint8Array }> {
    const [names, texts] = [0, 1].map((part) => modules?.map((module) => module[part]));
    const argument = JSON.stringify({
      ...request,
      modules: names,
      fiber: this.fiber,
      token: this.token,
    });
    const reply = this.last.then(() =>
      this.protocol.evaluate(DISPATCH, argument, ...(texts ?? [])),
    );
    this.last = reply;
    const [json, bytes] = await reply;
    try {
      return { fields: fieldsOf(JSON.parse(Buffer.from(json).toString())), bytes };
    } catch (error) {
      throw recordFailure(this.label, "its reply is not the agent's", error);
    }
  }
}
