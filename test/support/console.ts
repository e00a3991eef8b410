import { connect } from 'node:net';

/** Runs one line of Lua on a console, and gives what it returns. */
export async function evaluate(socketPath, lua) {
  const socket = connect(socketPath).setEncoding('utf8');
  const line = lua.replace(/\s+/g, ' ');
  socket.write(`return string.hex(require('json').encode({(function() ${line} end)()}))\n`);
  let reply = '';
  for await (const text of socket) if ((reply += text).endsWith('...\n')) break;
  const [, hex] = /^- '?([\da-f]+)'?$/m.exec(reply) ?? [];
  if (!hex) throw new Error(reply);
  return JSON.parse(Buffer.from(hex, 'hex').toString())[0];
}
