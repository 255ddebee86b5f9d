import { tmpdir } from 'node:os';
import { createPrograms } from '../../adapters/processes/programs.ts';
import { hasOverlays as tryOverlays } from '../../adapters/sandbox/overlays.ts';
import { removeTrees } from '../../adapters/workspaces/removal.ts';
import { hasSandbox } from './sandbox.js';

const programs = createPrograms();

/** For `test.skipIf(!hasOverlays)`. */
export const hasOverlays =
  hasSandbox && (await tryOverlays(programs, process.env, tmpdir(), (name) => removeTrees(programs, tmpdir(), [name])));
