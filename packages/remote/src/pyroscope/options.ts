import type { Warning } from '@ljprof/base';
import type { Metric } from '@ljprof/profile';

/** Basic authentication, as Grafana Cloud uses, or a bearer token. */
export type PushCredentials =
  { readonly username: string; readonly password: string } | { readonly token: string };

/** Where `pushProfile` sends a profile, and with what labels. */
export interface PushOptions {
  /** Pyroscope's address, such as `http://localhost:4040`. It may have a path. */
  readonly url: string | URL;
  /** The `service_name` under which the profile is filed. */
  readonly service: string;
  /** More labels to select the profile by, such as an instance or a release. */
  readonly labels?: Readonly<Record<string, string>>;
  /** Sent as `X-Scope-OrgID`. */
  readonly tenant?: string;
  /**
   * By default, those in the environment: `PYROSCOPE_BASIC_AUTH_USER` and
   * `PYROSCOPE_BASIC_AUTH_PASSWORD`, or `PYROSCOPE_AUTH_TOKEN`.
   */
  readonly credentials?: PushCredentials;
  /** Milliseconds between samples, which a dump does not record. Without it, a dump gives no CPU time. */
  readonly interval?: number;
  /** The profile's date, in milliseconds since 1970. By default a recording has its own, and a dump that of the push. */
  readonly time?: number;
  /** A memory metric to send beside `alloc_*` and `inuse_*`. */
  readonly metric?: Metric;
  /** Milliseconds to wait for each answer; 30,000 by default. */
  readonly timeout?: number;
  /** Stops the push, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Called as each warning arises: before a retry's wait, or when stacks had to be shortened. */
  readonly onWarning?: (warning: Warning) => void;
}

/** What was sent. */
export interface PushResult {
  /** How many requests the profile was split into; 0 for an empty one, which is not sent. */
  readonly parts: number;
  /** What had to be changed or tried again. */
  readonly warnings: readonly Warning[];
}
