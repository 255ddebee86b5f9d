import { type Command, InvalidArgumentError, Option } from 'commander';
import { type CampaignOptions, GRANTS, type Grant } from '../../../index.ts';
import { modelsOption, unitsOption } from '../command.ts';
import { onEndOption } from '../on-end.ts';
import { type SandboxFlags, withOpen, withSandboxOptions } from '../sandbox-options.ts';

type BudgetFlags = NonNullable<CampaignOptions['budgets']>;

export type LaunchFlags = Omit<CampaignOptions, 'budgets' | 'plan'> &
  SandboxFlags &
  BudgetFlags & { plan?: string; yes?: boolean; json?: boolean };

export const withMissionOptions = (command: Command): Command =>
  withPlaceOptions(
    command
      .option('--gate <cmd>', 'with a mission: a command that is green now and must stay green')
      .option('--final-gate <cmd>', 'with a mission: a command that must also be green at the end')
      .option('--setup <cmd>', 'with a mission: prepares a workspace, such as "npm ci"')
      .option('--include <path>', 'with a mission: an ignored file that tests need; repeatable', collect),
  );

/** Where a new campaign starts from, and where it is kept. */
export const withPlaceOptions = (command: Command): Command =>
  command
    .option('--with-changes', 'start from your uncommitted work, as a first commit on the branch')
    .option('--repo <dir>', 'the repository (default: here)')
    .option('--state <dir>', "this campaign's state and evidence (default: under your state folder)");

export const withGrantOption = (command: Command): Command =>
  command.option('--allow <grants>', 'any of commit,tag,push, or none (default: asked on a terminal)', parseGrants);

export const withApprovalOptions = (command: Command): Command =>
  withGrantOption(command).option('-y, --yes', 'accept derived plans without asking');

export const withBackendOptions = (command: Command): Command =>
  withSandboxOptions(command)
    .option('--sandbox', 'confine units and their code with bubblewrap (the default)')
    .option('--no-sandbox', 'run units and their code unconfined')
    .addOption(modelsOption())
    .addOption(unitsOption("what reaches the standard fleet's units"))
    .addOption(new Option('--commander <model>', "the standard fleet's CMDR").choices(['opus', 'fable']));

/** The backends, the budgets and the output of a command that calls models. */
export const withRunOptions = (command: Command): Command =>
  withBackendOptions(command)
    .option(
      '--calls <n>',
      'the most unit calls in total (default: three times those with no repair, 100 at least)',
      parseCount,
    )
    .option('--tokens <n>', 'the most tokens in total', parseCount)
    .option('--generations <n>', 'the most generations of each lineage', parseCount)
    .option('--window <time>', 'stop, resumable, after this long, such as 5h')
    .option('--window-calls <n>', 'stop, resumable, after this many unit calls', parseCount)
    .addOption(onEndOption())
    .option('--json', 'print events as JSON Lines; the last is campaign.ended');

export const withResumeOptions = (command: Command): Command =>
  withRunOptions(withApprovalOptions(command).option('--unpause', 'lift the stop-guard')).addHelpText(
    'after',
    '\nAn option that you leave out stays as the campaign remembers it.',
  );

export function campaignOptionsOf(flags: LaunchFlags): CampaignOptions {
  const { calls, tokens, generations, window, windowCalls, yes, json, ...options } = flags;
  return {
    ...withOpen(options),
    defersOnEnd: true,
    approve: yes ? 'always' : undefined,
    budgets: { calls, tokens, generations, window, windowCalls },
  };
}

export const collect = (path: string, earlier: string[] = []): string[] => [...earlier, path];

function parseGrants(text: string, earlier: Grant[] = []): Grant[] {
  const words = text === 'none' ? [] : text.split(',').map((word) => word.trim());
  if (words.every((word) => GRANTS.includes(word as Grant))) return [...earlier, ...(words as Grant[])];
  throw new InvalidArgumentError('Give any of commit, tag and push, with commas between them, or none.');
}

function parseCount(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0.');
}
