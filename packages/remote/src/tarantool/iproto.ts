// Tarantool's binary protocol: as much of it as logging in and EVAL take.

import { createHash } from 'node:crypto';
import { type LjprofError, printable } from '@ljprof/base';
import { decodeMulti, encode } from '@msgpack/msgpack';
import { LoginRefused, quoted, recordFailure } from './failure';
import type { Protocol } from './protocol';
import { MOST_REPLY_BYTES, type Wire } from './wire';

const Request = { Auth: 7, Eval: 8, Id: 73 } as const;
const Key = {
  Code: 0,
  Tuple: 0x21,
  User: 0x23,
  Expression: 0x27,
  Data: 0x30,
  Error: 0x31,
  Version: 0x54,
  Features: 0x55,
  AuthType: 0x5b,
} as const;
const ERROR_BIT = 0x8000;
/** No such user, and a wrong password. A server that is still starting refuses with another code. */
const WRONG_LOGIN = [45, 47];
const ACCESS_DENIED = 42;
const SALT_SIZE = 20;

const FIXMAP = 0x80;
const UINT32 = 0xce;
/** Tarantool always writes a packet's length as a 32-bit integer. */
const LENGTH_SIZE = 5;

type Fields = Readonly<Record<number, unknown>>;

export interface Login {
  readonly user: string;
  readonly password: string;
}

/** The library writes only strings as keys. These maps are small, and their keys are one byte. */
function encodeFields(fields: Fields): Uint8Array[] {
  const entries = Object.entries(fields);
  return [
    Uint8Array.of(FIXMAP + entries.length),
    ...entries.flatMap(([key, value]) => [Uint8Array.of(Number(key)), encode(value)]),
  ];
}

function notIproto(wire: Wire, cause?: unknown): LjprofError {
  return recordFailure(wire.label, "its reply is not in Tarantool's binary protocol", cause);
}

function decodeReply(wire: Wire, packet: Uint8Array): Fields[] {
  try {
    // The limits keep a few bytes from claiming a huge array.
    const options = { rawStrings: true, maxArrayLength: 64, maxMapLength: 64 };
    return [...decodeMulti(packet, options)] as Fields[];
  } catch (error) {
    throw notIproto(wire, error);
  }
}

interface Reply {
  readonly body?: Fields;
  readonly error?: { readonly code: number; readonly message: string };
}

async function exchange(wire: Wire, request: number, fields: Fields): Promise<Reply> {
  const packet = Buffer.concat([
    Uint8Array.of(UINT32, 0, 0, 0, 0),
    ...encodeFields({ [Key.Code]: request }),
    ...encodeFields(fields),
  ]);
  packet.writeUInt32BE(packet.length - LENGTH_SIZE, 1);
  wire.send(packet);

  const reply = await wire.receive((received) => {
    if (received.length < LENGTH_SIZE) return undefined;
    if (received[0] !== UINT32) throw notIproto(wire);
    if (received.readUInt32BE(1) > MOST_REPLY_BYTES) throw wire.tooLarge();
    return LENGTH_SIZE + received.readUInt32BE(1);
  });
  const [header, body] = decodeReply(wire, reply.subarray(LENGTH_SIZE));
  const code = header?.[Key.Code];
  if (typeof code !== 'number') throw notIproto(wire);
  if ((code & ERROR_BIT) === 0) return { body };
  const words = body?.[Key.Error];
  const message = words instanceof Uint8Array ? quoted(Buffer.from(words).toString()) : 'an error';
  return { error: { code: code & ~ERROR_BIT, message } };
}

function sha1(...parts: (Uint8Array | string)[]): Buffer {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha1')).digest();
}

/** Proves that the password is known, without sending it. */
function scramble(password: string, salt: Uint8Array): Uint8Array {
  const hashed = sha1(password);
  const mask = sha1(salt.subarray(0, SALT_SIZE), sha1(hashed));
  return hashed.map((byte, at) => byte ^ mask[at]);
}

/** The way of logging in that the server prefers. Before 2.11 it does not say. */
async function authTypeOf(wire: Wire): Promise<string | undefined> {
  const asked = exchange(wire, Request.Id, { [Key.Version]: 1, [Key.Features]: [] });
  const type = (await asked.catch(() => undefined))?.body?.[Key.AuthType];
  return type instanceof Uint8Array ? quoted(Buffer.from(type).toString()) : undefined;
}

async function logIn(wire: Wire, salt: Uint8Array, { user, password }: Login): Promise<void> {
  const { error } = await exchange(wire, Request.Auth, {
    [Key.User]: user,
    [Key.Tuple]: ['chap-sha1', scramble(password, salt)],
  });
  if (!error) return;
  const type = (await authTypeOf(wire)) ?? 'chap-sha1';
  const advice =
    type !== 'chap-sha1'
      ? `; the server logs users in with ${type}, and ljprof only with chap-sha1, so use its console or --pid`
      : password === ''
        ? '; give the password in LJPROF_PASSWORD'
        : '';
  const message = `cannot log in as ${printable(user)}: ${error.message}${advice}`;
  throw WRONG_LOGIN.includes(error.code)
    ? new LoginRefused(wire.label, message)
    : recordFailure(wire.label, message);
}

export async function openIproto(wire: Wire, salt: Uint8Array, login?: Login): Promise<Protocol> {
  if (login) await logIn(wire, salt, login);
  const advice = `; recording needs a user with execute on universe, or on lua_eval${login ? '' : ': put USER@ before the address'}`;
  return {
    pieceSize: 512 * 1024,
    async evaluate(code, ...texts) {
      const { body, error } = await exchange(wire, Request.Eval, {
        [Key.Expression]: code,
        [Key.Tuple]: texts,
      });
      if (error?.code === ACCESS_DENIED) throw new LoginRefused(wire.label, error.message + advice);
      if (error) throw recordFailure(wire.label, error.message);
      const data = body?.[Key.Data];
      const [first, second] = Array.isArray(data) ? data : [];
      if (!(first instanceof Uint8Array && second instanceof Uint8Array)) throw notIproto(wire);
      return [first, second];
    },
  };
}
