import { onlyAdds } from '../only-adds.ts';
import type { Placed } from './pairing.ts';
import type { InlineTest, Region, Version } from './region.ts';

/** The new source, with each region of tests replaced by the old ones that went into it. */
export function restoreRegions(old: Version, now: Version, homes: Map<InlineTest, Placed>): string {
  const restored = new Map<Region, string[]>();
  for (const region of old.regions) {
    const candidates = region.tests.flatMap((test) => homes.get(test)?.region ?? []);
    for (const candidate of candidates) restored.set(candidate, restored.get(candidate) ?? []);
    const home = candidates.find(({ place }) => place === region.place) ?? candidates[0];
    if (!home) continue;
    const text = old.source.slice(region.start, region.end);
    restored.get(home)?.push(withMovedImports(atMargin(text, region, home), region, home));
  }
  const oldLines = new Set(old.source.split(/\r?\n/));
  // The old tests may have had such an import from the code, which no longer needs it.
  const isOldImport = ({ code }: InlineTest): boolean => oldLines.has(code) && onlyAdds(old.path, code, '');
  let [text, at] = ['', 0];
  for (const region of now.regions.toSorted((first, second) => first.start - second.start)) {
    const own = now.source.slice(region.start, region.end);
    const standIn = region.tests.every(isOldImport) ? undefined : region.standIn;
    text += now.source.slice(at, region.start) + (restored.get(region)?.join('\n') ?? standIn ?? own);
    at = region.end;
  }
  return text + now.source.slice(at);
}

/** A name that left the code around the tests can shadow nothing, so the new import of it stays. */
function withMovedImports(text: string, { names: old }: Region, { names: now }: Region): string {
  if (!old || !now) return text;
  const moved = [...now.imports].filter(
    ([name]) => old.around.has(name) && !now.around.has(name) && !old.own.has(name),
  );
  return `${text.slice(0, -1)}${moved.map(([, statement]) => `#[allow(unused_imports)] ${statement}\n`).join('')}${text.at(-1)}`;
}

export function atMargin(text: string, { margin }: Region, home: Region): string {
  if (margin === undefined || margin === home.margin) return text;
  const [first, ...rest] = text.split('\n');
  const bare = (line: string): string =>
    line.startsWith(margin) ? line.slice(margin.length) : line.replace(/^\s*(\/\/[/!])?/, '');
  return [first, ...rest.map((line) => `${home.margin}${bare(line)}`)].join('\n');
}
