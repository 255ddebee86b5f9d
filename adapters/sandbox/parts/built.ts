import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CampaignError } from '../../../machines/errors.ts';

/** One of the sandbox's own programs. The code that asks may be in the source, in our bundles or in an embedder's. */
export function builtProgram(name: 'sidecar' | 'listener'): string {
  const relative = `dist/sandbox/${name}.cjs`;
  for (let folder = fileURLToPath(import.meta.url); folder !== '/'; folder = dirname(folder)) {
    const found = ['node_modules/coding-campaign', '']
      .map((place) => join(folder, place, relative))
      .findLast((path) => existsSync(path));
    if (found) return found;
  }
  throw new CampaignError('INFRASTRUCTURE_FAILED', `${relative} is missing from the package. Install it again.`);
}
