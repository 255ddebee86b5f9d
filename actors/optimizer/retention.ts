import { listPaths, refuse } from '../../machines/optimizer/refusal.ts';
import { type FileState, fingerprint, type ScopeState, strayScopeFiles } from '../../machines/optimizer/source.ts';
import type { SourceFile } from '../ports/checkout.ts';
import { sha256 } from '../records/hash.ts';
import type { Ledger } from './ledger.ts';
import { stateOf } from './source.ts';

/** Keeps the bytes of a file, by their hash, and gives its state. */
export function retain(ledger: Ledger, file: SourceFile | null): FileState {
  const state = stateOf(file);
  if (file && state && !readRetained(ledger, state))
    ledger.run.disk.writeDurably(retainedPath(ledger, state), file.bytes);
  return state;
}

export const retainScope = (ledger: Ledger): ScopeState =>
  ledger.frozen.config.scope_files.map((path) => retain(ledger, ledger.run.checkout.read(ledger.frozen.root, path)));

/**
 * Takes the scope files under `root` from one retained state to another, or finishes doing so. A file in neither state
 * holds someone's newer work, so then nothing is written.
 */
export function moveScope(ledger: Ledger, from: ScopeState, to: ScopeState, root = ledger.frozen.root): void {
  const { checkout } = ledger.run;
  const { config } = ledger.frozen;
  const now = config.scope_files.map((path) => stateOf(checkout.read(root, path)));
  const strays = strayScopeFiles(config.scope_files, now, from, to);
  if (strays.length > 0) {
    refuse(
      `${listPaths(strays)} changed meanwhile, so the attempt stays pending and nothing was overwritten. Move that edit aside, then run this again.`,
    );
  }
  for (const change of changesBetween(ledger, now, to)) checkout.write(root, change.path, change.to);
}

/** Writes the difference of two retained states to a path in the run folder. Gives null when there is none. */
export async function keepPatch(
  ledger: Ledger,
  from: ScopeState,
  to: ScopeState,
  path: string,
): Promise<string | null> {
  const { run } = ledger;
  const changes = changesBetween(ledger, from, to);
  if (changes.length === 0) return null;
  if (!run.disk.exists(run.path(path))) {
    const files = changes.map((change) => ({ ...change, from: load(ledger, change.path, change.from) }));
    await run.checkout.writePatch(files, run.path(path));
  }
  return path;
}

function changesBetween(
  ledger: Ledger,
  from: ScopeState,
  to: ScopeState,
): { path: string; from: FileState; to: SourceFile | null }[] {
  return ledger.frozen.config.scope_files.flatMap((path, index) => {
    const [before = null, after = null] = [from[index], to[index]];
    return fingerprint(before) === fingerprint(after) ? [] : [{ path, from: before, to: load(ledger, path, after) }];
  });
}

function load(ledger: Ledger, path: string, state: FileState): SourceFile | null {
  if (!state) return null;
  const bytes =
    readRetained(ledger, state) ??
    refuse(
      `Restoration cannot be proved: the retained bytes of ${JSON.stringify(path)}, in ${retainedPath(ledger, state)}, are missing or damaged. The attempt stays pending. Recover that file by hand, then finish.`,
    );
  return { bytes, mode: state.mode };
}

const retainedPath = ({ run }: Ledger, state: NonNullable<FileState>): string => run.path('retained', state.sha256);

function readRetained(ledger: Ledger, state: NonNullable<FileState>): Uint8Array | undefined {
  const bytes = ledger.run.disk.readBytes(retainedPath(ledger, state));
  return bytes && sha256(bytes) === state.sha256 ? bytes : undefined;
}
