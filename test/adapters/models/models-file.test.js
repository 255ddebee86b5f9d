import { chmodSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { declareFleet } from '../../../actors/agents/seated-models.ts';
import { createEvidence } from '../../../actors/records/evidence.ts';
import { diskFiles } from '../../../adapters/disk/disk-files.ts';
import { chosenModels } from '../../../adapters/models/models-file.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

const FILE = `program: claude
effort: high
lead:
  model: opus
  price: { input: 5, output: 25 }
breadth: { program: codex, model: gpt-5.6-luna, effort: null }
judges: opus
`;

function read(text, folder = scratchFolder()) {
  writeFileSync(join(folder, 'models.yaml'), text);
  return chosenModels({ models: join(folder, 'models.yaml') });
}

test('the keys at the top serve every seat, a price goes with its model, and the advisors follow the lead seats', () => {
  const opus = { program: 'claude', model: 'opus', effort: 'high', price: { input: 5, output: 25 } };
  const breadth = { program: 'codex', model: 'gpt-5.6-luna' };
  expect(read(FILE)).toStrictEqual({ lead: opus, breadth, advisor: opus, supervisor: opus });
  expect(read(FILE.replace('claude', '"Claude "'))).toEqual(read(FILE));
  expect(read(`\ufeff${FILE.replaceAll('\n', '\r\n')}`)).toEqual(read(FILE));
});

test('a price does not pass to the same name on another program', () => {
  const price = { input: 1, output: 2 };
  const models = { program: 'claude', model: 'm', lead: { price }, breadth: { program: 'codex' } };
  const { breadth, supervisor } = chosenModels({ models });
  expect([breadth.price, supervisor.price]).toEqual([undefined, price]);
});

test.each([
  ['my-agent --turns 5 -m {model}'],
  ['[my-agent, --turns, 5, -m, {model}]'],
  ['{ command: "my-agent --turns 5 -m {model}" }'],
])('a command can be written as %s', (program) => {
  expect(read(`model: m\nprogram: ${program}`).lead.program).toMatchObject({
    command: ['my-agent', '--turns', '5', '-m', '{model}'],
  });
});

test("a command's files start at the models file, and its other words stay", () => {
  const folder = scratchFolder();
  writeFiles(folder, { 'bin/agent': '', 'rules.toml': '', run: '' });
  chmodSync(join(folder, 'bin/agent'), 0o755);
  const words = 'bin/agent run . rules.toml --policy=./rules.toml ./bin local/model notes.md ~/x';
  expect(read(`model: m\nprogram: ${words}`, folder).lead.program.command).toEqual([
    ...[`${folder}/bin/agent`, 'run', '.', `${folder}/rules.toml`, `--policy=${folder}/rules.toml`, `${folder}/bin`],
    ...['local/model', 'notes.md', join(homedir(), 'x')],
  ]);
  const map = '{ command: agent, judgeArgs: --policy rules.toml, readable: [bin] }';
  expect(read(`model: m\nprogram: ${map}`, folder).supervisor.program).toMatchObject({
    judgeArgs: ['--policy', `${folder}/rules.toml`],
    readable: [`${folder}/bin`],
  });
});

test.each([
  ['a misspelt group', ['breadth:', 'bredth:'], /:6: bredth is not a known key. The nearest is "breadth"/],
  ['a misspelt key', ['  model:', '  modle:'], /:4: lead.modle .*"model"/],
  ['a misspelt price', ['output', 'ouput'], /:5: lead.price.ouput .*"output"/],
  ["a misspelt command's key", ['codex', '{ comand: [x] }'], /:6: breadth.program.comand .*"command"/],
  ["a command's key beside it", [/$/, 'judgeArgs: [-r]'], /:8: judgeArgs .*Put it under "program"/],
  ['a misspelt program', ['codex', 'codex.'], /:6: breadth.program is not claude, codex or claudex/],
  ['a shell line', ['claude', 'agent | tee log'], /:1: program is not run by a shell/],
  ['a command that is not there', ['claude', './agent.sh'], /agent.sh, which is no executable file/],
  ['a group with no model', ['judges: opus', ''], /judges has no model/],
  ['a model that reads as a flag', ['judges: opus', 'judges: --yolo'], /:7: judges.model is not the name/],
  ['an effort that is more than a word', ['high', 'high,x=1'], /:2: effort is not one word/],
  ['a price with its sign', ['input: 5', 'input: $5'], /:5: lead.price.input is not a number/],
  ['a price of no model', [/^/, 'price: { input: 1, output: 1 }\n'], /:1: price is of no model/],
  ['advisors', [/$/, 'advisors: opus'], /:8: advisors cannot be set/],
  ['another shape', ['  model:', '  count: 2\n  model:'], /:4: lead.count cannot be set/],
  ['a key twice', [/$/, 'judges: sonnet'], /:8: .*given twice/],
  ['nothing', [/.*/s, '# Later.'], /:1: the file is empty/],
  ['a list', [/.*/s, '- opus'], /:1: this is not a map/],
  ['a loop', [/.*/s, 'lead: &a [*a]'], /nested or repeated too much/],
  ['too much', [/$/, '#'.repeat(70_000)], /larger than the limit/],
])('%s is refused', (_, change, message) => {
  expect(() => read(FILE.replace(...change))).toThrow(
    expect.objectContaining({ code: 'BAD_INPUT', message: expect.stringMatching(message) }),
  );
});

const word = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 8 });
const named = fc.constantFrom('claude', 'codex', 'claudex');

test('any value is either seated or refused as bad input', () => {
  const key = fc.constantFrom('program', 'model', 'effort', 'price', 'lead', 'judges', 'command', 'constructor');
  fc.assert(
    fc.property(fc.object({ key, maxDepth: 3, values: [word, named, fc.integer(), fc.constant(null)] }), (models) => {
      try {
        expect(chosenModels({ models }).lead.program).toBeDefined();
      } catch (error) {
        expect(error.code).toBe('BAD_INPUT');
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('the evidence of a fleet seats the same fleet again', () => {
  const folder = scratchFolder();
  const command = fc.array(word.map((text) => `x${text}`)).map((words) => ['agent', ...words]);
  const seat = fc.record({
    program: fc.oneof(named, command),
    model: fc.stringMatching(/^\w[ -~]{0,12}$/),
    effort: fc.constantFrom('high', undefined),
    price: fc.option(fc.record({ input: fc.double({ min: 0, max: 99, noNaN: true }), output: fc.nat() }), {
      nil: undefined,
    }),
  });
  fc.assert(
    fc.property(fc.record({ lead: seat, breadth: seat, judges: seat }), (given) => {
      const models = chosenModels({ models: given });
      declareFleet(models, createEvidence(diskFiles, folder), () => {});
      expect(chosenModels({ models: join(folder, 'seated-models.yaml') })).toEqual(models);
    }),
    { seed: 1, numRuns: 60 },
  );
});
