import { createServer } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { Profile } from 'pprof-format';

// A stand-in for Pyroscope, written from its api/push/v1/push.proto and its default limits. It is
// stricter than the real one: it refuses what that would silently cut, drop or count once.

const PUSH_PATH = '/push.v1.PusherService/Push';
const MIB = 1 << 20;
const LIMITS = { size: 4 * MIB, burst: 2 * MIB, rate: 4 * MIB, samples: 16_000, depth: 1000 };
const MINUTE = 60_000;

function demand(condition, message, status = 400) {
  if (!condition) throw Object.assign(new Error(message), { status });
}

function fieldsOf(message, ...known) {
  for (const field of Object.keys(message)) demand(known.includes(field), `unknown field ${field}`);
  return message;
}

/** A pprof file, gzipped or not, with its tables looked up. Stacks are names, outermost first. */
export function decodePprof(file) {
  const bytes = file[0] === 0x1f && file[1] === 0x8b ? gunzipSync(file) : file;
  const message = Profile.decode(bytes);
  const { strings } = message.stringTable;
  demand(strings[0] === '', 'string 0 should be empty');
  const text = (index) => {
    demand(index < strings.length, 'string index out of range');
    return strings[index];
  };
  const byId = (items) => new Map(items.map((item) => [item.id, item]));
  const functions = byId(message.function);
  const locations = byId(message.location);
  demand(!functions.has(0) && !locations.has(0), 'an id is 0');
  const namesAt = (id) =>
    locations.get(id).line.map(({ functionId }) => text(functions.get(functionId).name));
  const typeName = ({ type, unit }) => `${text(type)}:${text(unit)}`;
  return {
    message,
    bytes: bytes.length,
    time: Number(BigInt(message.timeNanos) / 1_000_000n),
    types: message.sampleType.map(typeName),
    periodType: typeName(message.periodType),
    samples: message.sample.map(({ locationId, value, label }) => ({
      stack: locationId.flatMap(namesAt).reverse(),
      values: value.map(Number),
      labels: Object.fromEntries(label.map(({ key, str }) => [text(key), text(str)])),
    })),
  };
}

function decodeLabels(pairs) {
  const labels = Object.fromEntries(
    pairs.map((pair) => fieldsOf(pair, 'name', 'value')).map(({ name, value }) => [name, value]),
  );
  demand(Object.keys(labels).length === pairs.length, 'duplicate label name');
  demand(pairs.length <= 30, `profile series has ${pairs.length} label names; limit 30`);
  demand(labels.__name__, 'invalid metric name');
  demand(labels.service_name, 'service name is not provided');
  for (const { name, value } of pairs) {
    demand(Buffer.byteLength(name) <= 1024, 'label name too long');
    demand(Buffer.byteLength(value) <= 2048, 'label value too long');
    demand(value.isWellFormed(), 'invalid label value');
  }
  return labels;
}

function checkProfile({ bytes, time, types, samples, labels }) {
  demand(types.length > 0, 'empty profile');
  demand(bytes <= LIMITS.size, 'the profile exceeds the size limit');
  demand(samples.length <= LIMITS.samples, 'the profile exceeds the samples count limit');
  const age = Date.now() - time;
  demand(age < 60 * MINUTE && age > -10 * MINUTE, 'the profile is outside of ingestion window');
  demand(labels.__name__ !== 'memory' || labels.__delta__ === 'false', 'alloc_* would be dropped');
  for (const { stack, values } of samples) {
    demand(stack.length <= LIMITS.depth, 'a stack would be cut');
    demand(values.length === types.length, 'sample value length mismatch');
  }
}

function decodeRequest({ method, url, headers, body }) {
  demand(url.split('?')[0].endsWith(PUSH_PATH), '404 page not found', 404);
  demand(method === 'POST', 'method not allowed', 405);
  demand(headers['content-type'] === 'application/json', 'unsupported media type', 415);
  const profiles = fieldsOf(JSON.parse(body), 'series').series.flatMap((series) =>
    fieldsOf(series, 'labels', 'samples').samples.map((sample) => ({
      ...decodePprof(Buffer.from(fieldsOf(sample, 'ID', 'rawProfile').rawProfile, 'base64')),
      labels: decodeLabels(series.labels),
      tenant: headers['x-scope-orgid'],
    })),
  );
  demand(profiles.length > 0, 'no profiles received');
  profiles.forEach(checkProfile);
  return profiles;
}

/**
 * Listens on loopback. `requests` has all that came, and `profiles` the accepted ones, decoded.
 * `intercept(request, response, index)` may answer in the server's place, by returning true.
 *
 * It runs in the test's own process, so a command that talks to it must not be run with `spawnSync`.
 */
export async function startPyroscope({ intercept = undefined } = {}) {
  const requests = [];
  const profiles = [];
  const bucket = { bytes: LIMITS.burst, filledAt: Date.now() };

  function accept(profile) {
    const now = Date.now();
    const refill = ((now - bucket.filledAt) * LIMITS.rate) / 1000;
    Object.assign(bucket, { bytes: Math.min(LIMITS.burst, bucket.bytes + refill), filledAt: now });
    demand(profile.bytes <= bucket.bytes, 'push rate limit exceeded', 429);
    bucket.bytes -= profile.bytes;
    const identity = ({ time, labels, tenant }) => JSON.stringify([time, labels, tenant]);
    const isReplica = profiles.some((other) => identity(other) === identity(profile));
    demand(!isReplica, 'a profile with these labels and this timestamp would count once');
    profiles.push(profile);
  }

  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const body = Buffer.concat(await incoming.toArray().catch(() => [])).toString();
    const request = { method, url, headers, body, receivedAt: Date.now() };
    if (requests.push(request) && intercept?.(request, response, requests.length - 1)) return;
    response.setHeader('Content-Type', 'application/json');
    try {
      decodeRequest(request).forEach(accept);
      response.end('{}');
    } catch ({ status = 400, message }) {
      const code = status === 429 ? 'resource_exhausted' : 'invalid_argument';
      response.writeHead(status).end(JSON.stringify({ code, message }));
    }
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    profiles,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
