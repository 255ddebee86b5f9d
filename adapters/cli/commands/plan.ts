import { accessSync, constants, lstatSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { CampaignError, offerPlan, startPlanning } from '../../../index.ts';
import { defineCommand } from '../command.ts';
import { printEndedEvent } from '../display/ending.ts';
import { print } from '../display/output.ts';
import { EXIT } from '../exit.ts';
import { showEnding, showProgress } from '../follow.ts';
import { editedPlanCommand } from '../launch/launch.ts';
import { runLaunchCommand } from '../launch/launch-command.ts';
import { MISSION_HELP, missionOf } from '../launch/mission.ts';
import { campaignOptionsOf, type LaunchFlags, withMissionOptions, withRunOptions } from '../launch/options.ts';
import { planSummary } from '../launch/plan-summary.ts';

const EXAMPLE = 'campaign plan "Add CSV export" --gate "npm test" --out ../csv-export.yaml';

export function main(args: string[]): Promise<number> {
  const command = defineCommand('plan', EXAMPLE)
    .argument('[mission]', MISSION_HELP)
    .option('-o, --out <file>', 'where to write the plan (default: plan.yaml in the state folder)')
    .option('--force', 'replace that file if it exists');
  withRunOptions(withMissionOptions(command));

  return runLaunchCommand(command, args, async () => {
    const { out, force, ...flags } = command.opts<LaunchFlags & { out?: string; force?: boolean }>();
    const mission = await missionOf(command.args[0], flags);
    if (mission === undefined)
      throw new CampaignError('BAD_INPUT', `Give a mission with --gate. For example:\n  ${EXAMPLE}`);
    const options = { ...campaignOptionsOf({ sandbox: true, ...flags }), mission };
    if (out !== undefined) requireWritable(resolve(out), force);
    const run = startPlanning(options);
    const overview = await showProgress(run, flags);
    const { state, plan } = overview.status === 'awaiting-approval' ? await run.result : {};
    if (!state || !plan) return showEnding(overview, flags);

    // Deriving takes minutes, in which the file may have appeared.
    if (out !== undefined) requireWritable(resolve(out), force);
    const path = offerPlan(state, plan, out);
    const next = editedPlanCommand(path, overview, options);
    if (flags.json) printEndedEvent(overview, { next: [next], planFile: path });
    else print(...planSummary(overview), '', `Wrote ${path}`, `Read and edit it, then: ${next}`);
    return EXIT.complete;
  });
}

function requireWritable(path: string, force?: boolean): void {
  const refuse = (cause: string): CampaignError => new CampaignError('BAD_INPUT', `${path} ${cause}`);
  try {
    accessSync(`${dirname(path)}/.`, constants.W_OK);
  } catch {
    throw refuse('is not in a folder that you can write to. Give --out another path.');
  }
  const existing = lstatSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw refuse('is a folder. Give --out a file.');
  if (existing && !force) throw refuse('already exists. Give --out another path, or replace it with --force.');
}
