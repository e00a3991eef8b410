import { withoutSecrets } from '@ljprof/symbolizer';
import { type OpenerAssets, type PageData, withProfiles, writePageData } from '@ljprof/views';
import { mount } from '../mount';
import { clearLink } from '../state/history';
import { button, html } from '../widgets/dom';
import { applyTheme } from '../widgets/theme';
import type { PickedFile, Report, Selection, SourceFolder, Task } from './messages';
import { droppedOf, filesOf, folderOf } from './picking';
import { StatusBar } from './status-bar';

function chooser(
  label: string,
  attributes: Record<string, string>,
  onPick: (input: HTMLInputElement) => void,
): HTMLInputElement {
  const input = html('input', { type: 'file', hidden: '', 'aria-label': label, ...attributes });
  input.addEventListener('change', () => {
    if (input.files?.length) onPick(input);
    // So that the same file can be chosen again.
    input.value = '';
  });
  return input;
}

/** The page that opens dumps. What is shown stays until something else has been read. */
export class Opener {
  private readonly status = new StatusBar();
  private readonly choosers = {
    inputs: chooser('Files to open', { multiple: '' }, (input) => this.open(filesOf(input))),
    compared: chooser('Files to compare', { multiple: '' }, (input) =>
      this.compare(filesOf(input)),
    ),
    sources: chooser('Source folder', { webkitdirectory: '' }, (input) =>
      this.useSources(folderOf(input)),
    ),
  };
  private selection: Selection = { inputs: [] };
  private readonly workerUrl: string;
  private worker?: Worker;
  private unmount: () => void;

  constructor(private readonly assets: OpenerAssets) {
    this.workerUrl = URL.createObjectURL(new Blob([assets.worker], { type: 'text/javascript' }));
    const welcome = this.welcome();
    this.unmount = () => welcome.remove();
    applyTheme();
    document.body.append(...Object.values(this.choosers), welcome, this.status.element);
    addEventListener('dragover', (event) => event.preventDefault());
    addEventListener('drop', (event) => {
      event.preventDefault();
      if (event.dataTransfer)
        this.takeDrop(event.dataTransfer).catch((error) =>
          this.status.say(`cannot read what was dropped: ${error}`, 'alert'),
        );
    });
  }

  private link(name: keyof Opener['choosers'], label: string, title?: string): HTMLElement {
    return button({ class: 'link', title }, () => this.choosers[name].click(), label);
  }

  private welcome(): HTMLElement {
    return html(
      'main',
      { class: 'welcome' },
      html('h1', {}, 'ljprof'),
      html(
        'p',
        {},
        'Drop a .ljprof recording, a sysprof or memprof dump, or folded text here, plain or compressed. Several files are merged, and a folder of Lua source gives names and lines.',
      ),
      html(
        'p',
        { class: 'actions' },
        this.link('inputs', 'Choose files…'),
        this.link('sources', 'Choose a source folder…'),
      ),
      html('p', { class: 'hint' }, 'They are read in this browser. Nothing leaves your machine.'),
    );
  }

  private async takeDrop(transfer: DataTransfer): Promise<void> {
    const { files, sources } = await droppedOf(transfer);
    if (files.length > 0) this.open(files, sources);
    else if (sources) this.useSources(sources);
    else this.status.say('that holds no files', 'alert');
  }

  private open(inputs: PickedFile[], sources = this.selection.sources): void {
    this.read({ inputs, sources });
  }

  private compare(inputs: PickedFile[]): void {
    this.read({
      ...this.selection,
      inputs,
      baseline: this.selection.baseline ?? this.selection.inputs,
    });
  }

  private useSources(sources: SourceFolder): void {
    if (this.selection.inputs.length > 0) return this.read({ ...this.selection, sources });
    this.selection = { inputs: [], sources };
    this.status.say(`The source is in ${sources.name}. Now choose a dump.`, 'status');
  }

  private stop(): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.status.hide();
  }

  private read(selection: Selection): void {
    this.stop();
    this.status.startReading(() => this.stop());
    const worker = (this.worker = new Worker(this.workerUrl));
    const take = (report: Report): void => {
      if (worker !== this.worker) return;
      if ('bytesRead' in report) return this.status.advance(report.bytesRead, report.totalBytes);
      this.stop();
      if ('failure' in report) this.status.say(report.failure, 'alert');
      else this.show(selection, report.page);
    };
    worker.onmessage = ({ data }) => take(data);
    worker.onerror = ({ message }) =>
      take({ failure: `reading failed: ${message ?? 'this host lets a page start no worker'}` });
    const task: Task = { selection, demangler: this.assets.demangler };
    worker.postMessage(task);
  }

  private show(selection: Selection, page: PageData): void {
    // A link is for the first profile that is opened with it.
    if (this.selection.inputs.length > 0) clearLink();
    this.selection = selection;
    this.unmount();
    document.title = page.title;
    const actions = [
      this.link('inputs', 'Open…'),
      this.link('compared', 'Compare with…', 'What is open now becomes the before side'),
      this.link('sources', 'Source…', 'A folder of Lua source, for names and lines'),
      button(
        {
          class: 'link',
          title:
            'As an ordinary page, with the profile in it, and no strings or comments of the source',
        },
        () => this.save(page),
        'Save',
      ),
    ];
    this.unmount = mount(page, { actions });
  }

  private save(page: PageData): void {
    const url = URL.createObjectURL(
      new Blob([...writePageData(withProfiles(page, withoutSecrets), this.assets)], {
        type: 'text/html',
      }),
    );
    html('a', {
      href: url,
      download: `${page.title.replace(/[^\w.-]+/g, '-').slice(0, 100)}.html`,
    }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  }
}
