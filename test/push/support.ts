import { startPyroscope } from '../support/pyroscope';

export const CREDENTIAL_VARIABLES = [
  'PYROSCOPE_BASIC_AUTH_USER',
  'PYROSCOPE_BASIC_AUTH_PASSWORD',
  'PYROSCOPE_AUTH_TOKEN',
];

/** Gives `serve(intercept)`, whose servers close after each test. No test sees real credentials. */
export function loopbackServers() {
  const servers = [];
  beforeEach(() => CREDENTIAL_VARIABLES.forEach((name) => delete process.env[name]));
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));
  return async (intercept?) => {
    const server = await startPyroscope({ intercept });
    servers.push(server);
    return server;
  };
}

/** The sum of one sample type, such as `samples:count`, over all that a server accepted. */
export function received({ profiles }, type) {
  const values = profiles.flatMap(({ types, samples }) =>
    samples.map((sample) => sample.values[types.indexOf(type)]),
  );
  return values.reduce((sum, value) => sum + value, 0);
}
