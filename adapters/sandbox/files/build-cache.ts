import type { Subject } from '../parts/provision.ts';
import type { Layout } from './layout.ts';
import { overlayMount } from './workspace-mount.ts';

/** bubblewrap's arguments for Go's build cache. Its entries are named by their sources, so none can be out of date. */
export function buildCacheMount(
  { confinement: { buildCache, purpose } }: Subject,
  { view, places, projectFiles }: Layout,
  makeScratch: () => string,
): string[] {
  if (!buildCache || purpose === 'judge' || projectFiles('go.mod', 'go.work').length === 0) return [];
  const [path] = places('$GOCACHE', '$XDG_CACHE_HOME/go-build');
  if (!path || view.kindOf(path) !== 'private') return [];
  const { layers, keptIn = makeScratch() } = buildCache;
  const at = view.follow(path);
  return layers.length > 0 ? overlayMount([keptIn, ...layers], at, makeScratch()) : ['--bind', keptIn, at];
}
