import { sketch } from '../reading/part.ts';
import { RUST } from '../reading/syntax.ts';
import { nest, type Token, tokenize } from '../reading/tokens.ts';
import { type InlineTest, PROBE, type Region } from './region.ts';
import { rustDocTests } from './rust-doc-tests.ts';
import { innerAttributes, type RustItem, rustItems } from './rust-items.ts';
import { importsOf, namesOf } from './rust-names.ts';

const TEST_ATTRIBUTE = /^(\w+ :: )*(test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)( \(|$)/;
const ONLY_FOR_TESTS = /^cfg \( (test|all \( ((\w+( = \S+)?|\w+ \( .* \)) , )*test( , .*)? \)) \)$/;
/** It makes no difference to a test whether this is on it or on its module. */
const PLAIN_CONDITION = '#[cfg(test)]';
const VISIBILITY = /^pub\b(\([^)]*\))?\s*/;
const UNIT_PROBE = `\n#[test]\nfn ${PROBE.name}() {\n    assert_eq!("".len(), ${PROBE.outcome});\n}\n`;

interface Surroundings {
  source: string;
  modules: string;
  conditions: string[];
}

export function rustTests(source: string, _path: string, isTestFile = false): Region[] {
  const tokens = tokenize(source, RUST);
  const file = nest(tokens);
  const around = { source, modules: '', conditions: conditionsAmong(innerAttributes(file)) };
  const docTests = rustDocTests(source, tokens);
  // In a file such as `tests.rs`, all that is no test is a helper.
  if (isTestFile && docTests.length === 0 && !source.includes(PLAIN_CONDITION)) {
    const tests = rustItems(file).flatMap((item) => testsOf(item, around));
    return [{ start: 0, end: source.length, place: '', tests, probe: UNIT_PROBE }];
  }
  const regions = regionsIn(file, around);
  const isOutside = ({ start }: Region): boolean =>
    !regions.some((region) => region.start <= start && start < region.end);
  return [...regions, ...docTests.filter(isOutside)];
}

function regionsIn(tokens: Token[], around: Surroundings): Region[] {
  const items = rustItems(tokens);
  let namesAround: Set<string> | undefined;
  return items.flatMap((item) => {
    const { start, end, attributes, keyword, name, body } = item;
    if (keyword === 'use') return [];
    const isForTests = attributes.some((attribute) => ONLY_FOR_TESTS.test(attribute));
    if (!isTest(item) && !isForTests) return body && keyword !== 'fn' ? regionsIn(body, within(item, around)) : [];
    if (keyword === '' && !isMacroCall(item)) return [];
    const isSuite =
      keyword === 'mod' && !body ? /(^|_)tests?$/.test(name) : keyword !== 'macro_rules' && holdsTest(body);
    const standIn = isTest(item) || (isSuite && item.tokens[0]?.text !== 'pub') ? '' : undefined;
    const region = {
      start,
      end,
      place: `${around.modules} ${nameOf(item)}`,
      tests: testsOf(item, around),
      standIn,
      probe: UNIT_PROBE,
    };
    if (keyword !== 'mod') return [region];
    if (!body) return [{ ...region, declares: name }];
    const members = rustItems(body);
    namesAround ??= namesOf(items);
    return [{ ...region, names: { around: namesAround, own: namesOf(members), imports: importsOf(members) } }];
  });
}

function testsOf(item: RustItem, around: Surroundings): InlineTest[] {
  const { keyword, body, start, end } = item;
  const inner = within(item, around);
  if (keyword === 'mod' && body) return rustItems(body).flatMap((member) => testsOf(member, inner));
  if (keyword === 'use' || item.tokens[0]?.text === 'extern') return [];
  const name = nameOf(item);
  const title = isTest(item) ? `the test \`${item.name}\`` : `the tests' \`${name}\``;
  const paths = item.attributes.filter((attribute) => attribute.startsWith('path '));
  const terms = [...new Set([...inner.conditions, ...paths])].sort().join();
  // A helper that comes to be shared has to become visible.
  const head = item.tokens[0]?.start ?? start;
  const code = around.source.slice(start, head) + around.source.slice(head, end).replace(VISIBILITY, '');
  const isHelper = !isTest(item) && !isMacroCall(item) && keyword !== 'mod';
  return [{ start, end, title, name, code: code.replace(PLAIN_CONDITION, ''), terms, isHelper }];
}

const within = ({ keyword, name, attributes }: RustItem, around: Surroundings): Surroundings => ({
  source: around.source,
  modules: keyword === 'mod' ? `${around.modules}::${name}` : around.modules,
  conditions: [...around.conditions, ...conditionsAmong(attributes)],
});

const conditionsAmong = (attributes: string[]): string[] =>
  attributes.filter((attribute) => attribute.startsWith('cfg (') && attribute !== 'cfg ( test )');

const isTest = ({ keyword, attributes }: RustItem): boolean =>
  keyword === 'fn' && attributes.some((attribute) => TEST_ATTRIBUTE.test(attribute));

const isMacroCall = ({ tokens }: RustItem): boolean => /^(\w+ :: )*\w+ ! [({[]( ;)?$/.test(sketch(tokens));

const holdsTest = (body: Token[] = []): boolean =>
  rustItems(body).some((item) => isTest(item) || (item.keyword !== 'fn' && holdsTest(item.body)));

const nameOf = ({ keyword, name, tokens }: RustItem): string =>
  keyword && keyword !== 'impl' ? `${keyword} ${name}` : `${tokens[0]?.text}${keyword ? '' : '!'}`;
