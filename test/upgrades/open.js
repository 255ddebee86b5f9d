// To open a fixture by hand: node test/upgrades/open.js test/upgrades/version-1/campaign/judge.json.br NEW_FOLDER
import { mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readArchive, writeTree } from './archive.js';
import { relocate } from './relocate.js';
import { environmentOf, placesIn } from './surroundings.js';

const here = fileURLToPath(new URL('.', import.meta.url));

/** The fixtures of one kind, from every release. */
export const fixturesOf = (kind) =>
  readdirSync(here, { recursive: true })
    .filter((path) => new RegExp(`^version-[^/]+/${kind}/.*\\.json\\.br$`).test(path))
    .sort()
    .map((path) => ({ set: path.split('/')[0], name: basename(path, '.json.br'), path: join(here, path) }));

/** Unpacks a fixture into an empty folder. `facts` is what its release was given, and what it saw. */
export function openFixture(path, root) {
  const { facts, tree } = relocate(readArchive(path), root);
  writeTree(root, tree);
  return { ...placesIn(root), facts, env: environmentOf(root, facts.story) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [path, folder] = process.argv.slice(2);
  mkdirSync(folder);
  const { state, env } = openFixture(path, realpathSync(folder));
  const variables = ['CLAUDE', 'CLAUDEX', 'FIXTURE', 'STORY'].map((name) => `${name}='${env[name]}'`);
  console.log(`# The state folder is ${state}. For its models:\nexport ${variables.join(' ')}`);
}
