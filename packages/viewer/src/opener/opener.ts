import { printable } from '@ljprof/base';
import type { OpenerAssets, PageData } from '@ljprof/views';
import { mount, type Mounted } from '../mount';
import { button, html, setChildren } from '../widgets/dom';
import { applyTheme } from '../widgets/theme';
import type { PickedFile, WorkerReport, Selection, SourceFolder, Task } from './messages';
import { droppedOf, filesOf, folderOf } from './picking';
import { savePage } from './save';
import { StatusBar } from './status-bar';

const SOURCE_ADVICE = 'To see its source, drop its folder on this page, or choose it with Source…';

/** The same for the same files, with any source, and after a reload. */
function idOf({ sides }: Selection): string {
  return JSON.stringify(
    sides.map(({ files }) => files.map(({ path, file }) => [path, file.size, file.lastModified])),
  );
}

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
      this.open([], [folderOf(input)]),
    ),
  };
  private readonly sourceList = html('span', { class: 'sources' });
  private readonly welcome = this.welcomePage();
  private shown: Selection = { sides: [], sources: [] };
  /** What is being read, or else what is shown. The reader's next choice changes this one. */
  private wanted = this.shown;
  private readonly workerUrl: string;
  private worker?: Worker;
  private mounted?: Mounted;

  constructor(private readonly assets: OpenerAssets) {
    this.workerUrl = URL.createObjectURL(new Blob([assets.worker], { type: 'text/javascript' }));
    applyTheme();
    document.body.append(...Object.values(this.choosers), this.status.element, this.welcome);
    addEventListener('dragover', (event) => event.preventDefault());
    addEventListener('drop', (event) => {
      event.preventDefault();
      if (event.dataTransfer)
        this.takeDrop(event.dataTransfer).catch((error) =>
          this.status.fail(`cannot read what was dropped: ${error}`),
        );
    });
  }

  private link(name: keyof Opener['choosers'], label: string, title?: string): HTMLElement {
    return button({ class: 'link', title }, () => this.choosers[name].click(), label);
  }

  private welcomePage(): HTMLElement {
    return html(
      'main',
      { class: 'welcome' },
      html('h1', {}, 'ljprof'),
      html(
        'p',
        {},
        'Drop a .ljprof recording, a sysprof or memprof dump, a pprof file or folded text here, plain or compressed. Several files are merged, and a folder of Lua source gives names and lines.',
      ),
      html(
        'p',
        { class: 'actions' },
        this.link('inputs', 'Choose files…'),
        this.link('sources', 'Choose a source folder…'),
      ),
      this.sourceList,
      html('p', { class: 'hint' }, 'They are read in this browser. Nothing leaves your machine.'),
    );
  }

  private async takeDrop(transfer: DataTransfer): Promise<void> {
    const { files, sources } = await droppedOf(transfer);
    if (files.length + sources.length > 0) this.open(files, sources);
    else this.status.fail('that holds no files');
  }

  /** Any files take the place of what is open. A folder adds to the source, or replaces one of its name. */
  private open(files: PickedFile[], folders: SourceFolder[] = []): void {
    const { sides, sources } = this.wanted;
    const kept = sources.filter(({ name }) => !folders.some((folder) => folder.name === name));
    this.read({ sides: files.length > 0 ? [{ files }] : sides, sources: [...folders, ...kept] });
  }

  private compare(files: PickedFile[]): void {
    this.read({ ...this.wanted, sides: [...this.wanted.sides.slice(-1), { files }] });
  }

  private removeSource(folder: SourceFolder): void {
    this.read({ ...this.wanted, sources: this.wanted.sources.filter((each) => each !== folder) });
  }

  /** Ends any reading, and lists the source of what is wanted now. */
  private want(selection: Selection): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.status.hide();
    this.wanted = selection;
    const folders = selection.sources.map((folder) => {
      const name = printable(folder.name);
      const label = `Stop using the source in ${name}`;
      const attributes = { class: 'folder', title: label, 'aria-label': label };
      return button(attributes, () => this.removeSource(folder), html('span', {}, name));
    });
    setChildren(this.sourceList, ...folders);
  }

  /** Goes back to what is shown. Before there is any, the source waits for the next file. */
  private giveUp(): void {
    this.want(this.mounted ? this.shown : { ...this.wanted, sides: [] });
  }

  private read(selection: Selection): void {
    this.want(selection);
    if (selection.sides.length === 0) return;
    this.status.startReading(() => this.giveUp());
    const worker = (this.worker = new Worker(this.workerUrl));
    const take = (report: WorkerReport): void => {
      if (worker !== this.worker) return;
      if ('bytesRead' in report) return this.status.advance(report.bytesRead, report.totalBytes);
      if ('failure' in report) {
        this.giveUp();
        return this.status.fail(report.failure);
      }
      const sides = selection.sides.map((side, at) => ({ ...side, profile: report.profiles[at] }));
      this.show({ ...selection, sides }, report.page);
    };
    worker.onmessage = ({ data }) => take(data);
    worker.onerror = ({ message }) =>
      take({ failure: `reading failed: ${message ?? 'this host lets a page start no worker'}` });
    const task: Task = { selection, demangler: this.assets.demangler };
    worker.postMessage(task);
  }

  private show(selection: Selection, page: PageData): void {
    this.want((this.shown = selection));
    this.welcome.remove();
    this.mounted?.remove();
    document.title = page.title;
    const save = (): void => savePage({ ...page, link: this.mounted?.link() }, this.assets);
    const before = selection.sides.length > 1 ? 'The after side' : 'What is open now';
    const actions = [
      this.link('inputs', 'Open…'),
      this.link('compared', 'Compare with…', `${before} becomes the before side`),
      this.link('sources', 'Source…', 'Add a folder of Lua source, for names and lines'),
      this.sourceList,
      button(
        {
          class: 'link',
          title: 'As an ordinary page of this view, with no strings or comments of the source',
        },
        save,
        'Save',
      ),
    ];
    this.mounted = mount(page, {
      actions,
      profileId: idOf(selection),
      sourceAdvice: SOURCE_ADVICE,
    });
  }
}
