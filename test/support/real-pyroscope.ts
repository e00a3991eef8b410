import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const LOOPBACK = '127.0.0.1';
/** By default Pyroscope listens on every interface, and gives its own parts the address of one. */
const ADDRESS_FLAGS = [
  'server.http-listen-address',
  'server.grpc-listen-address',
  'memberlist.bind-addr',
  'memberlist.advertise-addr',
  'compactor.ring.instance-addr',
  'distributor.ring.instance-addr',
  'ingester.lifecycler.addr',
  'overrides-exporter.ring.instance-addr',
  'query-frontend.instance-addr',
  'query-scheduler.ring.instance-addr',
  'segment-writer.lifecycler.addr',
  'store-gateway.sharding-ring.instance-addr',
];

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, LOOPBACK));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Runs Pyroscope 2.0 with its default limits, on loopback alone and with no usage reports. `storage` is `v1` or `v2`. */
export async function startRealPyroscope(binary, storage) {
  const [http, grpc, gossip, raft] = await freePorts(4);
  const flags = {
    ...Object.fromEntries(ADDRESS_FLAGS.map((name) => [name, LOOPBACK])),
    'usage-stats.enabled': false,
    'tracing.enabled': false,
    'self-profiling.disable-push': true,
    'server.http-listen-port': http,
    'server.grpc-listen-port': grpc,
    'memberlist.bind-port': gossip,
    'memberlist.advertise-port': gossip,
    'metastore.address': `${LOOPBACK}:${grpc}`,
    'query-backend.address': `${LOOPBACK}:${grpc}`,
    'metastore.raft.bind-address': `${LOOPBACK}:${raft}`,
    'metastore.raft.advertise-address': `${LOOPBACK}:${raft}`,
    'metastore.raft.server-id': `${LOOPBACK}:${raft}`,
    'metastore.min-ready-duration': '0s',
    'ingester.min-ready-duration': '0s',
    'segment-writer.min-ready-duration': '0s',
    'architecture.storage': storage,
    ...(storage === 'v1' && { 'write-path': 'ingester', 'enable-query-backend': false }),
    'log.level': 'warn',
  };
  const cwd = mkdtempSync(join(tmpdir(), 'ljprof-pyroscope-'));
  const words = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const child = spawn(binary, words, { cwd, env: {}, stdio: ['ignore', 'ignore', 'pipe'] });
  const ended = once(child, 'close');
  let log = '';
  child.stderr.on('data', (text) => (log = (log + text).slice(-4000)));
  async function close() {
    child.kill('SIGKILL');
    await ended;
    rmSync(cwd, { recursive: true, force: true });
  }

  const url = `http://${LOOPBACK}:${http}`;
  const isReady = () =>
    fetch(`${url}/ready`).then(
      ({ ok }) => ok,
      () => false,
    );
  for (const deadline = Date.now() + 100_000; !(await isReady()); await sleep(200)) {
    if (child.exitCode === null && Date.now() < deadline) continue;
    await close();
    throw new Error(`Pyroscope did not start: ${log}`);
  }

  async function ask(method, fields) {
    const period = { start: Date.now() - 2 * 3_600_000, end: Date.now() + 60_000 };
    const response = await fetch(`${url}/querier.v1.QuerierService/${method}`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ ...period, ...fields }),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  return {
    url,
    pid: child.pid,
    close,
    /** The labels of each series of a service. */
    async series(service) {
      const { labelsSet = [] } = await ask('Series', { matchers: [`{service_name="${service}"}`] });
      return labelsSet.map(({ labels }) =>
        Object.fromEntries(labels.map(({ name, value }) => [name, value])),
      );
    },
    /** The `total` of a profile type, and the `self` of each function. `period` has a `start` and an `end`. */
    async query(profileTypeID, selector, period = {}) {
      const asked = {
        profileTypeID,
        labelSelector: `{${selector}}`,
        maxNodes: 1_000_000,
        ...period,
      };
      const {
        names = [],
        levels = [],
        total = 0,
      } = (await ask('SelectMergeStacktraces', asked)).flamegraph ?? {};
      const self = {};
      // Each box is its offset, total, self and name.
      for (const { values } of levels)
        for (let at = 0; at < values.length; at += 4)
          if (values[at + 2] > 0)
            self[names[values[at + 3]]] =
              (self[names[values[at + 3]]] ?? 0) + Number(values[at + 2]);
      return { total: Number(total), self };
    },
  };
}
