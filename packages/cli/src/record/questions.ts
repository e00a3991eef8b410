import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { standardError } from '../terminal/terminal';

export const canAsk = (): boolean => process.stdin.isTTY === true && standardError().isTTY === true;

/** Several servers may ask at once, and there is one terminal. */
let lastQuestion: Promise<unknown> = Promise.resolve();

function ask(question: string, isSecret: boolean): Promise<string> {
  const answer = lastQuestion.then(async () => {
    const output = isSecret ? new Writable({ write: (_, __, done) => done() }) : standardError();
    const lines = createInterface({ input: process.stdin, output, terminal: true });
    if (isSecret) standardError().write(question);
    try {
      return await new Promise<string>((resolve, reject) => {
        lines.once('close', () => resolve(''));
        lines.once('SIGINT', () => process.kill(process.pid, 'SIGINT'));
        lines.question(question).then(resolve, reject);
      });
    } finally {
      lines.close();
      if (isSecret) standardError().write('\n');
    }
  });
  lastQuestion = answer.catch(() => undefined);
  return answer;
}

export function askPassword(user: string, address: string): Promise<string> {
  return ask(`Password of ${user} at ${address}: `, true);
}

export async function askYesOrNo(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(`${question} [y/N] `, false)).trim());
}
