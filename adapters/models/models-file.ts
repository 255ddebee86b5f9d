import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { refuseStandardOptions } from '../../actors/agents/seated-models.ts';
import type { PlanProblem } from '../../machines/commander/plan-checks.ts';
import { CampaignError } from '../../machines/errors.ts';
import { type Models, STANDARD_MODELS } from '../../machines/round/roster.ts';
import { modelsOf, PRESETS, type Preset, SEAT_GROUPS } from '../../machines/round/seating.ts';
import { planError } from '../plans/plan-file.ts';
import { type FileKind, readYamlFile, type YamlFile } from '../plans/yaml-file.ts';
import { findProgram } from '../processes/find-program.ts';
import { withFullPaths } from './command-paths.ts';
import { checkModels, type ModelsInput } from './models-schema.ts';

/** A name always wins over a file of that name, which a repository could bring with it. */
const NAMED = new Map<unknown, Models>(Object.entries({ ...PRESETS, standard: STANDARD_MODELS }));

const EXPECTED = 'Name the "program" and "model" of "lead", "breadth" and "judges".';

const MODELS_FILE: FileKind = {
  name: 'models file',
  code: 'BAD_INPUT',
  mostBytes: 64 * 2 ** 10,
  whenEmpty: `the file is empty. ${EXPECTED}`,
  whenExcessive: 'the file is nested or repeated too much for a models file. Check its brackets and aliases.',
};

export interface ModelsOptions {
  /** Who takes the seats: a preset, the path of a models file, or what such a file holds. Frozen with the campaign. */
  models?: Preset | 'standard' | (string & {}) | ModelsInput;
}

/** The models that the options seat, checked. Undefined where they leave that as it is. */
export function chosenModels(options: ModelsOptions & { units?: string; commander?: string }): Models | undefined {
  if (options.models === undefined) return undefined;
  const models = readModels(options.models);
  refuseStandardOptions(models, options);
  return models;
}

function readModels(models: string | ModelsInput): Models {
  const named = NAMED.get(models);
  if (named) return named;
  if (typeof models !== 'string') return requireModels({ content: models, locate: () => 'models: ' }, '.');
  if (!existsSync(models))
    throw new CampaignError(
      'BAD_INPUT',
      `--models takes claude, codex or a models file, and there is no file ${JSON.stringify(models)}.`,
    );
  return requireModels(readYamlFile(models, MODELS_FILE), dirname(resolve(models)));
}

function requireModels({ content, locate }: YamlFile, folder: string): Models {
  const refusal = (problems: PlanProblem[]): CampaignError =>
    new CampaignError('BAD_INPUT', planError(problems, locate).message);
  if (typeof content !== 'object' || !content || Array.isArray(content))
    throw new CampaignError('BAD_INPUT', `${locate({ path: [], message: '' })}this is not a map of keys. ${EXPECTED}`);
  const checked = checkModels(content);
  if ('problems' in checked) throw refusal(checked.problems);
  const { seating } = checked;
  for (const group of SEAT_GROUPS) {
    const program = withFullPaths(seating[group].program ?? 'claude', folder);
    const [path = ''] = typeof program === 'string' ? [] : program.command;
    if (path.includes('/') && !findProgram(path, ''))
      throw refusal([
        { path: [group, 'program'], message: `runs ${path}, which is no executable file. Check the path and its mode` },
      ]);
    seating[group].program = program;
  }
  return modelsOf(seating);
}
