import { mkdirSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { toCampaignError } from '../../../machines/errors.ts';
import { shellCommand } from '../../../machines/shell-command.ts';
import type { CheckoutReader } from '../checkout-reader.ts';
import { formatConfig, type GitConfig } from '../config.ts';
import { LFS, writesIntoRepository } from '../filters.ts';
import { writeGitFolder } from '../git-folder.ts';
import { ISOLATION, type PrivateStore } from '../private-store.ts';
import { type RawPath, splitRecords, toBytes, toRaw } from '../raw-path.ts';
import { runBounded } from '../user-git.ts';
import { ConversionError } from './conversion-error.ts';
import type { ConversionSettings } from './settings.ts';

const FILTER_TIMEOUT_MS = 300_000;
const CONFIG =
  '[core]\nexcludesFile = /dev/null\nprotectNTFS = false\nsafecrlf = false\nfsyncMethod = batch\nfsync = objects\n';
const ATTRIBUTES = ['filter', 'text', 'crlf', 'eol', 'ident', 'working-tree-encoding'] as const;

export interface Converter {
  vault: PrivateStore;
  checkout: CheckoutReader;
  settings: ConversionSettings;
  /** Where scratch repositories are made. */
  folder: string;
}

/** Undefined where it is unspecified. */
type Attributes = Partial<Record<(typeof ATTRIBUTES)[number], string>>;

/** A repository with the user's conversions and the vault's objects. It has one tree in its index, and no files. */
export interface Scratch {
  work: string;
  attributesOf(paths: RawPath[]): Promise<Map<RawPath, Attributes>>;
  /** Runs a command that reads paths and may start filters. */
  convert(args: string[], paths: RawPath[]): Promise<void>;
  writeTree(): Promise<string>;
}

export async function withScratch<Result>(
  converter: Converter,
  tree: string,
  use: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const { vault, settings } = converter;
  mkdirSync(converter.folder, { recursive: true });
  const folder = mkdtempSync(`${converter.folder}/`);
  const work = join(folder, 'work');
  const env = {
    ...ISOLATION,
    GIT_DIR: folder,
    GIT_WORK_TREE: work,
    GIT_OBJECT_DIRECTORY: join(vault.folder, 'objects'),
  };
  const git = (args: string[], input?: Buffer) => vault.git(args, { cwd: work, env, input });
  const listOf = (paths: RawPath[]) => toBytes(paths.map((path) => `${path}\0`).join(''));
  try {
    mkdirSync(work);
    const attributesFile: GitConfig = [['core.attributesFile', toRaw(join(folder, 'attributes'))]];
    writeGitFolder(folder, {
      sampleId: tree,
      config:
        CONFIG +
        formatConfig([...attributesFile, ...settings.lineEndings, ...filterConfig(converter, Object.keys(env))]),
      files: { attributes: toBytes(settings.globalAttributes), 'info/attributes': toBytes(settings.localAttributes) },
    });
    await git(['read-tree', tree]);
    return await use({
      work,
      async attributesOf(paths) {
        const records = splitRecords(
          await git(['check-attr', '--cached', '-z', '--stdin', ...ATTRIBUTES], listOf(paths)),
        );
        const found = new Map<RawPath, Attributes>();
        for (let index = 0; index < records.length; index += 3) {
          const [path = '', name = '', value] = records.slice(index, index + 3);
          if (value !== 'unspecified') found.set(path, { ...found.get(path), [name]: value });
        }
        return found;
      },
      async convert(args, paths) {
        const options = {
          input: listOf(paths),
          timeoutMs: FILTER_TIMEOUT_MS,
          env: { ...converter.checkout.env, ...env, GIT_CONFIG_COUNT: '0' },
        };
        const result = await runBounded(work, [...args, '-z', '--stdin'], options, undefined);
        if ('output' in result) return;
        const failure = toCampaignError(new Error(result.failure));
        if (failure.code === 'STORAGE_FAILED') throw failure;
        const said = result.failure
          .replace(/^error: external filter '.*/gm, '')
          .replace(/\n+/g, ' ')
          .trim();
        throw new ConversionError(`A Git filter or conversion failed: ${said.slice(-600)}`);
      },
      writeTree: async () => (await git(['write-tree'])).toString().trim(),
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Each command runs in the user's checkout and environment, so it finds their keys and their scripts. None may fail. */
function filterConfig({ checkout, settings }: Converter, isolated: string[]): GitConfig {
  const names = [...isolated, 'GIT_CONFIG_COUNT', 'GIT_CONFIG_PARAMETERS'];
  const restored = names.flatMap((name) =>
    name in checkout.env ? `export ${name}=${shellCommand(checkout.env[name] ?? '')}; ` : [],
  );
  const prefix = toRaw(`unset ${names.join(' ')}; ${restored.join('')}cd ${shellCommand(checkout.root)} || exit; `);
  return settings.filters
    .filter(({ name }) => name !== LFS && !writesIntoRepository(name))
    .flatMap(
      ({ name, ...commands }): GitConfig => [
        [`filter.${name}.required`, 'true'],
        ...Object.entries(commands).flatMap(
          ([key, command]): GitConfig =>
            command
              ? [[`filter.${name}.${key}`, (key === 'process' ? prefix : prefix.replaceAll('%', '%%')) + command]]
              : [],
        ),
      ],
    );
}
