import { dirname, isAbsolute, join } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { findProgram } from '../../processes/find-program.ts';
import { accountHome, namesIn, statOf, trace, traceAhead } from '../parts/paths.ts';
import { type Places, placesOf } from '../parts/places.ts';
import type { Provision, Subject } from '../parts/provision.ts';
import { createInstallations } from './installations.ts';
import { scriptsKeptFrom } from './kept-scripts.ts';
import { type Loans, loansOf } from './loans.ts';
import { maskSecrets } from './masks.ts';
import { type ProjectFiles, projectFilesOf } from './project.ts';
import { foldersMovedBy, type SettingsFile, settingsOf } from './settings/user-settings.ts';
import { projectsInSystem, SYSTEM_FOLDERS, socketPaths, systemSecrets, TEMPORARY_FOLDERS } from './system.ts';
import { INSTALLED, WORKING_FOLDERS } from './toolchains.ts';
import { codeInVariables, pathsInVariables, toolchainsInVariables } from './variables.ts';
import { createSandboxView, type SandboxView } from './view.ts';
import { inEveryWorktree } from './worktrees.ts';

// Links to places that are private anyway, or into them.
const SYSTEM_LINKS = ['/var/run', '/var/lock'];
const ALWAYS_OWN = ['/dev', '/proc', '/run', '/tmp'];
const CROWDED = [
  ...['/home', '/root', '/mnt', '/media', '/srv', '/run', '/var/lib', '/dev/shm', ...TEMPORARY_FOLDERS, '$TMPDIR'],
  ...['$HOME/.local', '$XDG_CACHE_HOME', '$XDG_CONFIG_HOME', '$XDG_DATA_HOME', '$XDG_STATE_HOME'],
  ...['$CARGO_HOME', '$GOPATH', '$GRADLE_USER_HOME', '$MISE_DATA_DIR'],
];

/** All that is decided about a job's files. Working it out changes nothing on disk. */
export interface Layout {
  view: SandboxView;
  places: Places;
  projectFiles: ProjectFiles;
  /** The job's own folders that have to exist. */
  folders: string[];
  /** Files that the job gets a copy of. */
  settings: SettingsFile[];
  loans: Loans;
  /** What a toolchain leads to, and is kept back because it may hold a secret. */
  suspected: string[];
}

export function layoutOf(subject: Subject, provisions: Provision[]): Layout {
  const { command, confinement, inherited, home } = subject;
  const { env, cwd, argv } = command;
  const real = (path: string): string => traceAhead(path).path;
  const homes = [...new Set([home, inherited.HOME, accountHome()].flatMap((path) => (path ? real(path) : [])))].filter(
    (path) => !SYSTEM_FOLDERS.some((folder) => isWithin(folder, path)) && !/^\/usr\/s?bin$/.test(path),
  );
  const readable = [...confinement.readable, ...provisions.flatMap((part) => part.readable ?? [])];
  const granted = [...confinement.writable, ...readable].map(real);
  const sockets = socketPaths().filter((socket) => !granted.some((path) => isWithin(real(socket), path)));
  const view = createSandboxView(SYSTEM_FOLDERS, {
    private: [...homes, ...projectsInSystem(confinement.hidden)],
    hidden: [...systemSecrets(), ...sockets, ...inEveryWorktree([subject.folder, ...confinement.hidden])],
    readable: readable.flatMap((path) => partsToShow(path, homes)),
    writable: confinement.writable,
    sealed: confinement.sealsFolder ? real(cwd) : undefined,
  });

  const settings = settingsOf(subject);
  const places = placesOf(subject, foldersMovedBy(settings, home));
  const folders = [...homes, ...places('$HOME', ...TEMPORARY_FOLDERS, '$TMPDIR')].flatMap((path) =>
    view.kindOf(path) === 'private' ? view.follow(path) : [],
  );
  for (const path of [...homes, ...places('$TMPDIR', ...TEMPORARY_FOLDERS, ...WORKING_FOLDERS)]) view.makePrivate(path);
  for (const path of SYSTEM_LINKS) view.follow(path);

  const programs = [argv[0] ?? '', ...provisions.flatMap((part) => part.programs ?? [])].flatMap(
    // An interpreter's script need not be executable.
    (name) => findProgram(name, env.PATH, cwd) ?? (isAbsolute(name) && statOf(name)?.isFile() ? name : []),
  );
  const { wrappers, withCredentials } = scriptsKeptFrom(subject, programs);
  const scripts = [...wrappers, ...withCredentials];
  const installations = createInstallations(view, home, [...homes, ...places(...CROWDED).map(real)], scripts);
  const projectFiles = projectFilesOf(subject);
  const loans = loansOf({ subject, view, places, projectFiles, installations });
  for (const path of [cwd, '/etc/resolv.conf', ...places(...INSTALLED)]) installations.show(path);
  for (const path of places('$HOME/.local/lib')) installations.addCodeFolder(path);
  installations.showSearchPath(env.PATH);
  for (const path of [...toolchainsInVariables(env), ...settings.flatMap(({ paths }) => paths)])
    installations.showNamed(path);
  for (const program of programs) installations.showProgram(program);
  const searched = codeInVariables(env);
  for (const path of pathsInVariables(env)) installations.showLookedUp(path, searched.includes(path));
  const besideCode = installations.showCode();
  for (const path of scripts) view.withhold(path);
  const known = new Set(settings.map(({ path }) => real(path)));
  const masks = maskSecrets(view, subject, installations.isOwn);
  const found = masks.settings.filter(({ path }) => !known.has(path));
  for (const { path } of settings) if (view.kindOf(dirname(path)) === 'private') view.makePrivate(dirname(path));
  return {
    view,
    places,
    projectFiles,
    folders: /private|hidden/.test(view.kindOf(cwd)) ? [...folders, view.follow(cwd)] : folders,
    // A file that was listed by name is given as it is.
    settings: [...settings, ...found].filter(
      ({ path }) => !granted.includes(real(path)) && view.kindOf(dirname(path)) !== 'hidden',
    ),
    loans,
    suspected: [...withCredentials, ...masks.hiddenWhole, ...besideCode],
  };
}

/** A listed home stays writable for tools, and keeps its dotfiles back. A listed `/` leaves the job its own folders. */
function partsToShow(listed: string, homes: string[]): string[] {
  const folder = traceAhead(listed).path;
  if (folder !== '/' && !homes.includes(folder)) return [listed];
  return namesIn(folder)
    .filter((name) => !name.startsWith('.'))
    .map((name) => join(folder, name))
    .filter((path) => trace(path)?.path === path && ![...homes, ...ALWAYS_OWN].includes(path));
}
