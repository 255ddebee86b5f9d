import type { RoundClock } from '../../machines/arbiter/machine.ts';
import { globsFromTop } from '../../machines/commander/folder.ts';
import type { Check } from '../ports/worker.ts';
import type { Packet } from '../records/packet.ts';
import { commitText } from './commits.ts';
import { checkText, deadlineText, purposeOf, roughly, scopeText, setupText, WORKSPACE } from './common.ts';
import { excerpt } from './excerpt.ts';
import { bullets, fenced, paragraphs, section } from './markdown.ts';
import { PROBES_TEXT } from './probes.ts';

const GATE_LENGTH = 4000;
const OBJECTIONS_LENGTH = 20_000;
const OPENINGS = {
  generate: 'Implement the phase described below, and make its tests pass.',
  repair: 'Repair the work in this folder. Find the cause of what is described below and fix that, not the symptom.',
  integrate: 'Improve the work in this folder as instructed below. It passes its tests now, and must still pass them.',
  resolve: 'Resolve the conflicts of the rebase described below, and make the tests pass.',
};
const FRESH_REPAIR =
  'Implement the phase described below, and make its tests pass. Earlier attempts left nothing to build on, for the reasons below.';

export interface CodeBrief {
  kind: keyof typeof OPENINGS;
  checks: Check[];
  hasStart: boolean;
  guidance: string;
  /** Sections on earlier work: the frontier, what failed, findings, other candidates. */
  history: string[];
}

export const codePrompt = (packet: Packet, clock: RoundClock, brief: CodeBrief): string =>
  paragraphs(
    `# Your task\n\n${brief.kind === 'repair' && !brief.hasStart && packet.lineage ? FRESH_REPAIR : OPENINGS[brief.kind]} ${WORKSPACE}${brief.hasStart ? ' The best attempt so far is in it as uncommitted changes: read `git status` and `git diff` first, and build on it.' : ''}`,
    purposeOf(packet),
    section(packet.lineage ? 'From your supervisor' : 'From the commander', brief.guidance),
    ...brief.history,
    section(
      'What counts as done',
      'You own the implementation, running the tests, repairing what fails, and finishing green. Nobody will complete your work. When you answer, your files are frozen and this is run on them in a clean copy; what you say about your results is not used.',
      ...brief.checks.filter((check) => !check.isReproducer).map((check) => checkText(packet, check)),
      brief.checks.some((check) => check.isReproducer) &&
        'The reproducers named above must exit 0 too. They are run from trusted copies. If one cannot, because it contradicts the tests or the objective, fix the other defects, answer "done", and say why.',
    ),
    gateText(packet, brief.checks),
    setupText(packet),
    section(
      'Rules',
      scopeText(packet.contract.scope),
      bullets([
        'Leave complete files in the working folder; there is no need to commit. A stub, a placeholder or a comment that stands for missing code fails the candidate.',
        'Meet the objective for all inputs. Do not special-case the tests, skip them, or print results of your own.',
        packet.plan.setup &&
          'The setup command has to succeed on your files too, so keep lockfiles in step with manifests.',
        'Match the conventions of the code around you, and keep the change as small as the objective allows.',
        'If the task cannot be done as specified, say so with the outcome "impossible" and the exact reason, instead of working around it.',
      ]),
    ),
    PROBES_TEXT,
    commitText(packet),
    deadlineText(clock),
  );

/** The checks that only a winner is put through. A unit that knows them can spare its squad a repair round. */
function gateText({ contract, enclosures }: Packet, checks: Check[]): string {
  const later = contract.gate.filter(
    (gate) => !gate.isReproducer && !checks.some(({ command }) => command === gate.command),
  );
  const commands = later.map(({ command, held }) => {
    const ms = contract.tookMs?.[command];
    const remarks = [ms !== undefined && `took ${roughly(ms)}`, held && 'only the tests that pass now have to pass'];
    return [...remarks.flatMap((remark) => (remark ? `# ${remark}` : [])), command].join('\n');
  });
  return section(
    'What must stay green',
    later.length > 0 &&
      `This passed before the phase, and is run on the best implementations. Mind your deadline before you run a slow command yourself.\n\n${fenced(excerpt(enclosures, 'gate.txt', commands.join('\n'), GATE_LENGTH))}`,
  );
}

export const harnessPrompt = (packet: Packet, clock: RoundClock, objections: string): string =>
  paragraphs(
    `# Your task\n\nWrite the tests that will decide whether the phase below is done. Do not implement the phase. ${WORKSPACE}`,
    purposeOf(packet),
    section(
      'Why the last attempt gave no harness',
      excerpt(packet.enclosures, 'objections.txt', objections, OBJECTIONS_LENGTH),
    ),
    section(
      'What counts as done',
      `This command has to run your tests:\n\n${fenced(packet.contract.fitness.command)}`,
      bullets([
        `Only these paths are kept: ${globsFromTop(packet.plan, packet.phase?.harness ?? []).join(', ')}. Change no line that exists. The implementation will be written later, in ${packet.contract.scope.owns.join(', ')}.`,
        'It must fail now, because the behaviour is missing, and fail the same way twice. No clock, network or unseeded randomness.',
        'Any correct implementation must pass, so test the public behaviour that the objective states, with its edges and errors, and no internals. A wrong or lazy one must fail.',
        'To be sure of that, write a throwaway implementation, see every test pass, and note the total. Then remove that implementation: your tests are scored without it.',
        'Answer with that total as "tests". The total is read from the output of the usual test runners, TAP, a line "FITNESS pass=X/Y", or JUnit XML written to the path in CAMPAIGN_JUNIT_PATH. If the command gives none of these, it counts as 1 test.',
        packet.phase?.expect !== undefined && `The plan fixes that total at exactly ${packet.phase.expect}.`,
        'Your files are frozen once chosen, so with that implementation they must also pass any lint, format or type check in the commands below. Without it they need not even compile.',
      ]),
    ),
    gateText(packet, []),
    setupText(packet),
    deadlineText(clock),
  );

