import { formatBytes } from '@ljprof/base';
import { button, html, setChildren } from '../widgets/dom';
import { prose } from '../widgets/prose';

/** Shows how far reading has come, or why it failed. */
export class StatusBar {
  readonly element = html('div', { class: 'status', hidden: '' });
  private readonly bar = html('progress', { max: 1, 'aria-label': 'Reading' });
  private readonly text = html('span', { role: 'status' });

  startReading(cancel: () => void): void {
    this.bar.removeAttribute('value');
    this.text.textContent = 'Reading';
    this.show(this.bar, this.text, button({ class: 'link' }, cancel, 'Cancel'));
  }

  advance(bytesRead: number, totalBytes: number): void {
    this.bar.value = bytesRead / totalBytes;
    this.text.textContent = `Reading ${formatBytes(bytesRead)} of ${formatBytes(totalBytes)}`;
  }

  fail(message: string): void {
    this.show(
      html('span', { role: 'alert' }, ...prose(message)),
      button({ class: 'link' }, () => this.hide(), 'Dismiss'),
    );
  }

  hide(): void {
    this.element.hidden = true;
  }

  private show(...children: HTMLElement[]): void {
    setChildren(this.element, ...children);
    this.element.hidden = false;
  }
}
