import { escapedHtml } from '../../text/html.ts';
import { plainText } from '../../text/plain-text.ts';
import type { Label } from '../phrases.ts';

/** Text that is known to be HTML. A plain string never is. */
export interface Markup {
  markup: string;
}

export type Content = Markup | string | number | false | null | undefined | Content[];

/** A template in which every string is escaped, so that no call can forget to. */
export const html = (parts: TemplateStringsArray, ...contents: Content[]): Markup => ({
  markup: parts.reduce((done, part, index) => done + render(contents[index - 1]) + part),
});

export const badge = ({ word, tone }: Label): Markup => html`<span class="badge ${tone}">${word}</span>`;

export const disclosure = (kind: string, isOpen: boolean, summary: Content, body: Content, id?: string): Markup =>
  html`<details class="${kind}"${id && html` id="${id}"`}${isOpen && html` open`}><summary>${summary}</summary><div>${body}</div></details>`;

/** A row is its cells, or a note on the row above. */
export function table(heads: string[], rows: (Content[] | string)[], kind = ''): Markup {
  const body = rows.map((row) =>
    typeof row === 'string'
      ? html`<tr class="note"><td colspan="${heads.length}">${row}</td></tr>`
      : html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  const head = heads.map((title) => html`<th scope="col">${title}</th>`);
  return html`<div class="scroll"><table class="${kind}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function render(content: Content): string {
  if (Array.isArray(content)) return content.map(render).join('');
  if (typeof content === 'object' && content) return content.markup;
  return content || content === 0 ? escapedHtml(plainText(String(content))) : '';
}
