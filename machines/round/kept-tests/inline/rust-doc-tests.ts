import type { Token } from '../reading/tokens.ts';
import { type Line, lineStartAt, linesOf, PROBE, type Region } from './region.ts';

const DOC_COMMENT = /^\/(\/\/(?!\/)|\/!|\*\*(?![*/])|\*!)/;
const MARGIN = /^\s*(\/\/[/!]|\*(?=\s|$))?/;
const FENCE = /^\s*(`{3,}|~{3,})([^`]*)$/;
const RUNS = /^(rust|should_panic|no_run|compile_fail|test_harness|standalone_crate|edition\d+|ignore-.*|E\d+)$/;
const DOC_PROBE = `\n/// \`\`\`\n/// assert_eq!("".len(), ${PROBE.outcome});\n/// \`\`\`\n#[cfg(doctest)]\npub fn ${PROBE.name}() {}\n`;

interface DocLine extends Line {
  /** The line without its comment signs. */
  content: string;
}

export const rustDocTests = (source: string, tokens: Token[]): Region[] =>
  docComments(source, tokens).flatMap((lines) => examplesIn(source, lines));

function docComments(source: string, tokens: Token[]): DocLine[][] {
  const comments: DocLine[][] = [[]];
  for (const token of tokens) {
    if (token.kind !== 'comment') {
      if (comments.at(-1)?.length) comments.push([]);
    } else if (DOC_COMMENT.test(token.text)) {
      for (const line of linesOf(source, token))
        comments.at(-1)?.push({ ...line, content: line.text.replace(MARGIN, '') });
    }
  }
  return comments;
}

function examplesIn(source: string, lines: DocLine[]): Region[] {
  const regions: Region[] = [];
  for (let at = 0; at < lines.length; at++) {
    const [, fence, info = ''] = FENCE.exec(lines[at]?.content ?? '') ?? [];
    const first = at;
    if (fence) {
      do at++;
      while (at < lines.length && !lines[at]?.content.trim().startsWith(fence));
      const words = info.split(/[\s,]+/).filter(Boolean);
      if (words.includes('ignore') || !(words.includes('rust') || words.every((word) => RUNS.test(word)))) continue;
      const terms = words.filter((word) => word !== 'rust' && RUNS.test(word)).sort();
      regions.push(example(source, lines.slice(first, at + 1), lines.slice(first + 1, at), terms.join()));
    } else if (isIndented(lines[at]) && !lines[at - 1]?.content.trim()) {
      while (isIndented(lines[at + 1]) || (lines[at + 1]?.content.trim() === '' && isIndented(lines[at + 2]))) at++;
      const block = lines.slice(first, at + 1);
      // The paragraphs of a list are indented too.
      if (block.some(({ content }) => /^\s*assert\w*!/.test(content))) regions.push(example(source, block, block, ''));
    }
  }
  return regions;
}

const isIndented = (line: DocLine | undefined): boolean => /^ {5,}\S/.test(line?.content ?? '');

function example(source: string, whole: DocLine[], body: DocLine[], terms: string): Region {
  const [first, last] = [whole[0], whole.at(-1)] as [DocLine, DocLine];
  const start = first.end - first.content.length;
  const lines = body.map(({ content }) => content.trim().replace(/^#( |$)/, ''));
  const telling = lines.find((line) => line.includes('assert')) ?? lines.at(-1);
  return {
    start,
    end: last.end,
    place: '',
    margin: source.slice(lineStartAt(source, start), start),
    standIn: '',
    probe: DOC_PROBE,
    tests: [
      {
        start,
        end: last.end,
        title: `the doc test with \`${telling}\``,
        name: 'doc test',
        code: lines.join('\n'),
        terms,
      },
    ],
  };
}
