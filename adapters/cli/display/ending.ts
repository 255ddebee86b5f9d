import { type CampaignOverview, findCampaign } from '../../../index.ts';
import { counted, shortCommit } from '../../text/figures.ts';
import { printJson } from './output.ts';
import { shellCommand, tokenCount } from './words.ts';

/** What happened, where the evidence is, and the command that comes next. */
export function endingOf(overview: CampaignOverview): string[] {
  const { message, calls, tokens } = overview;
  return [
    message,
    ...(calls + tokens > 0 ? [`Spent:    ${counted(calls, 'unit call')}, ${tokenCount(tokens)}`] : []),
    ...whereNext(overview),
  ];
}

/** The last line of `--json`, with what only the command line knows. */
export function printEndedEvent(
  { status, message, state, code, updatedAt }: CampaignOverview,
  more: { next: string[]; planFile?: string },
): void {
  printJson({ type: 'campaign.ended', status, message, state, code: code ?? undefined, ...more, time: updatedAt });
}

export const whereNext = (overview: CampaignOverview): string[] => [
  `Evidence: ${overview.state}`,
  ...nextCommands(overview).map((command, index) => `${index === 0 ? 'Next:' : '     '}     ${command}`),
];

export function nextCommands(overview: CampaignOverview): string[] {
  const { status, message, grants, calls, tokens, checkpoints, repo, base } = overview;
  const resume = (...flags: string[]): string => commandFor(overview, 'resume', ...flags);
  const report = commandFor(overview, 'report');
  switch (status) {
    case 'complete': {
      const range = `${shortCommit(base ?? '')}..${checkpoints.at(-1)?.branch}`;
      return [report, shellCommand('git', ...(repo === process.cwd() ? [] : ['-C', repo ?? '.']), 'log', '-p', range)];
    }
    case 'running':
    case 'refused':
      return [];
    case 'awaiting-approval':
      return [resume('--yes', ...(grants.length > 0 ? [] : ['--allow', 'commit,tag']))];
    case 'pending-checkpoint':
      return [grants.includes('commit') ? resume() : resume('--allow', 'commit,tag')];
    case 'failed':
      return overview.code === 'BACKEND_FAILED' ? ['campaign doctor', resume()] : [resume()];
    case 'paused':
      return message.includes('--unpause') ? [commandFor(overview, 'frontier'), resume('--unpause')] : [resume()];
    case 'not-achieved': {
      if (message.includes('--calls')) return [report, resume('--calls', String(Math.max(calls * 2, 100)))];
      if (message.includes('--tokens')) return [report, resume('--tokens', String(tokens * 2))];
      if (!message.includes('generations')) return [report, resume()];
      const { squads } = overview;
      if (squads.every((squad) => squad.status === 'culled')) return [report];
      return [report, resume('--generations', String(Math.max(...squads.map((squad) => squad.generation)) + 4))];
    }
    default:
      return [resume()];
  }
}

/** A command that finds this campaign from this folder: by its name where that is enough. */
export function commandFor({ name, state }: CampaignOverview, command: string, ...flags: string[]): string {
  const target = name !== null && isFoundByName(name, state) ? [name] : ['--state', state ?? ''];
  return shellCommand('campaign', command, ...target, ...flags);
}

function isFoundByName(name: string, state: string | null): boolean {
  try {
    return findCampaign({ name }) === state;
  } catch {
    return false;
  }
}
