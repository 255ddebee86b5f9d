// Makes the fixtures of a release. Check it out elsewhere, run `npm ci` there to build it, and then run:
//   node test/upgrades/make/make.js RELEASE_FOLDER test/upgrades/version-2 [FIXTURE...]
// The tests find every `version-*` folder. Make a set only with its own release, and never again with a later one.
// If that release stores paths, times or checksums in a new way, teach relocate.js that way beside the old one.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeArchive } from '../archive.js';
import { environmentOf, placesIn } from '../surroundings.js';
import { campaignMaker } from './campaign-maker.js';
import { campaigns } from './campaigns.js';
import { otherMakers } from './other-makers.js';
import { pack } from './pack.js';
import { createProject } from './project.js';

// Stored files name it, so it is the same on every machine.
const ROOT = '/tmp/campaign-fixture';

const makers = {
  ...Object.fromEntries(Object.keys(campaigns).map((name) => [name, campaignMaker(name)])),
  ...otherMakers,
};
const [given, out, ...names] = process.argv.slice(2);
if (!out || names.some((name) => !makers[name])) {
  console.error(`Usage: make.js RELEASE_FOLDER OUT_FOLDER [FIXTURE...]\nFixtures: ${Object.keys(makers).join(' ')}`);
  process.exit(2);
}

const folder = resolve(given);
const secrets = [folder, homedir(), dirname(process.execPath), fileURLToPath(new URL('..', import.meta.url))];
const environment = environmentOf(ROOT);
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, environment);
process.umask(0o022);
const release = { folder, api: await import(join(folder, 'dist/index.js')) };

// This fails if the folder is another's.
mkdirSync(ROOT);
try {
  for (const name of names.length > 0 ? names : Object.keys(makers)) await make(name, makers[name]);
} finally {
  await release.api.createProcessJobs().endAll(ROOT);
  rmSync(ROOT, { recursive: true });
}

async function make(name, { kind, story = '', prepare, runUndisturbed, leaveUnfinished }) {
  async function inNewProject(work) {
    for (const entry of readdirSync(ROOT)) rmSync(join(ROOT, entry), { recursive: true });
    mkdirSync(environment.HOME);
    createProject(placesIn(ROOT).repo);
    await prepare?.(release, ROOT);
    return work(release, ROOT);
  }
  process.env.STORY = story;
  const undisturbed = runUndisturbed && (await inNewProject(runUndisturbed));
  const facts = { story, undisturbed, ...(await inNewProject(leaveUnfinished)) };
  mkdirSync(join(out, kind), { recursive: true });
  writeArchive(join(out, kind, `${name}.json.br`), pack(ROOT, facts, secrets));
  console.log(name);
}
