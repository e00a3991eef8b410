import { LjprofError } from '@ljprof/base';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** The value of a proxy variable, which by custom has two spellings and may leave out the scheme. */
function proxyIn(variable: string): string {
  const value = process.env[variable.toLowerCase()] || process.env[variable] || '';
  const url = value === '' || value.includes('://') ? value : `http://${value}`;
  if (url === '' || (/^https?:/i.test(url) && URL.canParse(url))) return url;
  // The value is not repeated, as it may hold a password.
  throw new LjprofError('bad-option', `${variable} must be the http or https URL of a proxy`);
}

/** What one push connects through: the proxy that the environment names, if there is one. */
export function openConnections({ hostname }: URL): Dispatcher {
  // A proxy would take this address for its own.
  if (LOOPBACK.test(hostname)) return new Agent();
  return new EnvHttpProxyAgent({
    httpProxy: proxyIn('HTTP_PROXY'),
    httpsProxy: proxyIn('HTTPS_PROXY'),
    // Most proxies open tunnels to port 443 only.
    proxyTunnel: false,
  });
}
