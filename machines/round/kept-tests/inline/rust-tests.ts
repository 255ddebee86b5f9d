import { sketch } from '../reading/part.ts';
import { RUST } from '../reading/syntax.ts';
import { nest, type Token, tokenize } from '../reading/tokens.ts';
import type { InlineTest, Region } from './region.ts';
import { rustDocTests } from './rust-doc-tests.ts';
import { innerAttributes, type RustItem, rustItems } from './rust-items.ts';
import { importsOf, namesOf } from './rust-names.ts';

const TEST_ATTRIBUTE = /^(\w+ :: )*(test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)( \(|$)/;
const ONLY_FOR_TESTS = /^cfg \( (test|all \( ((\w+( = \S+)?|\w+ \( .* \)) , )*test( , .*)? \)) \)$/;
/** It makes no difference to a test whether this is on it or on its module. */
const PLAIN_CONDITION = '#[cfg(test)]';

interface Surroundings {
  source: string;
  modules: string;
  conditions: string[];
}

export function rustTests(source: string): Region[] {
  const tokens = tokenize(source, RUST);
  const file = nest(tokens);
  const regions = regionsIn(file, { source, modules: '', conditions: conditionsAmong(innerAttributes(file)) });
  const isOutside = ({ start }: Region): boolean =>
    !regions.some((region) => region.start <= start && start < region.end);
  return [...regions, ...rustDocTests(source, tokens).filter(isOutside)];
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
    const region = { start, end, place: `${around.modules} ${nameOf(item)}`, tests: testsOf(item, around), standIn };
    if (keyword !== 'mod' || !body) return [region];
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
  return [{ title, name, code: around.source.slice(start, end).replace(PLAIN_CONDITION, ''), terms }];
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
