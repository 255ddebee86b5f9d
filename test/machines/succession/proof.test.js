import { test } from 'vitest';
import { successionMachine } from '../../../machines/succession/machine.ts';
import { proveInParts } from '../../support/graph.js';
import { settlement } from './law.js';
import { parts, shared } from './model.js';

const transitions = new URL('transitions.txt', import.meta.url);

test('on every path a run gets the grade, the frontier and the one successor that the law gives it', () => {
  proveInParts(successionMachine, { ...shared, transitions, law: settlement }, parts);
});
