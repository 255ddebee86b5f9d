import { parse as parseToml } from 'smol-toml';
import type { ManifestTexts } from './manifest.ts';

/** Where the manifest of a Rust file may be, the nearest first. */
export function cargoManifestsAbove(path: string): string[] {
  const folders = path.endsWith('.rs') ? path.split('/') : [];
  return folders.map((_, depth) => [...folders.slice(0, depth), 'Cargo.toml'].join('/')).reverse();
}

/** The name by which tests outside a file's library import it. */
export function crateOf(path: string, texts: Record<string, ManifestTexts>): string | undefined {
  const manifest = cargoManifestsAbove(path)
    .map((each) => texts[each]?.after)
    .find((text) => text !== undefined);
  try {
    const tables = parseToml(manifest ?? '') as Partial<Record<'lib' | 'package', { name?: unknown }>>;
    const name = tables.lib?.name ?? tables.package?.name;
    return typeof name === 'string' ? name.replaceAll('-', '_') : undefined;
  } catch {
    // Cargo says what is wrong with it.
    return undefined;
  }
}
