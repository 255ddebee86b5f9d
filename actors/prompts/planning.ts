import type { Phase, Plan, Project } from '../../machines/commander/plan.ts';
import { roughly } from './common.ts';
import { excerpt } from './excerpt.ts';
import { type Briefing, guidesText } from './guides.ts';
import { READ_ONLY } from './judges.ts';
import { bullets, fenced, paragraphs, section, spoken } from './markdown.ts';

const ROLE = `# Your role\n\nYou plan a coding campaign on the repository in your folder. It runs in phases, one after the other. In each, one or more squads of coding agents implement the objective, and the runtime tests every candidate and commits the winner. ${READ_ONLY}`;

const FITNESS_RULES = [
  '"fitness" is one shell command, in which any failing line or pipe stage is a failure. It must be red before the phase and green only once the objective is met. Its tests are counted from the ordinary output of cargo, go, pytest, unittest, jest, vitest, mocha, `node --test`, CTest, Maven and Gradle, so do not filter or count that output. Make any other harness print TAP or a line "FITNESS pass=X/Y", or write JUnit XML to "$CAMPAIGN_JUNIT_PATH". Use only tools that the repository has.',
  'Use existing failing tests where they cover the objective. Otherwise list in "harness" the new test files that "fitness" runs. A separate fleet writes them first, from the objective alone, so the objective must name the exact files, functions and signatures. The gate is not run on a harness alone, only together with an implementation, so a harness that does not yet compile needs no feature flag or stub.',
];

const startText = ({ folder = '.' }: Project): string =>
  `Commands, paths and globs start at ${folder === '.' ? 'the root' : `the folder ${folder}, and so do those in the mission`}.`;

export const derivePrompt = (
  mission: string,
  project: Project,
  gateMs: number | undefined,
  briefing: Briefing,
): string =>
  paragraphs(
    ROLE,
    section('The mission', mission),
    guidesText(briefing),
    section(
      'What the user has fixed',
      startText(project),
      `This gate ${gateMs === undefined ? 'is not quick' : `is green now, takes ${roughly(gateMs)}`}, and must be green at every commit:\n\n${fenced(project.gate)}`,
      project.finalGate && `This must be green at the end:\n\n${fenced(project.finalGate)}`,
      project.setup && `This prepares each workspace:\n\n${fenced(project.setup)}`,
    ),
    section(
      'Your plan',
      bullets([
        'List the "deliverables" that the mission asks for, and nothing more. Each must be in some phase\'s "covers", word for word, and each phase must cover one.',
        'Use as few phases as real dependencies allow: each lineage of each phase costs about thirty agent calls. One agent must be able to do a phase in about ten minutes. Name phases for what they deliver, in lower case with hyphens, and differently from the campaign.',
        'An "objective" stands alone: the behaviour, its interface, and its edge cases.',
        ...FITNESS_RULES,
        'Give "expect" only when you have counted the existing tests. Set "refactor" only where behaviour stays the same, so that "fitness" is green from the start.',
        '"owns" has globs of all that agents may change; other changes are dropped. Existing tests and their configuration are protected anyway, and so are tests inside a source file, such as doc tests and `#[cfg(test)]` modules: agents may add to them, and never change one. "protects" adds to that. A file that "owns" names exactly loses the protection of its path, so write "**/package.json" to allow new dependencies. A file that a command names is protected too, so name it exactly in "owns" if agents are to write it.',
        'Give a phase one entry in "lineages", unless there are approaches that really differ and you cannot tell which is best; then give two or three. Never invent a weaker one. A brief names its approach in a few sentences, leaves the design to the agents, and does not mention the others.',
      ]),
    ),
  );

export const splitPrompt = (plan: Plan, phase: Phase, worstMs: number, windowMs: number, briefing: Briefing): string =>
  paragraphs(
    ROLE,
    section('The mission', plan.mission),
    guidesText(briefing),
    section(
      `The next phase: ${phase.id}`,
      phase.objective,
      `Agents may change: ${phase.owns.join(', ')}`,
      `Its fitness:\n\n${fenced(phase.fitness)}`,
    ),
    section(
      'Your decision',
      `If its rounds run to their deadlines it takes ${spoken(worstMs)}, and a budget window is ${spoken(windowMs)}. Small tasks end their rounds early. If this one is large and has a real dependency or verification boundary, give the parts to commit first; the phase itself then runs unchanged, and finishes the rest. Otherwise give no parts, and it will go on across windows.`,
      bullets([startText(plan), ...FITNESS_RULES]),
    ),
  );

export const revisionPrompt = (plan: Plan, unstarted: Phase[], evidence: string, briefing: Briefing): string =>
  paragraphs(
    ROLE,
    section('The mission', plan.mission),
    guidesText(briefing),
    section('What the last phase ran into', excerpt(briefing.enclosures, 'evidence.txt', evidence, 20_000)),
    section(
      'The next phases, which have not started',
      ...unstarted.map(
        ({ id, objective, lineages }) =>
          `### ${id}\n\n${objective}\n\n${bullets(lineages.map((lineage) => `${lineage.id}: ${lineage.brief}`))}`,
      ),
    ),
    section(
      'Your decision',
      'If that evidence bears on one of these phases, add a note to its objective, or replace the brief of one of its lineages. Commands, scopes and committed phases cannot change. No revision is the usual answer.',
    ),
  );
