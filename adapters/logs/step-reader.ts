import { isEventLine } from '../agents/dialect.ts';
import { withoutWorkspacePaths } from '../fitness/workspace-paths.ts';
import { asObject, parseJson } from '../text/json.ts';
import { plainText } from '../text/plain-text.ts';
import { claudeReader } from './formats/claude.ts';
import { codexReader } from './formats/codex.ts';
import { geminiReader } from './formats/gemini.ts';
import { openCodeReader } from './formats/opencode.ts';
import { piReader } from './formats/pi.ts';
import type { AgentStep } from './formats/steps.ts';

const FORMATS = [claudeReader, openCodeReader, codexReader, piReader, geminiReader];
const IN_FULL: AgentStep['type'][] = ['said', 'answer', 'output'];
const BRIEF = { first: 3, last: 5, width: 400 };

/** Turns the lines of one call's output into steps. The program is told by its events, so any wrapper will do. */
export function createStepReader(): (line: string) => AgentStep[] {
  const readers = FORMATS.map((create) => create());
  let hasEvents = false;

  function stepsOf(line: string): AgentStep[] {
    const event = isEventLine(line) ? parseJson(line) : null;
    if (event === undefined && hasEvents) return [{ type: 'error', text: 'The log has only part of an event here.' }];
    for (const read of event ? readers : []) {
      const steps = read(asObject(event));
      hasEvents ||= steps !== undefined;
      if (steps) return steps;
    }
    return hasEvents && line.trim() === '' ? [] : [{ type: 'output', text: line }];
  }

  return (line) => stepsOf(line).map(readable);
}

/** Harmless to print, and short unless it is the agent's own words. */
export function readable({ type, text }: AgentStep): AgentStep {
  const plain = plainText(IN_FULL.includes(type) ? text : inBrief(text));
  return { type, text: (plain.includes('/workspaces/slots/') ? withoutWorkspacePaths(plain) : plain).trimEnd() };
}

function inBrief(text: string): string {
  const { first, last, width } = BRIEF;
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const omitted = lines.length - first - last;
  if (omitted > 1) lines.splice(first, omitted, `… ${omitted} more lines`);
  return lines
    .map((line) => (line.length > width ? `${line.slice(0, width).replace(/\p{Cs}$/u, '')}…` : line))
    .join('\n');
}
