import type { RoundClock } from '../../machines/arbiter/machine.ts';
import { commandFromTop } from '../../machines/commander/folder.ts';
import type { Plan } from '../../machines/commander/plan.ts';
import type { Scope } from '../../machines/round/scope.ts';
import type { Check } from '../ports/worker.ts';
import type { Packet } from '../records/packet.ts';
import { demandText } from './demands.ts';
import { excerpt } from './excerpt.ts';
import { guidesText } from './guides.ts';
import { bullets, fenced, paragraphs, section, spoken } from './markdown.ts';

const OBJECTIVES_LENGTH = 100_000;

export function purposeOf(packet: Packet): string {
  const { plan, phase, lineage } = packet;
  const objectives = plan.phases.map(({ id, objective }) => `### ${id}\n\n${objective}`);
  return paragraphs(
    section('The mission', plan.mission, folderText(plan)),
    phase
      ? section(
          `This phase: ${phase.id}`,
          phase.objective,
          plan.phases.length > 1 && 'Other parts of the mission belong to other phases. Leave them alone.',
        )
      : section(
          'The final pass',
          objectives.length > 1
            ? 'Each phase has passed its gate, and now the work has to meet all of their objectives together.'
            : 'The one phase has passed its gate, and now the work has to meet the mission and this objective.',
          excerpt(packet.enclosures, 'objectives.txt', paragraphs(...objectives), OBJECTIVES_LENGTH),
        ),
    demandText(packet),
    lineage && section(`The approach: ${lineage.id}`, lineage.brief),
    guidesText(packet),
  );
}

export const folderText = ({ folder }: Pick<Plan, 'folder'>): string | undefined =>
  folder && folder !== '.'
    ? `It was given in the folder ${folder} of the repository, where the paths that it names start.`
    : undefined;

/** A time that was measured, with no more digits than it deserves. */
export const roughly = (ms: number): string =>
  ms < 2000 ? 'under 2 seconds' : `about ${spoken(Math.round(ms / 1000) * 1000)}`;

export const checkText = ({ contract }: Packet, check: Check): string =>
  commandText(check, contract.tookMs?.[check.command]);

export function commandText({ command, expect, holdouts, timeoutMs }: Check, tookMs?: number): string {
  const total = expect.exact ?? expect.atLeast;
  const demands = [
    // An exit code alone is stored as one test.
    total === undefined || total <= 1
      ? 'It must exit 0 with no failing test.'
      : `It must exit 0 and pass all of ${expect.exact ? `exactly ${total} tests, beside any that are added` : `at least ${total} tests`}.`,
    expect.metricAbove !== undefined && `Its metric must be above ${expect.metricAbove}; higher is better.`,
    command.includes('CAMPAIGN_JUNIT_PATH') &&
      'It may print nothing: the results are in the file that CAMPAIGN_JUNIT_PATH names.',
    holdouts.length > 0 && 'Scoring adds held-out tests that you cannot see, and counts them too.',
    tookMs !== undefined &&
      `Before this work it took ${roughly(tookMs)}, and it is stopped after ${spoken(timeoutMs)}.`,
  ];
  return `${fenced(command)}\n${demands.filter(Boolean).join(' ')}`;
}

export const scopeText = ({ owns, protects, guarded = [] }: Pick<Scope, 'owns' | 'protects' | 'guarded'>): string =>
  bullets([
    `Only changes to these paths are kept: ${owns.join(', ')}`,
    `You may add tests, also to a test file that exists. Existing tests are run as they stood too, and changing or deleting one (inline tests and doc tests too), their configuration or the scripts that run them fails the candidate${protects.length > 0 ? `, and so does changing ${protects.join(', ')}` : ''}. An inline test may move to another file with its code, if it still runs there.`,
    guarded.length > 0 &&
      `These files run the tests, so that rule covers them, and lines added to them are not kept: ${guarded.join(', ')}`,
    'A lockfile is kept with its manifest. A candidate that needs any other change outside those paths fails.',
    'Files that Git ignores or the tests write, such as build output and installed packages, are not kept.',
  ]);

export const setupText = ({ plan }: Packet): string =>
  section(
    'Setup',
    plan.setup &&
      `This has been run in your folder. Whatever it built may be older than the code there, so build again before you run the tests. Your files are scored on a build of their own.\n\n${fenced(commandFromTop(plan, plan.setup))}`,
  );

export const deadlineText = ({ timeoutMs, cullAfterMs, noticeMs = 60_000 }: RoundClock): string =>
  section(
    'Your deadline',
    `You have ${spoken(timeoutMs)} at most. Others are working on the same task, and ${spoken(cullAfterMs)} after one of them is verified, all unfinished work is thrown away. ` +
      `When the file named by the environment variable CAMPAIGN_WARNING_PATH exists, ${noticeMs < 60_000 ? `${spoken(noticeMs)} are` : 'one minute is'} left: finish and answer at once. Stay well under 200,000 tokens. Nobody can answer questions.`,
  );

export const WORKSPACE =
  'Your working folder, which the environment variable CAMPAIGN_CANDIDATE_PATH also names, is a private copy of the repository.';
