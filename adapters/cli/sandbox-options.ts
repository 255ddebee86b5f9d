import type { Command } from 'commander';
import type { CampaignOptions } from '../../index.ts';

export type SandboxFlags = Partial<Record<'passEnv' | 'reach' | 'sandboxReadable' | 'sandboxWritable', string[]>>;

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const listed = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(',')];

/** One option for each key under a plan's `sandbox`. Each can be repeated. */
export const withSandboxOptions = (command: Command): Command =>
  command
    .option('--pass-env <names>', 'variables to pass into the sandbox', listed)
    .option('--reach <hosts>', 'hosts or localhost:PORT that it may reach, or open', listed)
    .option('--sandbox-readable <path>', 'a path to show in it', repeated)
    .option('--sandbox-writable <path>', 'a path that it may write to', repeated);

/** The flags with those four as the one option `open`. */
export function withOpen<Flags extends SandboxFlags>(
  flags: Flags,
): Omit<Flags, keyof SandboxFlags> & Pick<CampaignOptions, 'open'> {
  const { passEnv: env, reach: network, sandboxReadable: readable, sandboxWritable: writable, ...rest } = flags;
  return env || network || readable || writable ? { ...rest, open: { env, network, readable, writable } } : rest;
}
