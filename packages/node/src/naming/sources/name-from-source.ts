import type { Profile } from '@ljprof/profile';
import { nameFromRoots } from '@ljprof/symbolizer';
import type { NamingOptions } from '../options';
import { FolderRoot } from './folder-root';

export function nameFromSource(
  profile: Profile,
  { sourceRoots = [], stripPrefixes }: NamingOptions,
): Profile {
  const roots = sourceRoots.map((folder) => new FolderRoot(folder));
  return nameFromRoots(profile, roots, stripPrefixes);
}
