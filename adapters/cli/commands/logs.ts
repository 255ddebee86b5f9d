import { once } from 'node:events';
import { type AgentLocator, findCampaign, listAgents, namesAgent, readLogs, readStatus } from '../../../index.ts';
import { orUndefined } from '../../errors/or-undefined.ts';
import { defineCommand, runCommand } from '../command.ts';
import { commandFor } from '../display/ending.ts';
import { agentRows, createLogView } from '../display/log-view.ts';
import { print, printJson, printPainted } from '../display/output.ts';
import { EXIT } from '../exit.ts';
import { locatorOf, withLocator } from '../locator.ts';

interface Flags {
  follow?: boolean;
  json?: boolean;
}

export function main(args: string[]): Promise<number> {
  const command = defineCommand('logs', 'campaign logs streaming/3 --follow').argument(
    '[unit]',
    '1 to 10, sl or cmdr, after any of its phase, lineage and round (default: list them)',
  );
  withLocator(command)
    .option('-f, --follow', 'wait for the agent, and print its steps until it ends')
    .option('--json', 'print one JSON object a line');

  return runCommand(command, args, async () => {
    const flags = command.opts<Flags>();
    const agent = withCampaignName({ ...locatorOf(command), unit: command.args[0] });
    if (flags.follow || namesAgent(agent.unit)) await showSteps(agent, flags);
    else if (flags.json) listAgents(agent).forEach(printJson);
    else showList(agent);
    return EXIT.complete;
  });
}

/** A campaign's name may come alone, as it does with the other commands. */
function withCampaignName(agent: AgentLocator): AgentLocator {
  const { unit, name, state, repo } = agent;
  const isAlone = unit !== undefined && name === undefined && state === undefined && !namesAgent(unit);
  return isAlone && orUndefined(() => findCampaign({ name: unit, repo })) ? { name: unit, repo } : agent;
}

async function showSteps(agent: AgentLocator, { follow, json }: Flags): Promise<void> {
  const view = createLogView(Date.now());
  // A reader that has left, as `head` does, needs no more.
  const left = new AbortController();
  process.stdout.once('error', () => left.abort());
  try {
    for await (const entry of readLogs({ ...agent, follow, signal: left.signal })) {
      if (json) printJson(entry);
      else printPainted(view(entry));
      if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain', { signal: left.signal });
    }
  } catch (error) {
    if (!left.signal.aborted) throw error;
  }
}

function showList(agent: AgentLocator): void {
  const agents = listAgents(agent);
  // A numeric campaign has no status, and only its folder finds it.
  const overview = orUndefined(() => readStatus(agent)) ?? { name: null, state: agent.state ?? null, status: null };
  const example = agents.find(({ status }) => status === 'working') ?? agents[0];
  const isLive = example ? example.status === 'working' || example.status === 'waiting' : overview.status === 'running';
  const next = commandFor(overview, ['logs', ...(example ? [example.name] : [])], ...(isLive ? ['--follow'] : []));
  if (example)
    print(
      ...agentRows(agents, Date.now()),
      '',
      `To see one: ${next}`,
      'Any part of a name may be left out but the last: "3", "sl" or "cmdr" alone is the latest.',
    );
  else print(`No ${agent.unit ? 'such ' : ''}agent has started${isLive ? ` yet. To wait for one: ${next}` : '.'}`);
}
