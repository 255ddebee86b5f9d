import { type CampaignOverview, findCampaign, modelsChoiceOf, type NextStep } from '../../../index.ts';
import { shortCommit } from '../../text/figures.ts';
import { shellCommand } from '../../text/shell-command.ts';
import { keepEnding } from './last-event.ts';
import { printJson } from './output.ts';
import { spentLines } from './spending.ts';

/** What happened, where the evidence is, and the command that comes next. */
export function endingOf(overview: CampaignOverview): string[] {
  const { message } = overview;
  return [message, ...(message.includes('\n\n') ? [''] : []), ...spentLines(overview), ...whereNext(overview)];
}

/** The command's last event, with what only the command line knows: for `--on-end`, and the last line of `--json`. */
export function endWith(
  { status, message, state, code, nextStep, spend, baseMoved, updatedAt }: CampaignOverview,
  more: { next: string[]; planFile?: string },
  { json }: { json?: boolean },
): void {
  const event = {
    type: 'campaign.ended',
    status,
    message,
    state,
    code: code ?? undefined,
    nextStep: nextStep ?? undefined,
    spend,
    baseMoved,
    ...more,
    time: updatedAt,
  };
  keepEnding(event);
  if (json) printJson(event);
}

export const whereNext = (overview: CampaignOverview): string[] => [
  `Evidence: ${overview.state}`,
  ...nextCommands(overview).map((command, index) => `${index === 0 ? 'Next:' : '     '}     ${command}`),
];

export function nextCommands(overview: CampaignOverview): string[] {
  const { status, nextStep, grants, calls, tokens, squads, checkpoints, repo, base } = overview;
  const target = targetOf(overview);
  const campaign = (command: string, ...flags: string[]): string =>
    shellCommand('campaign', command, ...target, ...flags);
  const resume = (...flags: (string | number)[]): string => campaign('resume', ...flags.map(String));
  const report = campaign('report');
  if (status === 'complete') {
    const range = `${shortCommit(base ?? '')}..${checkpoints.at(-1)?.branch}`;
    const log = shellCommand('git', ...(repo === process.cwd() ? [] : ['-C', repo ?? '.']), 'log', '-p', range);
    return [report, log, ...rebaseCommand(overview, target)];
  }
  if (nextStep === null) return [];
  const models = modelsChoiceOf(overview);
  const commands: Record<NextStep, string[]> = {
    resume: [resume()],
    'mend-backend': [shellCommand('campaign', 'doctor', ...(models ? ['--models', models] : [])), resume()],
    approve: [resume('--yes', ...(grants.length > 0 ? [] : ['--allow', 'commit,tag']))],
    'allow-commit': [resume('--allow', 'commit,tag')],
    unpause: [campaign('frontier'), resume('--unpause')],
    'raise-calls': [resume('--calls', Math.max(calls * 2, 100))],
    'raise-tokens': [resume('--tokens', tokens * 2)],
    'raise-generations': [resume('--generations', Math.max(...squads.map(({ generation }) => generation)) + 4)],
  };
  return [...(status === 'not-achieved' ? [report] : []), ...commands[nextStep]];
}

/** A campaign's name can only follow the new base. */
const rebaseCommand = ({ baseMoved }: CampaignOverview, target: string[]): string[] =>
  baseMoved ? [shellCommand('campaign', 'rebase', baseMoved.branch, ...target)] : [];

export const commandFor = (overview: Findable, command: string | string[], ...flags: string[]): string =>
  shellCommand('campaign', ...[command].flat(), ...targetOf(overview), ...flags);

type Findable = Pick<CampaignOverview, 'name' | 'state'>;

/** What finds this campaign from this folder: its name, where that is enough. */
function targetOf({ name, state }: Findable): string[] {
  try {
    if (name !== null && findCampaign({ name }) === state) return [name];
  } catch {
    // No campaign has that name here.
  }
  return ['--state', state ?? ''];
}
