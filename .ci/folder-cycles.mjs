// Fails when source folders import each other, directly or round a ring. Biome finds the cycles between files.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const imports = ['machines', 'actors', 'adapters']
  .flatMap((layer) => readdirSync(layer, { recursive: true }).map((path) => join(layer, path)))
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:from |import[ (])'(\.[^']+)\.[jt]s'/g)].map(([, path]) => ({
      from: file,
      to: join(dirname(file), `${path}.ts`),
    })),
  );

function findCycle(folderOf) {
  const cleared = new Set();
  function walk(folder, trail) {
    const start = trail.findIndex(({ from }) => folderOf(from) === folder);
    if (start >= 0) return trail.slice(start);
    if (cleared.has(folder)) return undefined;
    for (const step of imports.filter(({ from, to }) => folderOf(from) === folder && folderOf(to) !== folder)) {
      const cycle = walk(folderOf(step.to), [...trail, step]);
      if (cycle) return cycle;
    }
    cleared.add(folder);
  }
  return imports.map(({ from }) => walk(folderOf(from), [])).find(Boolean);
}

const withSubfolders = (file) => dirname(file).split(/[\\/]/).slice(0, 2).join('/');
const cycle = findCycle(dirname) ?? findCycle(withSubfolders);
if (cycle) {
  process.stderr.write(`Folders import each other:\n${cycle.map(({ from, to }) => `  ${from} -> ${to}\n`).join('')}`);
  process.exit(1);
}
