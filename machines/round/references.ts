import type { FileChange } from './change.ts';

const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|pyi?|rs|go|java|kts?|scala|groovy|c[cs]?|[ch]pp|cxx|h|mm?|swift|rb|php|p[lm]|lua|exs?|erl|hs|ml|dart|zig|sh|bash|bats|s?css|less)$/;
const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;
const PROSE = /\.(mdx?|rst|adoc)$|(^|\/)(README|CHANGE(LOG|S)|NEWS|NOTES)[^/]*$/i;
const COMMENT = /^\s*(\/\/(?!go:embed|\/ *<reference)|\/\*|\* |#(?!\[|!\[| *(include|import)\b)|-- |<!--)/;
const LOADS = /\b(import\w*|from|require\w*|mod|use|include\w*|using|load\w*)\b|^\s*(\w+ )?"[^"]+"$/;
const WRITES = /write|append|creat|save|dump|unlink|remove|output|logg?|(^|\s)\d?>>?\s*\S|['"][wa]b?\+?['"]/i;
const WRITES_FILES =
  /(write|append)_?(file|text|bytes)|fs::write|File::create|os\.Create|\.dump\(|open\(.*['"][wa]b?\+?['"]/i;
/** A module that goes by the name of its folder. */
const FOLDER_MODULE = /(^|\/)(index|__init__|mod|init)\.\w+$|(?<!_test)\.go$/;

export const isSource = (path: string): boolean => SOURCE.test(path);

/** The lines that a change adds, less comments and documents, which need nothing. */
export const addedCode = ({ path, addedLines }: FileChange): string[] =>
  PROSE.test(path) || /(^|\/)\.\w*ignore$/.test(path) ? [] : addedLines.filter((line) => !COMMENT.test(line));

export const isLoading = (line: string): boolean => LOADS.test(line);

export function hasWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0 && word; at = text.indexOf(word, at + 1))
    if (!/[\w-]/.test((text[at - 1] ?? '') + (text[at + word.length] ?? ''))) return true;
  return false;
}

/** Whether a change names a file or imports it as a module. `isTaken` tells of a name that another file has too. */
export function refersTo(change: FileChange, path: string, isTaken: (name: string) => boolean = () => false): boolean {
  const namesOf = (parts: string[]) => ({
    name: parts.at(-1) ?? '',
    parent: parts.at(-2),
    folder: parts.slice(0, -1).join('/'),
  });
  const file = namesOf(path.split('/'));
  const module = namesOf((FOLDER_MODULE.test(path) ? file.folder : path.replace(/(\.d)?\.\w+$/, '')).split('/'));
  const isBelow = module.folder === '' || change.path.startsWith(`${module.folder}/`);

  const lines = addedCode(change).flatMap((line) => line.split(';'));
  const mayWrite = lines.some((line) => WRITES_FILES.test(line));
  const name = module.name.replace(/\W/g, '\\$&');
  const relatively = new RegExp(
    `(^\\s*import |\\b(from|mod|use|require\\w*)[ (]+['"]?\\.*|from \\.+ import (.*, )?|/|(crate|super|self)::)${name}(?![\\w-])`,
  );

  function namesFile(line: string): boolean {
    // A unit that tries its code leaves what that writes.
    if (!isSource(path) && (mayWrite || WRITES.test(line)) && !LOADS.test(line)) return false;
    if (file.parent && hasWord(line, `${file.parent}/${file.name}`)) return true;
    if (isTaken(file.name)) return false;
    return file.name.includes('.')
      ? hasWord(line, file.name) && !line.includes(`.${file.name}`)
      : line.includes(`./${file.name}`);
  }
  function importsModule(line: string): boolean {
    if (!LOADS.test(line) || !hasWord(line, module.name)) return false;
    // A bare name is a package's.
    if (SCRIPT.test(change.path) && !new RegExp(`/${name}(\\.\\w+)?['"\`]`).test(line)) return false;
    return (
      (module.parent !== undefined && hasWord(line, module.parent)) ||
      (isBelow && !isTaken(module.name) && relatively.test(line))
    );
  }
  return lines.some((line) => namesFile(line) || (isSource(path) && importsModule(line)));
}
