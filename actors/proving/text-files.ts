import type { Vault } from '../ports/vault.ts';

const LARGEST_BYTES = 2 ** 20;

/** It has one character for each byte, so that any encoding survives a rewrite. */
export interface TextFile {
  path: string;
  text: string;
  executable: boolean;
}

export const readTexts = async (vault: Vault, tree: string, paths: string[]): Promise<TextFile[]> =>
  (await vault.readFiles(tree, paths, LARGEST_BYTES)).flatMap(({ path, bytes, executable }) =>
    bytes.includes(0) ? [] : [{ path, text: Buffer.from(bytes).toString('latin1'), executable }],
  );

/** A tree with those files that `rewrite` changes. With no tree, it has only them. */
export function amendTexts<File extends TextFile>(
  vault: Vault,
  tree: string | null,
  files: File[],
  rewrite: (file: File) => string,
): Promise<string> {
  const changes = files.flatMap((file) => {
    const text = rewrite(file);
    const stored = { bytes: Buffer.from(text, 'latin1'), executable: file.executable };
    return text === file.text ? [] : [[file.path, stored] as const];
  });
  return vault.amend(tree, Object.fromEntries(changes));
}
