import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../../adapters/processes/find-program.ts';
import { dossierOf } from '../../../adapters/report/dossier.ts';
import { markdownOf } from '../../../adapters/report/markdown.ts';
import { pageOf } from '../../../adapters/report/page/page.ts';
import { createReport, overviewOf, readEvents } from '../../../index.ts';
import { ARITHMETIC, phaseOf, planOf, solution } from '../../support/arithmetic.js';
import { createArena, createTestClock, runCommand, runScripted, startScripted } from '../../support/campaigns.js';
import { createRepository, git, scratchFolder } from '../../support/scratch.js';

const SCRIPT = '<script>document.title = "owned"</script>';
const FILE = 'src/<script>document.title="é"<';
const HOSTILE = `${SCRIPT} <img src="http://127.0.0.1:9/x"> | [a](b) @someone #12\n\n# Heading \`\`\``;
const browserPath = ['chromium', 'chromium-browser'].map((name) => findProgram(name, process.env.PATH)).find(Boolean);

const cleanUps = [];
const root = scratchFolder((cleanUp) => cleanUps.push(cleanUp));
const arena = { root, repo: join(root, 'repo'), state: join(root, 'state') };
const reports = {};
afterAll(() => cleanUps[0]());

// One real campaign, reported on while it runs, while it waits for the commit grant, and when it is complete.
beforeAll(async () => {
  createRepository(ARITHMETIC, arena.repo);
  const files = { ...solution('double'), [`${FILE}/script>`]: `${HOSTILE}\n\u202e\n` };
  const finding = { title: HOSTILE, detail: HOSTILE, path: 'src/double.sh', line: 1, reproducer: 'exit 0 # </pre>' };
  const script = async ({ round, unit, signal }) => {
    if (round === 'generate' && unit === '09') await once(signal, 'abort');
    if (round === 'generate') return { files: unit === '03' ? solution('triple') : files };
    if (round === 'refute' && unit === '01') return { answer: { findings: [finding] } };
  };
  const clock = createTestClock();
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src/**'] })]);
  const { run } = startScripted(arena, script, { plan, allow: [], ports: { clock } });
  // Ten starts and nine scores leave only unit 09 at work.
  let seen = 0;
  for await (const { type } of run.events) {
    if (['unit.started', 'unit.scored'].includes(type) && ++seen === 19) {
      reports.running = createReport(arena);
      clock.advance(4 * 60_000);
    }
    if (type === 'round.warned') clock.advance(60_000);
  }
  reports.waiting = createReport(arena);
  await runScripted(arena, script, { ports: { clock } });
  reports.complete = createReport(arena);
});

const outsideCode = (markdown) => markdown.replace(/^(`{3,})diff\n.*?\n\1$/gms, '');
const formatsOf = (events) => {
  const dossier = dossierOf({ ...overviewOf(events), state: arena.state }, events);
  return { markdown: markdownOf(dossier), html: pageOf(dossier) };
};

test.skipIf(!browserPath)('in Chromium, names like script tags stay text, and nothing is fetched or run', async () => {
  const path = join(scratchFolder(), 'report.html');
  writeFileSync(path, reports.complete.html);
  const browser = await chromium.launch({ executablePath: browserPath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 700 }, colorScheme: 'dark', offline: true });
  const happenings = [];
  page.on('request', (request) => happenings.push(request.url()));
  page.on('console', (message) => happenings.push(message.text()));
  await page.goto(pathToFileURL(path).href);
  await page.$$eval('details', (all) => all.map((details) => details.setAttribute('open', '')));

  expect(happenings).toEqual([pathToFileURL(path).href]);
  expect(await page.title()).toBe('sums: complete');
  expect(await page.locator('script, img').count()).toBe(0);
  expect(await page.locator('.file summary code').allTextContents()).toContain(`${FILE}/script>`);
  expect(await page.locator('.finding summary').textContent()).toContain(HOSTILE);
  expect(await page.locator('.added').first().textContent()).toContain('‹U+202E›');
  expect(await page.locator('.units td > svg').count()).toBe(22);
  const generation = page.locator('.round').first();
  expect(await generation.locator('tr:not(.note)').last().textContent()).toMatch(/^09 Lunaculled\d+m/);
  expect(await generation.locator('line.warning, line.cull').count()).toBe(20);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await page.emulateMedia({ colorScheme: 'light' });
  expect([dark, await background()]).toEqual(['rgb(13, 17, 23)', 'rgb(255, 255, 255)']);
  await expect(page.addScriptTag({ content: 'document.title = "owned"' })).rejects.toThrow(/Content Security Policy/);
});

test('the Markdown has the checkpoint, the ranking, the clock, the settlement and the spend, and no local path', () => {
  const { markdown, html } = reports.complete;
  expect(markdown).toContain(
    `| double | ${git(arena.repo, 'rev-parse', 'campaign/sums').slice(0, 10)} | GOLD/double |`,
  );
  expect(markdown).toMatch(/warning at \dm \d+s; cull at \dm \d+s \(09\) \| 01, 02, .*; 03: pass=0\/3; 09: culled \|/);
  expect(markdown).toContain('**not reproduced** Its reproducer exits 0.');
  expect(markdown).toContain('- double/direct: generation 0, succeeded');
  const { calls, decisions, tokens } = overviewOf(readEvents(arena));
  expect(markdown).toContain(`| **Total** | ${calls + decisions} | ${tokens.toLocaleString('en')} |`);
  expect(markdown + html).not.toContain(root);
});

test("a judge's reason stays text", () => {
  const events = readEvents(arena).map((event) =>
    event.type === 'winner.chosen' ? { ...event, reason: '<b id=x>' } : event,
  );
  const { markdown, html } = formatsOf(events);
  expect(html).toContain('&#60;b id=x');
  expect(markdown + html).not.toContain('<b id=x>');
});

test('a running campaign shows its open round, and a waiting one the change that is not committed', () => {
  expect(reports.running.markdown).toMatch(/^# Multiply\n\n\*\*Not finished \(running\).*8 of 10 green so far/s);
  expect(reports.waiting.markdown).toMatch(/^# Multiply\n\n.*\(pending checkpoint\).*\(chosen, not committed\)/s);
  expect(reports.waiting.html).toContain('Chosen change, not committed');
});

test('a campaign that was refused before it had a plan is reported with its cause', async () => {
  const refused = createArena();
  await expect(runScripted(refused, undefined, { plan: planOf(undefined, { gate: 'exit 1' }) })).rejects.toThrow();
  const { markdown, html } = createReport(refused);
  expect(markdown).toMatch(/^# Campaign\n\n.*\(refused\).*## What is left\n\n[^\n]*exit 1/s);
  expect(markdown + html).not.toContain(refused.root);
});

test('every beginning of a journal gives a report, as after a failure at any moment', () => {
  const events = readEvents(arena);
  const failure = { type: 'campaign.ended', status: 'failed', message: `See ${arena.state}/x.log.`, time: Date.now() };
  for (let length = 1; length < events.length; length += 3) {
    const { markdown, html } = formatsOf([...events.slice(0, length), failure]);
    expect(markdown).toContain('failed\n\n');
    expect(html).toContain('See &#60;state&#62;/x.log.');
    expect(markdown + html).not.toMatch(/NaN|undefined|Infinity/);
  }
});

test('whatever agents write adds no tag, row, heading, link or mention', () => {
  const events = readEvents(arena);
  const shapeWith = (words) => {
    const filled = (event) =>
      Object.fromEntries(['title', 'detail', 'reason', 'path'].flatMap((key) => (event[key] ? [[key, words]] : [])));
    const { markdown, html } = formatsOf(events.map((event) => ({ ...event, ...filled(event) })));
    return [
      outsideCode(markdown)
        .replace(/\\./g, '')
        .match(/[\n|<[`*]|[@#]\w|:\/\//g),
      html.match(/[<>"]/g).length,
    ];
  };
  const pieces = fc.constantFrom(...'\n\r|\\`<>"[]*&#@a1 \u2028\x1b', '://', '</details>', HOSTILE);
  const plain = shapeWith('x');
  fc.assert(
    fc.property(fc.array(pieces), (parts) => void expect(shapeWith(`x${parts.join('')}`)).toEqual(plain)),
    { seed: 7, numRuns: 30 },
  );
});

test('at 6,000 unit calls the Markdown still fits a pull request, and the page still has every unit', () => {
  const events = readEvents(arena);
  const from = events.findIndex(({ type }) => type === 'phase.started');
  const phase = JSON.stringify(
    events.slice(
      from,
      events.findIndex(({ type }) => type === 'campaign.finalizing'),
    ),
  );
  const phases = Array.from({ length: 300 }, (_, index) => JSON.parse(phase.replaceAll('double', `phase-${index}`)));
  const { markdown, html } = formatsOf([...events.slice(0, from), ...phases.flat()]);
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(60_000);
  expect(markdown).toContain('more are in the HTML report');
  expect(html.match(/<td>\d\d (Sol|Luna)</g)).toHaveLength(6000);
  expect(html).not.toMatch(/class="chapter"[^>]* open/);
});

test('the command writes both files or prints the Markdown, even with a patch gone and a frontier damaged', async () => {
  const report = (...args) => runCommand(arena, ['report', '--state', arena.state, ...args]);
  const [stored, moved, printed] = await Promise.all([report(), report('--out', join(root, 'out')), report('--print')]);
  expect(stored.stdout).toBe(`${arena.state}/report.md\n${arena.state}/report.html\n`);
  expect(readFileSync(moved.stdout.split('\n')[1], 'utf8')).toBe(reports.complete.html);
  expect(printed.stdout).toBe(reports.complete.markdown);

  rmSync(join(arena.state, 'patches'), { recursive: true });
  const frontier = readdirSync(join(arena.state, 'arms')).find((name) => name.endsWith('.frontier.json'));
  writeFileSync(join(arena.state, 'arms', frontier), '{');
  expect((await report('--print')).stdout).toMatch(/They cannot be read.*is no longer in the state folder/s);
});
