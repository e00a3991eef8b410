/** Where to find better names than a dump holds. */
export interface NamingOptions {
  /**
   * The executable and libraries of the recorded process, as ELF files. They give native frames
   * their true names, files and lines, and add the calls that were inlined.
   */
  readonly binaries?: readonly string[];
  /** Folders of separate debug files, searched before `/usr/lib/debug`. */
  readonly debugDirs?: readonly string[];
  /** Folders of Lua source, which gives functions their names. Nothing outside them is read. */
  readonly sourceRoots?: readonly string[];
  /**
   * Leading folders to take off the names of Lua files, such as `/srv/releases/4*`, so that the same
   * code under two folders is one. A `*` stands for any part of one folder's name.
   */
  readonly stripPrefixes?: readonly string[];
}
