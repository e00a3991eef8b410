import {
  type Choices,
  fieldsOf,
  formatView,
  parseLink,
  PLACE_FIELDS,
  PREFERENCE_FIELDS,
  type View,
} from './view';

interface HistoryEntry {
  readonly scrollTop: number;
  readonly profileId?: string;
}

export interface PageOrigin {
  /** Tells this profile from others that the same page has shown, whose views do not apply to it. */
  readonly profileId?: string;
  /** The view to start with, if the URL has none. */
  readonly link?: string;
}

const SCROLL_REST_MS = 150;

/** Keeps the view in the URL, and with each entry of the browser's history how far the graph was scrolled. */
export class ViewHistory {
  scrollTop = 0;
  /** What the last link asked for in vain. */
  refused: readonly string[] = [];
  private written: View;
  private timer?: number;

  constructor(
    private readonly defaults: View,
    private readonly choices: Choices,
    private readonly origin: PageOrigin,
    signal: AbortSignal,
    onTravel: (view: View) => void,
  ) {
    this.written = this.read(location.hash || (history.state ? '' : (origin.link ?? '')));
    this.replace();
    addEventListener('popstate', () => this.travel(onTravel), { signal });
    signal.addEventListener('abort', () => clearTimeout(this.timer));
  }

  get view(): View {
    return this.written;
  }

  get link(): string {
    return formatView(this.written, this.defaults);
  }

  scrolled(scrollTop: number): void {
    this.scrollTop = scrollTop;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.replace(), SCROLL_REST_MS);
  }

  /**
   * Call it before the graph moves, so that the entry that is left keeps its place. A change that
   * `amends` the one before it gets no entry of its own.
   */
  write(view: View, amends = false): void {
    if (!amends && PLACE_FIELDS.some((field) => view[field] !== this.written[field])) {
      this.replace();
      this.attempt('pushState');
    }
    this.refused = [];
    this.written = view;
    this.replace();
  }

  private read(hash: string): View {
    const entry = history.state as HistoryEntry | null;
    const { view, refused } = parseLink(hash, this.defaults, this.choices);
    const isOthers = entry !== null && entry.profileId !== this.origin.profileId;
    this.scrollTop = isOthers ? 0 : (entry?.scrollTop ?? 0);
    this.refused = isOthers ? [] : refused;
    return isOthers ? { ...this.defaults, ...fieldsOf(view, PREFERENCE_FIELDS) } : view;
  }

  /** An entry with no state is a link that was followed or typed, and all of it counts. */
  private travel(onTravel: (view: View) => void): void {
    const there = this.read(location.hash);
    const place = fieldsOf(there, [...PLACE_FIELDS, 'function', 'suspect']);
    this.written = history.state ? { ...this.written, ...place } : there;
    this.replace();
    onTravel(this.written);
  }

  private replace(): void {
    this.attempt('replaceState');
  }

  private attempt(method: 'pushState' | 'replaceState'): void {
    const { link, scrollTop } = this;
    const entry: HistoryEntry = { scrollTop, profileId: this.origin.profileId };
    try {
      history[method](entry, '', link === '#' && !location.hash ? undefined : link);
    } catch {
      // Sandboxed frames refuse, as Safari does when changes come fast. The page works without.
    }
  }
}
