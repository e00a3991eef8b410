import { spawn } from 'node:child_process';
import { pathToFileURL } from 'node:url';

/** An opener that has not failed by now has become the browser, and is left to run. */
const PATIENCE_MS = 1000;

function openerCommand(): [program: string, ...args: string[]] {
  if (process.env.BROWSER) return [process.env.BROWSER];
  if (process.platform === 'darwin') return ['open'];
  if (process.platform === 'win32') return ['rundll32', 'url.dll,FileProtocolHandler'];
  return ['xdg-open'];
}

/** Shows a file in the user's browser. Resolves to the reason if that fails. */
export function openInBrowser(path: string): Promise<string | undefined> {
  const [program, ...args] = openerCommand();
  const child = spawn(program, [...args, pathToFileURL(path).href], {
    detached: true,
    stdio: 'ignore',
  });
  child.unref();
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, undefined);
    const finish = (reason: string | undefined): void => {
      clearTimeout(timer);
      resolve(reason);
    };
    child.on('error', ({ code }: NodeJS.ErrnoException) =>
      finish(`${program} ${code === 'ENOENT' ? 'is not installed' : `did not start (${code})`}`),
    );
    child.on('exit', (status) => finish(status === 0 ? undefined : `${program} failed`));
  });
}
