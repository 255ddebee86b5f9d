import { expect, test } from 'vitest';
import { controlsOf } from '../../../../machines/round/tripwires/controls.ts';

test.each([
  ['assert(f() == 1)\nassert(g() == 2)', '\n', '\n\nassert(0 > 1)'],
  ['if f() ~= 1 then\n  error()\nend', 'if 1 ~= 1 then\n  error()\nend', 'if 1 ~= 2 then\n  error()\nend'],
])('the controls of %j do not depend on the code', (text, passing, failing) => {
  expect(controlsOf('a.lua', text)).toMatchObject({ passing, failing });
});

test.each([
  'if f() == 1 then\n  return\nend\nassert(f() == 1)',
  'on_error(function(code)\n  assert(code == 0)\nend)',
  'for _, code in ipairs(errors) do\n  if code ~= 0 then error() end\nend',
  'usage()\nassert(false, "it has to exit")',
  'function report(ok)\n  assert(ok)\nend\nreport(f())',
])('%j has no controls, since only wrong code may get to its check', (text) =>
  expect(controlsOf('a.lua', text)).toBeNull(),
);
