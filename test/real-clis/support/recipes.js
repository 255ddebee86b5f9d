import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectRoot, scratchFolder } from '../../support/scratch.js';
import { installed } from './environment.js';

const NODE = process.env.NODE_24 ?? process.execPath;

export const RECIPES = [
  {
    name: 'pi-local',
    program: 'pi',
    canRun: NODE !== process.execPath || Number.parseInt(process.versions.node, 10) > 22,
  },
  { name: 'gemini', program: 'gemini', canRun: true },
];

/** The whole environment of a user who has installed this one program, and has these variables. */
export function onlyProgram(program, variables, home = scratchFolder()) {
  const bin = join(home, '.local/bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(installed(program), join(bin, program));
  return { HOME: home, PATH: `${bin}:${dirname(NODE)}:/usr/bin:/bin`, ...variables };
}

/** The shipped file, with only its address changed, and the environment that goes with it. */
export function prepareRecipe({ name, program }, url) {
  const env = onlyProgram(program, program === 'gemini' && { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: url });
  const path = join(env.HOME, 'models.yaml');
  const shipped = readFileSync(join(projectRoot, `reference/models/${name}.yaml`), 'utf8');
  writeFileSync(path, shipped.replace('http://localhost:11434', url));
  return { path, env };
}
