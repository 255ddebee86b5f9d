import { existsSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';

const explained = readFileSync(new URL('survivors.txt', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line && !line.startsWith('#'));

/** Each mutant that lived with no explanation, and each explanation, for a mutated or deleted file, that no mutant needs. */
export function complaintsAbout(mutants) {
  const files = new Set(mutants.map(({ fileName }) => relative('.', fileName)));
  const isAtStake = (file) => files.has(file) || !existsSync(file);
  const unused = explained.filter((line) => isAtStake(line.split(':')[0]));
  const complaints = [];
  for (const mutant of mutants.filter(({ status }) => status !== 'Killed')) {
    const line = describe(mutant);
    if (unused.includes(line)) unused.splice(unused.indexOf(line), 1);
    else complaints.push(`${mutant.status} at line ${mutant.location.start.line}:\n${line}`);
  }
  return [...complaints, ...unused.map((line) => `Explained, but no longer alive:\n${line}`)];
}

/** By its text, so that an explanation outlives a change of line numbers. */
function describe({ fileName, location: { start, end }, replacement }) {
  const lines = readFileSync(fileName, 'utf8')
    .split('\n')
    .slice(start.line - 1, end.line);
  const code = lines
    .with(-1, lines.at(-1).slice(0, end.column - 1))
    .join(' ')
    .slice(start.column - 1);
  const brief = (text) => text.replace(/\s+/g, ' ').replace(/(.{70}).{4,}/, '$1...');
  return `${relative('.', fileName)}: ${brief(code)} → ${brief(replacement)}`;
}
