import type { FileDiff, Patch } from '../patches.ts';
import { changeSummary } from '../phrases.ts';
import { type Content, disclosure, html, type Markup } from './markup.ts';

const LINE_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', ' ': 'same' };
const MOST_LINES_OPEN = 80;

export function diffOf(title: string, patch: Patch | undefined, isOpen: boolean): Content {
  if (!patch || (patch.files.length === 0 && !patch.omission)) return null;
  const files = patch.files.map((file) =>
    disclosure(
      'file',
      file.lines.length <= MOST_LINES_OPEN && patch.files.length <= 10,
      html`<code>${file.path}</code> <small>+${file.added} −${file.removed}</small>`,
      codeOf(file),
    ),
  );
  const size = patch.omission ? 'not shown in full' : changeSummary(patch.files);
  return disclosure('diff', isOpen, html`${title} <small>${size}</small>`, [
    patch.omission && html`<p class="open">${patch.omission}</p>`,
    files,
  ]);
}

/** One element for each run of like lines, not for each line. */
function codeOf({ lines }: FileDiff): Markup {
  const runs: { kind: string; lines: string[] }[] = [];
  for (const line of lines) {
    const kind = LINE_KINDS[line.charAt(0)] ?? 'hunk';
    const last = runs.at(-1);
    if (last?.kind === kind) last.lines.push(line);
    else runs.push({ kind, lines: [line] });
  }
  return html`<pre>${runs.map((run) => html`<span class="${run.kind}">${run.lines.join('\n')}</span>`)}</pre>`;
}
