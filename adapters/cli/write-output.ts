import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { CampaignError } from '../../index.ts';
import { print } from './display/output.ts';

/** Writes one file that the user asked for, and prints its path. */
export function writeOutput(folder: string, file: string, text: string): void {
  const path = resolve(folder, file);
  try {
    mkdirSync(resolve(folder), { recursive: true });
    writeFileSync(path, text);
  } catch (cause) {
    const message = `Cannot write ${path} (${(cause as Error).message}). Give --out a folder that you can write to.`;
    throw new CampaignError('BAD_INPUT', message, { cause });
  }
  print(path);
}