const reviewPrompt = (task: string, packet: Packet, clock: RoundClock, ...parts: string[]): string =>
  paragraphs(
    `# Your task\n\n${task} ${WORKSPACE} You may run and change anything in it; only your answer is kept.`,
    purposeOf(packet),
    ...parts,
    setupText(packet),
    deadlineText(clock),
  );

const CITATIONS =
  'Give paths relative to your folder. Each path and line must exist in the files as you got them. One that does not voids your whole answer.';

export const reconPrompt = (packet: Packet, clock: RoundClock, question: string): string =>
  reviewPrompt(
    'Find out what the implementers of the phase below need to know about this repository.',
    packet,
    clock,
    section('The question', question),
    section('Your answer', `Give the few facts that matter most, each with where it can be seen. ${CITATIONS}`),
  );

export const comparePrompt = (packet: Packet, clock: RoundClock, differences: string, candidates: string): string =>
  reviewPrompt(
    'Rank the candidates below. Each passes the tests, and is a patch that `git apply` takes in your folder.',
    packet,
    clock,
    section('The tests that they pass', checkText(packet, packet.contract.fitness)),
    differences,
    candidates,
    section(
      'Your answer',
      'Judge first by correctness beyond the tests: try the inputs that they leave out, and look for code that only games them. Then by fit with the objective and the approach, then by clarity and size. The letters and the order mean nothing.',
      'Do not invent a difference: name candidates that are equally good under "ties". If you have seen a defect that every candidate has, describe it under "sharedDefect", and the winner will be checked for it.',
    ),
  );

export const vetHarnessPrompt = (packet: Packet, clock: RoundClock, harnesses: string): string =>
  reviewPrompt(
    'Look for faults in each test harness below. The best that has none will score every implementation of the phase, none of which exists yet. Each is a patch, which is not applied in your folder.',
    packet,
    clock,
    section('The command that runs them', fenced(packet.contract.fitness.command)),
    gateText(packet, []),
    harnesses,
    section(
      'Your answer',
      'Rank every harness by how well it tells right from wrong. Object to one only for a fault that you have checked:',
      bullets([
        `wrong-count: with a correct implementation, the command would ${packet.phase?.expect === undefined ? 'report more tests than the harness declares' : `not report the ${packet.phase.expect} tests that the plan expects`}. A command that gives no test runner's summary, TAP, FITNESS line or JUnit file reports 1.`,
        'passes-wrong-code: an implementation that plainly misses the objective would pass.',
        'fails-right-code: a correct implementation could fail it, or its own files fail a command that must stay green.',
      ]),
    ),
  );

interface RefuteBrief {
  change: string;
  settled: string;
  /** What the judge round saw in every candidate. */
  suspected: string[];
}

function restOfGateText({ contract: { gate, fitness }, enclosures }: Packet): string {
  const rest = gate.filter(({ command, isReproducer }) => !isReproducer && command !== fitness.command);
  const commands = excerpt(enclosures, 'gate.txt', rest.map(({ command }) => command).join('\n'), GATE_LENGTH);
  return paragraphs(
    rest.length > 0 && `It passes these too:\n\n${fenced(commands)}`,
    gate.some(({ isReproducer }) => isReproducer) &&
      'It also passes the reproducers of the defects that earlier phases fixed.',
  );
}

export const refutePrompt = (packet: Packet, clock: RoundClock, { change, settled, suspected }: RefuteBrief): string =>
  reviewPrompt(
    'Break the change below. It passes its tests; find where it is wrong all the same.',
    packet,
    clock,
    section(
      'The change',
      change ? 'It is applied in your folder, as uncommitted changes.' : 'No file has changed.',
      change,
    ),
    section('The tests that it passes', checkText(packet, packet.contract.fitness), restOfGateText(packet)),
    section('Reports that are settled, and not to be made again', settled),
    section(
      'Check these first',
      suspected.length > 0 &&
        'Those who compared the candidates saw this in all of them. Nobody has verified it, and it is repaired only if it is reported now.',
      bullets(suspected),
    ),
    section(
      'Your answer',
      bullets([
        'Report real defects: a wrong result, a crash, a missed requirement, a regression, a security hole, or code that only games the tests. Taste is no finding, and no findings is a good answer.',
        'Give each a reproducer if you can: a POSIX sh script, run from the root of a clean copy with the change applied. It must exit non-zero because of the defect and 0 once that is fixed, so run it before you answer.',
        'A reproducer cannot use files that you made, unless it creates them itself. Use the public interface only, since it will be run on other versions of the code. It counts only if it fails the same way twice on a busy machine, so count work and do not time it.',
        CITATIONS,
      ]),
    ),
  );
