import { existsSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { siteOf } from '../../../adapters/worker/site.ts';
import { hasOverlays } from '../../support/overlays.js';
import { hasSandbox } from '../../support/sandbox.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';
import { openCampaign, scratchRepository, shell } from '../git/fixture.js';
import { scratchSandbox } from '../sandbox/harness.js';

const FILES = {
  '.gitignore': 'build/\n',
  'a.txt': 'aaaa\n',
  'one/f.txt': 'one\n',
  'one/deep/g.txt': 'g\n',
  'one/deep/h.txt': 'h\n',
  'two/f.txt': 'two\n',
  'held/test': 'SECRET\n',
};
const INSTALL = String.raw`mkdir -p deps/p deps/q two/deps; echo p >deps/p/i; echo q >deps/q/i; echo t >two/deps/i
  head -c 200000 /dev/zero >deps/large; printf '%s\0' "$PWD" >deps/where; ln -s "$PWD/a.txt" deps/link`;
/** The size from which a part is a layer, which this project's files and its output lie on either side of. */
const FROM_BYTES = { copy: Number.POSITIVE_INFINITY, lent: 100_000, stack: 0 };
const LAYERS = { copy: 0, lent: 1, stack: 3 };
const DESCRIBE = String.raw`find . -path ./.git -prune -o -printf '%p %y %m %l\n' | sed "s|$PWD||" | sort
  find . -path ./.git -prune -o -type f ! -name where -exec cksum {} + | sort
  git diff-index --name-only HEAD; git status --short; git log --all --reflog --format=%T`;

async function open(form, { place = scratchRepository(FILES), setup = INSTALL } = {}) {
  const sandbox = scratchSandbox();
  const confinement = { writable: [], readable: [], hidden: [place.state, place.repo] };
  const pool = {
    jobs: sandbox.jobs,
    setup: () => ({ command: setup, timeoutMs: 120_000, confinement }),
    sandbox: { env: sandbox.env, layeredFromBytes: FROM_BYTES[form] },
  };
  const campaign = await openCampaign(place, { origin: {}, pool });
  async function run(workspace, script, more) {
    const { cwd, provided } = siteOf(workspace);
    const bounds = { ...confinement, ...provided, writable: [workspace.path], readable: workspace.readable, ...more };
    const { stdout, stderr } = await sandbox.run(script, bounds, { cwd });
    return stdout + stderr;
  }
  const lease = (key, layout) => campaign.lease(key, { without: ['held'], ...layout });
  // `setup` runs in a copy.
  await lease('first');
  campaign.workspaces.release('first');
  const inPool = (name) => readdirSync(join(place.state, 'workspaces', name));
  return { ...campaign, place, lease, run, inPool };
}

describe.skipIf(!hasOverlays).each(Object.keys(FROM_BYTES))('a workspace in the form %s', (form) => {
  test('is at the path where setup ran once, and shows no rival and no held-out test', async () => {
    const { lease, run, inPool, vault, repo, base, state, capture } = await open(form);
    const [rival, mine] = await Promise.all([lease('rival'), lease('mine')]);
    expect([mine.layers?.length ?? 0, mine.shownAt]).toEqual([LAYERS[form], rival.shownAt]);
    await run(rival, 'echo SECRET | tee a.txt deps/p/i new; git add -A; git commit -qm SECRET');
    const overlays = [await vault.importHoldout(join(repo, 'held'), base)];
    const scoring = await lease('score', { tree: await capture('rival'), overlays, isCommitted: true });
    expect(scoring.layers).toBeUndefined();
    expect(await run(scoring, 'cat held/test deps/link deps/p/i; git status --short')).toBe('SECRET\nSECRET\np\n');

    const search = `grep -rs SECRET "$STATE" /proc/[0-9]*/fd/*/; git cat-file --batch-all-objects --batch | grep -a SECRET`;
    const sights = await run(mine, `STATE=\${PWD%/workspaces/*}; ${search}; ls "$STATE/workspaces"; cat deps/where`);
    expect(sights).toBe(`slots\n${state}/workspaces/slots/current/work\0`);
    expect(inPool('jobs').flatMap((name) => inPool(`jobs/${name}`))).toHaveLength(1);
  });

  test('cannot be written by a judge', async () => {
    const { lease, run } = await open(form);
    const script = 'cat a.txt deps/p/i; for f in a.txt new deps/p/i; do touch $f 2>/dev/null && echo $f; done';
    expect(await run(await lease('k'), script, { sealsFolder: true })).toBe('aaaa\np\n');
  });

  test("gives build tools a candidate's files as newer than the output, also over an older base", async () => {
    const { lease, run, amend, workspaces } = await open(form);
    await lease('early');
    const input = await amend({ 'package.json': '{}', 'a.txt': 'later\n' });
    await lease('builds', { input, tree: input });
    workspaces.release('builds');
    const tree = await amend({ 'package.json': '{}' });
    const workspace = await lease('k', { input, tree });
    expect(await run(workspace, 'find a.txt -newer deps/p/i; cat a.txt')).toBe('a.txt\naaaa\n');
  });

  test('keeps its layers while others come and go, and is captured after a restart', async () => {
    const { lease, run, amend, workspaces, place, base, vault, inPool } = await open(form);
    const workspace = await lease('kept');
    await run(workspace, 'echo work >a.txt; rm -r one');
    const before = await run(workspace, DESCRIBE);
    const input = await amend({ 'package.json': '{}' });
    for (const key of ['a', 'a', 'b']) await lease(key, { input, tree: input, without: [] });
    for (const key of ['a', 'b']) workspaces.release(key);
    await workspaces.shrink();
    expect([inPool('slots').length, inPool('outputs').length]).toEqual([1, 1]);

    const second = await open(form, { place });
    expect(await second.run(second.workspaces.find('kept'), DESCRIBE)).toBe(before);
    const paths = (await vault.diff(base, await second.capture('kept'))).map(({ path }) => path);
    expect(paths).toEqual(['a.txt', 'one/deep/g.txt', 'one/deep/h.txt', 'one/f.txt']);
    second.workspaces.release('kept');
    await second.workspaces.shrink();
    expect([inPool('slots'), inPool('outputs'), form === 'stack' ? inPool('layers') : []]).toEqual([[], [], []]);
  });

  test('has converted and filtered files as a checkout gives them, with a clean status', async () => {
    const place = scratchRepository({ ...FILES, 'vault/old': 'made-up\n' });
    shell(
      place.repo,
      String.raw`printf '*.txt eol=crlf\nvault/** filter=seal\n' >.gitattributes
      git config filter.seal.clean base64; git config filter.seal.smudge 'base64 -d'
      git add -A; git add --renormalize .; git commit -qm Convert`,
    );
    const { lease, run, capture } = await open(form, { place });
    await run(await lease('unit'), String.raw`printf 'n\r\n' >n.txt; echo new >vault/new`);
    const tree = await capture('unit');
    const script = `git diff-index --name-only HEAD; touch a.txt vault/*; git status --short
      cat a.txt n.txt vault/*; git cat-file blob HEAD:vault/new`;
    expect(await run(await lease('later', { input: tree, tree }), script)).toBe(
      'aaaa\r\nn\r\nnew\nmade-up\nbmV3Cg==\n',
    );
  });
});

describe.skipIf(!hasOverlays)('overlays', () => {
  const DEEDS = [
    'touch -r a.txt .git/t; echo evil >a.txt; touch -r .git/t a.txt',
    'mv one t; mv two one; mv t two',
    'rm -r one; mkdir -p one/deep; echo g >one/deep/g.txt',
    'rm -r one; mkdir one; echo one >one/f.txt; mkdir one/deep',
    'rm -r one/deep; echo flat >one/deep',
    'rm a.txt; mkdir a.txt; echo in >a.txt/in',
    'mv one moved; ln -s moved one',
    'rm a.txt; mkfifo a.txt one/.gitignore',
    'rm -r one; mkfifo one',
    'git init -q one; git init -q nested; echo n >nested/n; git commit -q --allow-empty -m left',
    'mkdir -p build one/build; echo x | tee build/out one/build/out',
    'rm .gitignore; mkdir -p build; echo x >build/out',
    'chmod +x one/f.txt; mkdir closed; echo c >closed/c; chmod 0 closed',
    String.raw`echo x >"$(printf 'one/name\351')"; echo x >':(odd) *'`,
    'rm -r deps .git; mkdir deps; echo mine >deps/mine',
    'mv deps/p one/p; ln -f one/f.txt deps/q/i',
    'for n in $(seq 210); do echo $n >one/$n; done; rm one/deep/h.txt',
  ];

  test('whatever an occupant does, they give the candidate and the reviewed files of a copy, and keep nothing', async () => {
    const campaigns = [];
    const { repo } = scratchRepository(FILES);
    for (const form of Object.keys(FROM_BYTES))
      campaigns.push(await open(form, { place: { repo, state: join(scratchFolder(), 'state') } }));
    const clean = await campaigns[0].run(await campaigns[0].lease('k'), DESCRIBE);
    async function outcomeOf({ lease, run, capture, workspaces }, deeds) {
      const script = `{ ${DESCRIBE}; } 2>&1; { ${deeds.join('\n')}; } >/dev/null 2>&1`;
      expect(await run(await lease('k'), script)).toBe(clean);
      const [changed, tree] = [await workspaces.changedPaths('k'), await capture('k')];
      const ignored = await workspaces.ignoredPaths('k', ['one']);
      const verbatim = await workspaces.freeze('k', ['a.txt', 'one/deep/h.txt', 'two/f.txt']);
      const reviewed = await run(await lease('review', { tree }), DESCRIBE);
      return { changed, tree, ignored, verbatim, reviewed };
    }
    const property = fc.asyncProperty(fc.shuffledSubarray(DEEDS, { minLength: 2, maxLength: 4 }), async (deeds) => {
      const [copy, ...others] = await Promise.all(campaigns.map((campaign) => outcomeOf(campaign, deeds)));
      for (const other of others) expect(other).toEqual(copy);
    });
    const examples = DEEDS.map((deed) => [[deed]]);
    await fc.assert(property, {
      seed: 1,
      numRuns: DEEDS.length + 3,
      examples,
      endOnFailure: true,
    });
  });

  test('a folder that was committed, and is now what setup builds, shows the build alone', async () => {
    const { lease, run, amend, workspaces } = await open('stack', { setup: 'mkdir -p one; echo built >one/f.txt' });
    await lease('early');
    const input = await amend({
      'package.json': '{}',
      'one/f.txt': null,
      'one/deep/g.txt': null,
      'one/deep/h.txt': null,
    });
    await lease('builds', { input, tree: input });
    workspaces.release('builds');
    const workspace = await lease('k', { input, tree: input });
    expect([workspace.layers.length, await run(workspace, 'ls one; cat one/f.txt')]).toEqual([3, 'f.txt\nbuilt\n']);
  });

  test('work is captured after the state folder has moved', async () => {
    const { lease, run, place } = await open('stack');
    await run(await lease('kept'), 'echo work >one/f.txt');
    const state = join(place.folder, 'moved');
    renameSync(place.state, state);
    expect(await (await openCampaign({ ...place, state })).changed('kept')).toEqual(['one/f.txt']);
  });

  test('ten leases that wait for setup make one copy, and share their layers', async () => {
    const { lease, amend, inPool } = await open('stack');
    const input = await amend({ 'package.json': '{}' });
    const leases = await Promise.all([...'0123456789'].map((key) => lease(key, { input, tree: input })));
    expect([leases.filter(({ layers }) => !layers).length, inPool('layers').length]).toEqual([1, 2]);
  });

  test('a build cache serves others only if a command of the plan filled it, on the base with nothing held out in view', async () => {
    const { lease, run, amend, workspaces, vault, repo, base } = await open('copy', {
      place: scratchRepository({ ...FILES, 'go.mod': '' }),
    });
    const overlays = [await vault.importHoldout(join(repo, 'held'), base)];
    const layouts = {
      gate: { mayWarm: true },
      candidate: { mayWarm: true, tree: await amend({ 'a.txt': 'b' }) },
      reproducer: {},
      holdout: { mayWarm: true, overlays },
      unblinded: { mayWarm: true, without: [] },
      fitness: { mayWarm: true },
    };
    for (const [name, layout] of Object.entries(layouts)) {
      const poison = name === 'fitness' ? '' : `[ ! -e gate ] || echo ${name} >gate;`;
      await run(
        await lease('k', layout),
        `mkdir -p ~/.cache/go-build; cd ~/.cache/go-build; ${poison} echo ${name} >${name}`,
      );
      await workspaces.keepCache('k');
    }
    expect(await run(await lease('unit'), 'cat ~/.cache/go-build/*')).toBe('fitness\ngate\n');
  });

  test("the sandbox finds a project's manifests in its layers", async () => {
    const { lease, run } = await open('stack', { place: scratchRepository({ 'crate/Cargo.toml': '' }) });
    expect(await run(await lease('k'), 'echo $CARGO_NET_OFFLINE')).toBe('true\n');
  });
});

test.skipIf(!hasSandbox)(
  'where bubblewrap has no overlays, a workspace is a copy at the same path, and no trial is left',
  async () => {
    const tools = scratchFolder();
    writeFiles(tools, { real: shell('/', 'command -v bwrap') });
    const script = 'case "$*" in *--overlay-src*) exit 1 ;; esac; exec "$(cat "${0%/*}/real")" "$@"';
    writeFileSync(join(tools, 'bwrap'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const sandbox = { env: { PATH: `${tools}:${process.env.PATH}` }, layeredFromBytes: 0 };
    const { lease, state } = await openCampaign(scratchRepository(FILES), { pool: { sandbox } });
    writeFiles(state, { 'workspaces/trial-killed/low/file': '' });
    const { path, layers, shownAt } = await lease('k');
    expect([layers, existsSync(join(path, 'a.txt'))]).toEqual([undefined, true]);
    expect([shownAt, readdirSync(join(state, 'workspaces'))]).toEqual([
      `${state}/workspaces/slots/current/work`,
      ['slots'],
    ]);
  },
);
