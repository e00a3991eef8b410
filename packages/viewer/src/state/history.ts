import { type Choices, formatView, parseView, PLACE_FIELDS, type View } from './view';

interface Entry {
  readonly scrollTop: number;
}

const SCROLL_REST_MS = 150;

function writeEntry(method: 'pushState' | 'replaceState', entry: Entry | null, hash: string): void {
  try {
    history[method](entry, '', hash === '#' && !location.hash ? undefined : hash);
  } catch {
    // Sandboxed frames refuse, as Safari does when changes come fast. The page works without.
  }
}

export function clearLink(): void {
  writeEntry('replaceState', null, '#');
}

/** Keeps the view in the URL, and with each entry of the browser's history how far the graph was scrolled. */
export class ViewHistory {
  scrollTop = 0;
  private written: View;
  private timer?: number;

  constructor(
    private readonly defaults: View,
    private readonly choices: Choices,
    signal: AbortSignal,
    onTravel: (view: View) => void,
  ) {
    this.written = this.read();
    this.replace();
    addEventListener('popstate', () => this.travel(onTravel), { signal });
    signal.addEventListener('abort', () => clearTimeout(this.timer));
  }

  get view(): View {
    return this.written;
  }

  scrolled(scrollTop: number): void {
    this.scrollTop = scrollTop;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.replace(), SCROLL_REST_MS);
  }

  /** Call it before the graph moves, so that the entry that is left keeps its place. */
  write(view: View): void {
    if (PLACE_FIELDS.some((field) => view[field] !== this.written[field])) {
      this.replace();
      this.attempt('pushState');
    }
    this.written = view;
    this.replace();
  }

  private read(): View {
    this.scrollTop = (history.state as Entry | null)?.scrollTop ?? 0;
    return parseView(location.hash, this.defaults, this.choices);
  }

  /** An entry with no state is a link that was followed or typed, and all of it counts. */
  private travel(onTravel: (view: View) => void): void {
    const there = this.read();
    const place = Object.fromEntries(
      [...PLACE_FIELDS, 'function' as const].map((field) => [field, there[field]]),
    );
    this.written = history.state ? { ...this.written, ...place } : there;
    this.replace();
    onTravel(this.written);
  }

  private replace(): void {
    this.attempt('replaceState');
  }

  private attempt(method: 'pushState' | 'replaceState'): void {
    const entry: Entry = { scrollTop: this.scrollTop };
    const hash = formatView(this.written, this.defaults);
    writeEntry(method, entry, hash);
  }
}
