import { test } from 'vitest';
import { commanderMachine } from '../../../machines/commander/machine.ts';
import { proveInParts } from '../../support/graph.js';
import { checkLaw } from './law.js';
import { parts, smooth } from './model.js';

const transitions = new URL('transitions.txt', import.meta.url);

test('on every path phases keep their order, four squads run at most, and only an approved, gated, granted tree is committed', () => {
  proveInParts(commanderMachine, { ...smooth, transitions, check: checkLaw }, parts);
});
