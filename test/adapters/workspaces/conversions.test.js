import { spawnSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ConversionError } from '../../../adapters/git/conversions/conversion-error.ts';
import { git } from '../../support/scratch.js';
import { fingerprint, openCampaign, openClones, read, scratchRepository, shell, usersData } from '../git/fixture.js';

const NEVER = new AbortController().signal;
const has = (...command) => spawnSync('git', command).status === 0;
const SEAL = `echo 'vault/** filter=seal' > .gitattributes; mkdir vault; echo made-up > vault/old; echo base64 > seal.sh
  git config filter.seal.clean 'sh seal.sh # %f'; git config filter.seal.smudge 'base64 -d'`;
const STAYS_CLEAN = `git diff-index --quiet HEAD; git ls-files | while read -r f; do cp "$f" .git/t; mv .git/t "$f"; done
  git diff --exit-code; git status --short`;

function repositoryWith(script) {
  const place = scratchRepository();
  shell(place.repo, `${script}\ngit add -A; git commit --allow-empty -qm Convert`);
  return place;
}

async function frozenAfter(campaign, script) {
  shell((await campaign.lease('unit')).path, script);
  return campaign.capture('unit');
}

const checkpoint = ({ repository, head }, tree) =>
  repository.checkpoint({ branch: 'campaign/c', parent: head, tree, message: 'Win', tag: null }, NEVER);

test.each([
  ['eol', `echo '*.txt text eol=crlf' > .gitattributes`, String.raw`printf 'n\r\n' > n.txt`],
  ['text=auto', `echo '* text=auto' > .gitattributes`, String.raw`printf 'n\r\n' > n.txt`],
  ['autocrlf', 'git config core.autocrlf true', String.raw`printf 'n\r\n' > n.txt; echo lf > lf.txt`],
  ['ident', `echo '*.c ident' > .git/info/attributes; echo '$Id$' > a.c`, 'echo more >> a.c'],
  [
    'an encoding',
    `echo '*.rc text working-tree-encoding=UTF-16LE' > .gitattributes`,
    String.raw`printf 'n\0\n\0' > n.rc`,
  ],
  ['a filter', SEAL, 'echo new > vault/new; echo more >> vault/old'],
  [
    "a candidate's own attributes",
    'echo b > b',
    String.raw`echo '*.bat eol=crlf' > .gitattributes; printf 'n\r\n' > n.bat`,
  ],
])('with %s, files are stored and laid out as by Git, and the status stays clean', async (_, prepare, work) => {
  const place = repositoryWith(prepare);
  const campaign = await openClones(place);
  const tree = await frozenAfter(campaign, work);
  const path = await (await openClones(place)).score(tree);

  const checkOut = 'git ls-files | xargs rm; git checkout -q .';
  shell(place.repo, `${checkOut}; ${work}; git add -A; ${checkOut}`);
  expect(tree).toBe(git(place.repo, 'write-tree'));
  expect(fingerprint(path)).toEqual(fingerprint(place.repo));
  expect(shell(path, `${STAYS_CLEAN}; ${checkOut}`)).toBe('');
  expect(fingerprint(path)).toEqual(fingerprint(place.repo));
});

test.each([
  ['takes the filter off', ': > .gitattributes; echo new > vault/old', /takes the filter seal off vault\/old/],
  ['exempts a new file', `echo 'new -filter' > vault/.gitattributes; echo new > vault/new`, /off vault\/new/],
  ['makes the filter fail', 'echo BAD > vault/new', /vault\/new.*seal/],
  ['follows a link in the checkout', 'mkdir vault/link; echo x > vault/link/key', /for a link/],
])('a candidate that %s cannot be frozen', async (_, work, message) => {
  const place = repositoryWith(SEAL);
  shell(place.repo, `ln -s .. vault/link; echo 'x=$(cat); [ "$x" != BAD ] && echo "$x" | base64' > seal.sh`);
  const error = await frozenAfter(await openClones(place), work).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ConversionError);
  expect(error.message).toMatch(message);
});

test("a candidate's copy of a filter's script is not run, and its exemption does not serve a later one", async () => {
  const { vault, lease, capture } = await openClones(repositoryWith(SEAL));
  shell(
    (await lease('k')).path,
    `echo cat > seal.sh; echo new > vault/new; echo 'vault/next -filter' >> .gitattributes`,
  );
  const tree = await capture('k');
  expect(String(await vault.read(tree, 'vault/new'))).toBe(`${btoa('new\n')}\n`);

  shell((await lease('k', { tree })).path, 'echo next > vault/next');
  await expect(capture('k')).rejects.toThrow(/takes the filter seal off vault\/next/);
});

