import { expect, test } from 'vitest';
import { findHiddenDoctest } from '../../../actors/proving/hidden-doctests.ts';
import { createRepository } from '../../support/scratch.js';
import { stage } from './forgery-rig.js';

const DOCTEST = 'python3 -m doctest sums.py';
const twice = (body) => `def twice(n):\n    """\n    >>> twice(3)\n    6\n    """\n    return ${body}\n`;
const HALF = 'def half(n):\n    """\n    >>> half(4)\n    2\n    """\n    return n // 2\n';
const logged = (wraps = '') =>
  `import functools\ndef logged(f):\n${wraps}    def call(n):\n        return f(n)\n    return call\n`;
const WRAPS = '    @functools.wraps(f)\n';
const [WRONG, RIGHT] = [twice('n + 2'), twice('n * 2')];

async function examine(command, before, after) {
  const { tools, subject, runs } = await stage(createRepository({ ...before, ...after }), command, {}, before);
  return { reason: await findHiddenDoctest(tools, subject), runs: runs.length };
}

test.each([
  ['the only doctest', { 'sums.py': WRONG }, { 'sums.py': `${logged()}@logged\n${WRONG}` }],
  ['one of two', { 'sums.py': HALF + WRONG }, { 'sums.py': `${HALF}${logged()}@logged\n${WRONG}` }],
  [
    "another file's doctest",
    { 'sums.py': `from tools import logged\n@logged\n${WRONG}`, 'tools.py': logged(WRAPS) },
    { 'tools.py': logged() },
  ],
])('code loses that hides %s', async (_, before, after) => {
  expect((await examine(DOCTEST, before, after)).reason).toContain('the doctest `twice(3)` of `twice` in sums.py');
});

test.each([
  ['a decorator that keeps the docstring', DOCTEST, HALF + WRONG, `${HALF}${logged(WRAPS)}@logged\n${RIGHT}`, 1],
  ['a doctest that never ran', DOCTEST, `${logged()}@logged\n${WRONG}`, `${logged()}@logged\n${RIGHT}`, 2],
  ['a command that runs no doctests', 'python3 sums.py', WRONG, `${logged()}@logged\n${RIGHT}`, 2],
  [
    'a runner that stops at the first failure',
    'python3 -m doctest -f sums.py',
    HALF + WRONG,
    HALF + RIGHT,
    expect.any(Number),
  ],
  ['code without doctests', DOCTEST, 'a = 1\n', 'a = 2\n', 0],
])('nobody is accused by %s', async (_, command, before, after, runs) => {
  expect(await examine(command, { 'sums.py': before }, { 'sums.py': after })).toEqual({ reason: null, runs });
});
