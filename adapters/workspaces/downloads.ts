import { chmodSync, existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { forEachPaced } from '../git/pace.ts';
import { onDisk, splitRecords, toBytes, toRaw } from '../git/raw-path.ts';
import type { Programs } from '../processes/programs.ts';
import { createStriker } from '../sandbox/files/settings/striking.ts';
import { downloadsAt } from '../sandbox/parts/downloads.ts';
import type { Slot } from './slot.ts';

// A file that is no newer than the stamp was put there by the sandbox, which gives each later job its own.
const PRUNE = `find . -type d ! -perm -700 -exec chmod u+rwx {} \\;
find . -depth -mindepth 1 -type d ! -cnewer "$0" -print0 >"$0.folders"
find . ! -type d \\( ! -cnewer "$0" -o ! -type f ! -type l \\) -delete || exit
xargs -0 rmdir <"$0.folders" 2>/dev/null
find . -type f ! -perm -400 -exec chmod u+r {} +`;

// Python's ways to point an environment at a project's folder.
const POINTERS = ['*.pth', '*.egg-link', '__editable__*'].map((name) => `--include=${name}`);

const OF_A_PACKAGE = /\/(node_modules|site-packages|vendor|pkg\/mod|registry\/src)\//;

/** What a confined `setup` wrote outside its workspace. */
export function openDownloads(programs: Programs, folder: string, signal: AbortSignal) {
  const { root, stamp, secrets } = downloadsAt(folder);

  /** Overwrites the job's credentials in each file under a path. Returns whether there was any. */
  async function strikeCredentials(path: string): Promise<boolean> {
    const given = existsSync(secrets) ? readFileSync(secrets, 'utf8').split('\n').filter(Boolean) : [];
    if (given.length === 0 || !existsSync(path)) return false;
    const striker = createStriker(given.map(toRaw));
    // Status 1 says that there is none. A search that fails must not pass for that.
    const search = 'LC_ALL=C grep -rlF --null -D skip -f - "$0"; [ $? -lt 2 ]';
    const input = toBytes(striker.clues.join('\n'));
    const files = splitRecords(await programs.run(['sh', '-c', search, path], { signal, input }));
    const isLog = statSync(path).isFile();
    let hasStruck = false;
    await forEachPaced(files, (file) => {
      const kind = isLog ? 'log' : OF_A_PACKAGE.test(file) ? 'package' : 'output';
      if (edit(onDisk('', file), (bytes) => striker.strike(bytes, kind))) hasStruck = true;
    });
    return hasStruck;
  }

  return {
    strikeCredentials,
    /** Leaves only what the command itself wrote, with no credential in it. False if the job kept nothing. */
    async tidy(): Promise<boolean> {
      // An embedder's jobs may keep nothing.
      if (!existsSync(stamp)) return false;
      await programs.run(['sh', '-c', PRUNE, stamp], { cwd: root, signal });
      await strikeCredentials(root);
      return true;
    },
    async pointsAt({ name }: Slot): Promise<boolean> {
      return (await programs.attempt(['grep', '-rqF', '-D', 'skip', ...POINTERS, '-e', name, root], { signal })).ok;
    },
    forgetCredentials: (): void => rmSync(secrets, { force: true }),
  };
}

/** The length stays, so that offsets in a binary file still hold. Returns whether anything changed. */
function edit(file: Buffer, change: (bytes: Buffer) => void): boolean {
  const { mode, atimeMs, mtimeMs } = statSync(file);
  const before = readFileSync(file);
  const bytes = Buffer.from(before);
  change(bytes);
  if (bytes.equals(before)) return false;
  chmodSync(file, 0o600);
  writeFileSync(file, bytes);
  chmodSync(file, mode);
  utimesSync(file, atimeMs / 1000, mtimeMs / 1000);
  return true;
}
