import { createHash } from 'node:crypto';
import { backendName, describeFleet } from '../../../machines/round/seating.ts';
import { grouped, shortCommit } from '../../text/figures.ts';
import { gradeText } from '../../text/grades.ts';
import { moneyText } from '../../text/money.ts';
import type { Dossier } from '../dossier.ts';
import { FINALIZATION } from '../history.ts';
import { passagesOf } from '../outcome.ts';
import * as say from '../phrases.ts';
import { modelTable, type RoleSpend, spendOf, tokensText, totalOf } from '../spend.ts';
import { anchorOf, chapterOf } from './chapter.ts';
import { badge, type Content, disclosure, html, type Markup, table } from './markup.ts';
import { STYLE } from './style.ts';

/** One file with no script. Its policy admits its own style sheet and nothing else. */
export function pageOf(dossier: Dossier): string {
  const styleHash = createHash('sha256').update(STYLE).digest('base64');
  const policy = `default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'`;
  const { overview, chapters } = dossier;
  const name = overview.name ?? 'Campaign';
  const label = say.campaignLabel(overview);
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${{ markup: policy }}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name}: ${label.word}</title>
<style>${{ markup: STYLE }}</style>
</head>
<body>
<header><h1>${name}</h1> ${badge(label)}</header>
<main>
${summary(dossier)}
${checkpoints(dossier)}
${chapters.map((chapter) => chapterOf(dossier, chapter))}
${frontiers(dossier)}
${spend(dossier)}
</main>
</body>
</html>
`.markup;
}

function summary({ overview, chapters }: Dossier): Markup {
  const { mission, message, phases, startedAt, updatedAt, holds } = overview;
  const findings = chapters.flatMap((chapter) => [...chapter.findings.values()]);
  const unsettled = findings.filter(({ settled }) => !settled).length;
  const figures = {
    'Phases done': `${phases.filter(({ status }) => status === 'done').length} of ${phases.length}`,
    Findings: `${grouped(findings.length)}${unsettled > 0 ? `, ${unsettled} unsettled` : ''}`,
    'Unit calls': grouped(overview.calls),
    Tokens: tokensText({ calls: overview.spend.calls, tokens: Math.max(overview.tokens, overview.spend.tokens) }),
    ...(overview.spend.dollars !== null && { Cost: moneyText(overview.spend) }),
    Elapsed: say.duration((updatedAt ?? 0) - (startedAt ?? updatedAt ?? 0)),
  };
  const facts = [
    updatedAt !== null && `As of ${say.instant(updatedAt)}`,
    overview.base && `base ${shortCommit(overview.base)}`,
    `allowed: ${overview.grants.join(', ') || 'nothing'}`,
    overview.sandbox ? 'sandboxed' : 'no sandbox',
  ];
  const outcome = passagesOf(message).map(({ isQuote, lines }) =>
    isQuote ? html`<pre>${lines.map((line) => html`<span>${line}</span>`)}</pre>` : html`<p class="prose">${lines}</p>`,
  );
  return html`${outcome}
${mission && html`<p class="mission prose">${mission}</p>`}
${overview.notes.map(({ text }, index) => html`<p class="prose"><b>Note ${index + 1} from the user:</b> ${text}</p>`)}
${overview.fleet && html`<p class="prose">${describeFleet(overview.fleet)}.</p>`}${holds.map((hold) => html`<p class="open prose">Waiting for the ${hold.trouble ? 'overload' : 'usage limit'} of ${backendName(hold)}. ${hold.message}</p>`)}
<p><small>${facts.filter(Boolean).join(' · ')}</small></p>
<dl>${Object.entries(figures).map(([title, value]) => html`<div><dt>${title}</dt><dd>${value}</dd></div>`)}</dl>`;
}

function checkpoints({ overview }: Dossier): Content {
  const { phases, isFinalizing, commands } = overview;
  const final = { id: FINALIZATION, winner: null, status: isFinalizing ? 'running' : 'pending' };
  const rows = [...phases, final].map(({ id, winner, status }): Content[] => {
    const made = say.checkpointOf(overview, { title: id });
    return [
      status === 'pending' ? id : html`<a href="#${anchorOf(id)}">${id}</a>`,
      winner,
      made ? html`<code>${shortCommit(made.commit)}</code>` : status === 'pending' ? 'not started' : 'none yet',
      made?.tag && html`<code>${made.tag}</code>`,
      made && html`<span class="good">green</span> ${say.tallyText(made.tally)}`,
    ];
  });
  const commandList = html`<pre>${commands.map((command) => html`<span>${command}</span>`)}</pre>`;
  return (
    phases.length > 0 &&
    html`<section><h2>Checkpoints</h2>${table(['Phase', 'Winner', 'Commit', 'Tag', 'Gate'], rows, 'checkpoints')}
${disclosure('commands', false, html`<small>The commands of the plan</small>`, commandList)}</section>`
  );
}

function frontiers({ frontiers, frontierFault }: Dossier): Content {
  const arms = frontiers.map((frontier) => {
    const runs = frontier.runs.map((run) => [run.generation, gradeText(run), run.reason]);
    const title = html`<b>${frontier.arm}</b> <small>${say.frontierSummary(frontier)}</small>`;
    return disclosure('arm', frontier.runs.at(-1)?.decision === 'paused', title, [
      say.frontierClaims(frontier).map(([kind, claim]) => html`<p class="prose"><b>${kind}:</b> ${claim}</p>`),
      table(['Generation', 'Result', 'What followed'], runs),
    ]);
  });
  const fault = frontierFault && html`<p class="bad prose">${frontierFault}</p>`;
  return (fault || arms.length > 0) && html`<section><h2>Frontiers</h2>${fault}${arms}</section>`;
}

function spend({ chapters, overview }: Dossier): Markup {
  const { fleet } = overview;
  const rowOf = ([name, spent]: [string, RoleSpend]): Content[] => [name, grouped(spent.calls), tokensText(spent)];
  const roles = spendOf(chapters, fleet);
  const byRole = [...roles].map(rowOf).concat([rowOf(['Total', totalOf(roles)])]);
  const byPhase = chapters.map((chapter) => rowOf([chapter.title, totalOf(spendOf([chapter], fleet))]));
  const { heads, rows, note } = modelTable(overview.spend);
  const byModel = rows.length > 0 && html`${table(heads, rows, 'spend')}<p><small>${note}</small></p>`;
  return html`<section><h2>Spend</h2>${byModel}<div class="pair">${table(['Role', 'Calls', 'Tokens'], byRole, 'spend')}${table(['Phase', 'Calls', 'Tokens'], byPhase, 'spend')}</div></section>`;
}
