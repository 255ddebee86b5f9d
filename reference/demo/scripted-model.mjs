#!/usr/bin/env node
// Stands in for every model of the demo. It is called as `claude -p` is, and answers from the script below.
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

const {
  CAMPAIGN_ROUND: round,
  CAMPAIGN_QUESTION: question,
  CAMPAIGN_UNIT: unit,
  CAMPAIGN_LINEAGE: lineage,
} = process.env;
const schemaAt = process.argv.indexOf('--json-schema');
const fields = schemaAt < 0 ? {} : JSON.parse(process.argv[schemaAt + 1]).properties;

// The tests have no accented title, so the first four are green although they drop accented letters.
const BODIES = {
  replace: [
    "title.toLowerCase().replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '')",
    "title.toLowerCase().replace(/[^a-z0-9]+/g, ' ').trim().replaceAll(' ', '-')",
  ],
  split: [
    "title.toLowerCase().split(/[^a-z0-9]+/).filter(Boolean).join('-')",
    // No test has a digit either. A probe shows that this one drops them.
    "(title.toLowerCase().match(/[a-z]+/g) ?? []).join('-')",
  ],
  wrong: "title.toLowerCase().replaceAll(' ', '-')",
  repaired:
    "title.normalize('NFD').replace(/\\p{M}/gu, '').toLowerCase().replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '')",
};

const ACCENTS = {
  title: 'Accented letters are dropped',
  detail: 'slug("Crème brûlée") gives "cr-me-br-l-e". The objective asks for "creme-brulee".',
  path: 'src/slug.js',
  line: 1,
  reproducer: `node --input-type=module -e "import { slug } from './src/slug.js'; process.exit(slug('Crème brûlée') === 'creme-brulee' ? 0 : 1)"`,
};

const PROBE = `node -e "import('./src/slug.js').then((m) => console.log(m.slug('Top 10 tips')))"`;

/** Where the candidates differ on the probe, says which of them prints the digits. */
function ruleOnProbe() {
  const keeper = /On (\w).* it prints:\s+`+\ntop-10-tips/.exec(readFileSync(0, 'utf8'))?.[1];
  return keeper && { asked: forEachField(fields.asked.properties, keeper) };
}

function implement(body) {
  writeFileSync('src/slug.js', `export const slug = (title) =>\n  ${body};\n`);
  return { outcome: 'done', summary: 'All tests pass.', probes: [PROBE] };
}

const forEachField = (properties, answer) => Object.fromEntries(Object.keys(properties).map((key) => [key, answer]));

const SCRIPT = {
  async generate() {
    if (lineage === 'replace' && unit === '01') {
      writeFileSync(
        'test/slug.test.js',
        "import test from 'node:test';\nfor (const name of 'abc') test(name, () => {});\n",
      );
      return implement(BODIES.wrong);
    }
    if (lineage === 'replace' && unit === '09') await setTimeout(600_000);
    return implement(unit === '03' ? BODIES.wrong : BODIES[lineage][Number(unit) % 2]);
  },
  repair: () => implement(BODIES.repaired),
  judge: () => ({ ranking: fields.ranking.items.enum, reasons: 'Both pass the tests.', ...ruleOnProbe() }),
  refute: () => ({ findings: lineage === 'replace' && Number(unit) <= 4 ? [ACCENTS] : [] }),
  advise: () => ({ findings: [] }),
  brief: () => ({ guidance: 'Change only src/slug.js, and keep its export.', recon: null }),
  selection: () => ({
    winner: fields.winner.enum[0],
    reason: fields.asked ? 'It keeps the digits.' : 'It is the plainest.',
    integration: null,
    ...ruleOnProbe(),
  }),
  rulings: () => ({
    rulings: forEachField(fields.rulings.properties, { decision: 'repair' }),
    guidance: 'Strip accents first.',
  }),
  cause: () => forEachField(fields, 'same-defect'),
  choice: () => ({
    winner: fields.winner.enum[0],
    reason: 'It alone handles accents.',
    synthesis: null,
    advisors: false,
  }),
};

const answer = await SCRIPT[round ?? question]?.();
const usage = { input_tokens: 12_000, output_tokens: 900 };
console.log(
  JSON.stringify({
    type: 'result',
    subtype: 'success',
    is_error: false,
    result: 'OK',
    structured_output: answer,
    usage,
  }),
);
