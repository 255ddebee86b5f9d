// What a fixture's runs are given, alike when a release makes it and when a test resumes it.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const standIn = fileURLToPath(new URL('stand-in.sh', import.meta.url));

export const placesIn = (root) => ({ root, repo: join(root, 'repo'), state: join(root, 'state') });

export const environmentOf = (root, story = '') => ({
  PATH: process.env.PATH,
  HOME: join(root, 'home'),
  CLAUDE: standIn,
  CLAUDEX: standIn,
  FIXTURE: root,
  STORY: story,
});

/** The calls that have reached a model, probes aside, as "ask phase lineage generation unit". */
export function callsIn(root) {
  const path = join(root, 'calls');
  return existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n').sort() : [];
}

/** The commands under "Next:" in what `campaign status` printed. */
export const nextCommandsIn = (output) =>
  (output.split(/^Next:/m)[1] ?? '').split('\n').flatMap((line) => line.trim() || []);

/** An embedder's store, which keeps the documented fields and nothing else. */
export function ownStore(root) {
  const path = join(root, 'own-store.json');
  return {
    open() {
      const kept = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : { events: [] };
      return {
        load: () => kept.snapshot && { snapshot: kept.snapshot, extras: kept.extras },
        save({ snapshot, extras }, events) {
          Object.assign(kept, { snapshot, extras, events: [...kept.events, ...events] });
          writeFileSync(path, JSON.stringify(kept));
        },
        events: () => kept.events,
        forgetEvents() {
          kept.events = [];
        },
        onCommand() {},
        close() {},
      };
    },
  };
}

/** An arm that banks a claim in each generation, and closes in generation 3. */
export const armIn = (root) => ({
  arm: 'count',
  objective: 'Count to three',
  state: join(root, 'state'),
  resolve: (reference) => reference.startsWith('note-'),
  run({ generation, state }) {
    appendFileSync(join(root, 'calls'), `generation ${generation} from ${state}\n`);
    const reference = `note-${generation}`;
    return {
      closed: generation === 3,
      state: reference,
      standing: { step: generation + 1 },
      banked: [{ text: `Counted to ${generation}`, reference }],
    };
  },
});
