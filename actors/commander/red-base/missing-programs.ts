import type { Lack } from '../../../machines/commander/soundness/lacks.ts';
import { folderOf, lastPartOf, nearestPath } from '../../../machines/commander/soundness/nearest-path.ts';
import { isDependencyList } from '../../../machines/round/lockfiles.ts';
import { isTestFile } from '../../../machines/round/test-conventions.ts';
import type { Situation } from './situation.ts';

/** Either lets owned code define a command. */
const FINDS_OWN_COMMANDS = /\bPATH=|(?:^|[;&|(]|\bthen|\bdo)\s*(?:\.|source)\s+(?!\S*activate\b)\S/m;
const PYTEST_SETTINGS = ['pytest.ini', 'pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini'];
const LOADS_PLUGINS = /pytest_plugins|pytest_addoption|pytest11|[\s"']-p (?!no:)/i;
const MAKEFILES = ['Makefile', 'makefile', 'GNUmakefile'];

/** `isFatal` says that the command's own exit code agrees. */
export async function missingProgram(at: Situation, { name, by }: Lack, isFatal: boolean): Promise<string | undefined> {
  if (!isFatal && (!at.words.includes(name) || at.text.includes('||'))) return undefined;
  const script = by && at.committed(by);
  if (by && (!script || at.mayWrite(script))) return undefined;
  const makefiles = /\bmake\b/.test(at.text) ? MAKEFILES : [];
  if (makefiles.flatMap(at.placesOf).some((path) => at.exists(path) && at.mayWrite(path))) return undefined;
  if (FINDS_OWN_COMMANDS.test(`${at.text}\n${await at.readAll([script ?? '', ...makefiles])}`)) return undefined;
  if (!at.words.includes(name) && !script && makefiles.length === 0 && at.files.some(isOwnedScript(at)))
    return undefined;
  const mayDeclare = at.plan.setup && at.placesOf('package.json').some((path) => at.exists(path) && at.mayWrite(path));
  if (mayDeclare && /\b(?:npm|pnpm|yarn|npx)\b/.test(at.text)) return undefined;
  return `names a program that is not found: ${name}. Mend the command, or install the program in "setup" (--setup).`;
}

/** Where the shell does not say who asked, it may have been such a file. */
const isOwnedScript = (at: Situation) => (file: string) => /\.\w*sh$/.test(file) && at.mayWrite(file);

export function notExecutable(at: Situation, { name, by }: Lack, isFatal: boolean): string | undefined {
  const [path, script] = [at.committed(name), by && at.committed(by)];
  if (!isFatal || (path && at.mayWrite(path)) || (script && at.mayWrite(script))) return undefined;
  if (!path && (!at.isNamed(name) || at.hasSteps)) return undefined;
  return path
    ? `cannot run ${path}, which is not executable as it is committed. Run "chmod +x" and "git add --chmod=+x" on it and commit that, or put its interpreter in front, as in "sh ${name}".`
    : `cannot run ${name}, which is not an executable program. Mend the command.`;
}

export function missingScript(at: Situation, { name }: Lack): string | undefined {
  // Which package a command ends up in, as with `npm test -w b`, is not worked out.
  if (listsPackage(at) || !at.words.includes(name)) return undefined;
  const nearest = nearestPath(name, Object.keys(at.scripts))?.path;
  return `calls the script "${name}", which the committed package.json does not have.${nearest ? ` The nearest is "${nearest}".` : ''} Correct the name, or commit the script.`;
}

export async function missingWorkspace(at: Situation, { name }: Lack): Promise<string | undefined> {
  const folders = at.files.filter((file) => file.endsWith('/package.json')).map(folderOf);
  const siblings = [...(await at.readAll(['package.json'])).matchAll(/"([\w./-]+)\/\*+"/g)].flatMap(([, parent]) =>
    at.placesOf(`${parent}/${lastPartOf(name)}`),
  );
  const ownsManifest = (place: string) => at.phases.some((phase) => at.rulesOf(phase).owns(`${place}/package.json`));
  // Units may write the package, or give one that name.
  const places = [
    ...siblings,
    ...at.placesOf(name),
    ...(at.isMentioned(lastPartOf(name)) ? [...folders, ...at.bases] : []),
  ];
  if (listsPackage(at) || !at.text.includes(name) || places.some(ownsManifest)) return undefined;
  const nearest = nearestPath(lastPartOf(name), folders.map(lastPartOf))?.path;
  const folder = folders.find((each) => lastPartOf(each) === nearest);
  return `names the workspace "${name}", which is not in the repository.${folder ? ` The nearest is ${folder}.` : ''} Correct the name, or list its package.json in "owns".`;
}

/** An option of the runner itself. Only pytest takes more from the project's code. */
export async function unknownOption(at: Situation, { name, words }: Lack): Promise<string | undefined> {
  if (!at.words.some((word) => word.split('=')[0] === name) || listsPackage(at)) return undefined;
  if (words.includes('unrecognized arguments')) {
    const plugins = at.files.filter((file) => lastPartOf(file) === 'conftest.py');
    const settings = await at.readAll([...plugins, ...PYTEST_SETTINGS]);
    const mayAdd =
      at.hasHarness ||
      at.bases.some((base) => lastPartOf(base) === 'conftest.py') ||
      LOADS_PLUGINS.test(`${at.text}\n${settings}`);
    const mayInstall = at.plan.setup && at.files.some((file) => isDependencyList(file) && at.mayWrite(file));
    if (mayAdd || mayInstall) return undefined;
  }
  return `has the option ${name}, which its runner does not know, so no test runs. Correct it, or have "setup" install the plugin or version that has it.`;
}

const listsPackage = (at: Situation): boolean =>
  at.bases.some((base) => lastPartOf(base) === 'package.json' && at.isListed(base));

export async function missingTarget(at: Situation, { name }: Lack): Promise<string | undefined> {
  // Make has rules of its own for a program that has one source file.
  const sources = ['.c', '.cc', '.cpp', '.sh'].flatMap((ending) => at.placesOf(name.replace(/\.\w+$/, '') + ending));
  const mayHaveSource = sources.some(
    (path) => at.isListed(path) || (at.mayWrite(path) && !isTestFile(path) && at.isMentioned(lastPartOf(name))),
  );
  const makefile = await at.readAll(MAKEFILES);
  const isComputed =
    /^(?:[^\s#:=]*%[^:=]*|\$\([^:=]*):(?!=)/m.test(makefile) &&
    (/[/.]/.test(name) || /^[\w-]*%[\w-]*:/m.test(makefile));
  const isOwned = at.files.some(
    (file) => /(^|\/)(?:\w*[Mm]akefile|[^/]+\.mk|CMakeLists\.txt)$/.test(file) && at.mayWrite(file),
  );
  if (isOwned || mayHaveSource || isComputed || MAKEFILES.flatMap(at.placesOf).some(at.isListed)) return undefined;
  const targets = [...makefile.matchAll(/^(\w[\w./-]*) *:(?!=)/gm)].map(([, target = '']) => target);
  const nearest = nearestPath(name, targets)?.path;
  return `asks make for "${name}", which is no target of the committed Makefile.${nearest ? ` The nearest is "${nearest}".` : ''} Correct the name, commit the target, or list the Makefile in "owns".`;
}
