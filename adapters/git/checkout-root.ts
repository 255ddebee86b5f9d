import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The top of the checkout that holds `folder`, found without starting Git. */
export function findCheckoutRoot(folder: string): string | undefined {
  if (!existsSync(folder)) return undefined;
  for (let candidate = realpathSync(folder); ; candidate = dirname(candidate)) {
    if (existsSync(join(candidate, '.git'))) return candidate;
    if (dirname(candidate) === candidate) return undefined;
  }
}