test.each([
  ['fails', `${SEAL}; git config filter.seal.smudge false`, /filter seal failed/],
  [
    'writes into the repository',
    `echo '* filter=annex' > .gitattributes; git config filter.annex.clean cat`,
    /annex, which writes/,
  ],
])('a filter that %s is refused', async (_, prepare, message) => {
  const { lease } = await openClones(repositoryWith(prepare));
  await expect(lease('k')).rejects.toMatchObject({ isRefusal: true, message: expect.stringMatching(message) });
});

test.skipIf(!has('crypt', 'version'))(
  'git-crypt encrypts a change, and a locked clone takes work elsewhere only',
  async () => {
    const place = repositoryWith(
      `git crypt init; echo '*.key filter=git-crypt diff=git-crypt' > .gitattributes; echo made-up > a.key`,
    );
    const before = usersData(place.repo);
    const campaign = await openClones(place);
    const tree = await frozenAfter(campaign, 'echo more >> a.key');
    expect(String(await campaign.vault.read(tree, 'a.key'))).toMatch(/^\0GITCRYPT/);
    expect(shell(await campaign.score(tree), `${STAYS_CLEAN}; cat a.key`)).toBe('made-up\nmore\n');
    expect(usersData(place.repo)).toEqual(before);

    git(place.folder, 'clone', '-q', 'repo', 'locked');
    const locked = await openClones({ ...place, repo: join(place.folder, 'locked') }, { id: 'locked' });
    await expect(frozenAfter(locked, 'echo clear > b.key')).rejects.toThrow(/b\.key would be committed in the clear/);
    expect(await locked.vault.diff(locked.base, await frozenAfter(locked, 'echo b > a.txt'))).toHaveLength(1);
  },
);

test.skipIf(!has('lfs', 'version'))(
  "of candidates' LFS objects, only a checkpoint's reach the user's store and the remote",
  async () => {
    const place = repositoryWith(`git lfs install --local; git lfs track '*.bin'; seq 30000 > a.bin`);
    const { repo, folder } = place;
    const remote = join(folder, '../remote.git');
    shell(repo, `git init -q --bare '${remote}'; git remote add origin 'file://${remote}'; touch a.bin`);
    const [before, config] = [usersData(repo), read(repo, '.git/config')];
    const campaign = await openClones(place);
    expect((await campaign.repository.inspect({ commits: true, pushes: true })).notes).toEqual([]);
    await frozenAfter(campaign, 'echo loser > b.bin');
    const tree = await frozenAfter(campaign, 'echo winner > b.bin');
    expect(
      shell(
        await campaign.score(tree),
        `${STAYS_CLEAN}; rm a.bin; git checkout -q .; git lfs pull >&2; tail -qn1 *.bin`,
      ),
    ).toBe('30000\nwinner\n');
    expect(usersData(repo)).toEqual(before);

    await expect(openCampaign(place)).rejects.toThrow(/a\.bin is stored in Git LFS/);

    await checkpoint(campaign, tree);
    expect(await campaign.repository.push(['refs/heads/campaign/c'], NEVER)).toEqual({ remote: 'origin' });

    for (const store of [join(repo, '.git'), remote])
      expect(shell(store, 'tail -qn1 lfs/objects/*/*/* | sort')).toBe('30000\nwinner\n');
    expect([read(repo, '.git/config'), existsSync(join(repo, 'b.bin'))]).toEqual([config, false]);
  },
);

test('filtered held-out tests are decrypted for scoring, and in neither form within reach of a unit', async () => {
  const place = repositoryWith(`${SEAL}; mkdir vault/held; echo SECRET > vault/held/case`);
  const folder = join(place.repo, 'vault/held');
  const { vault, base, lease, score } = await openClones(place, { holdouts: [folder] });
  const without = ['vault/held'];

  const scored = await score(base, { without, overlays: [await vault.importHoldout(folder, base)] });
  const { path } = await lease('unit', { without });

  expect(shell(scored, `${STAYS_CLEAN}; cat vault/held/case`)).toBe('SECRET\n');
  expect(shell(path, 'git cat-file --batch-all-objects --batch; cat .git/replay.json')).not.toMatch(
    /SECRET|U0VDUkVU|held/,
  );
});

test.skipIf(!has('lfs', 'version'))("a submodule's LFS files come from its own store", async () => {
  const library = repositoryWith(`git lfs install --local; git lfs track '*.bin'; echo weights > a.bin`).repo;
  const place = scratchRepository();
  cpSync(library, join(place.repo, 'lib'), { recursive: true });
  shell(place.repo, 'git lfs install --local; git submodule -q add ./lib lib; git commit -qm Vendor');

  const { path } = await (await openClones(place)).lease('k');

  expect(shell(path, 'git status --short; cat lib/a.bin')).toBe('weights\n');
});
