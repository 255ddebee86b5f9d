import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CampaignError } from '../../../machines/errors.ts';

/** One of the sandbox's own programs. The code that asks may be in the source or in any bundle of the package. */
export function builtProgram(name: 'sidecar' | 'listener'): string {
  const relative = `dist/sandbox/${name}.cjs`;
  for (let folder = fileURLToPath(import.meta.url); folder !== '/'; folder = dirname(folder))
    if (existsSync(join(folder, relative))) return join(folder, relative);
  throw new CampaignError('INFRASTRUCTURE_FAILED', `${relative} is missing from the package. Install it again.`);
}
