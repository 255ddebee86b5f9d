import { orUndefined } from '../../errors/or-undefined.ts';
import { addressesIn, registriesInSetting } from './registries.ts';
import { FORMATS } from './settings/formats.ts';

type Reader = (text: string) => string[];

const settings =
  (format: keyof typeof FORMATS, keys = /^/): Reader =>
  (text) => {
    const found: string[] = [];
    orUndefined(() =>
      FORMATS[format](text, (key, value) => void (keys.test(key) && found.push(...registriesInSetting(key, value)))),
    );
    return found;
  };

// Lock files are large and regular, and also name homepages and sponsors.
const matches =
  (pattern: RegExp): Reader =>
  (text) =>
    [...new Set(text.replace(/^\s*(#|\/\/).*$/gm, '').match(pattern))].flatMap((part) =>
      addressesIn(part.replaceAll('\\:', ':')),
    );

const READERS: [name: RegExp, read: Reader][] = [
  [/^\.npmrc$/, settings('ini')],
  [/^\.yarnrc$/, settings('yarn')],
  [/^(\.yarnrc\.yml|pnpm-workspace\.yaml|\.condarc)$/, settings('yaml')],
  [/^environment\.ya?ml$/, settings('yaml', /^channels$/)],
  [/^(bunfig\.toml|uv\.toml|Pipfile)$/, settings('toml')],
  [/^config(\.toml)?$/, settings('toml', /^(registries|source)\./)],
  [/^pyproject\.toml$/, settings('toml', /^tool\.(uv|(poetry|pdm)\.source)\./)],
  [/^(pom|settings)\.xml$/, settings('xml', /(?<!distributionManagement)\.(repository|pluginRepository|mirror)\.url$/)],
  [/^(package-lock\.json|npm-shrinkwrap\.json|yarn\.lock)$/, matches(/\bresolved"?:? "[^"/]*\/\/[^"/]*/g)],
  [/^pnpm-lock\.yaml$/, matches(/\btarball: [^\s/]*\/\/[^\s/}]*/g)],
  [
    /^(Cargo|uv|poetry|pdm)\.lock$/,
    matches(/\b(source|registry|url|git) = "(?!registry\+https:\/\/github\.com\/rust-lang\/)[^"/]*\/\/[^"/]*/g),
  ],
  [/(requirements|constraints).*\.(txt|in)$/, matches(/(^|\s)(-i|-f|--(extra-)?index-url|--find-links|@)[ =]*\S+/gm)],
  [/^Gemfile(\.lock)?$/, matches(/^\s*(source|remote:) \S+/gm)],
  [/\.gradle(\.kts)?$/, matches(/\bmaven\s*(\(|\{[^{}]*?\b(url|setUrl))[^"'\n]*["'][^"']+/g)],
  [/^(gradle|maven)-wrapper\.properties$/, matches(/^(distribution|wrapper)Url=\S+/gm)],
];

/** What reads the registries, as `host:port`, that a project's file names. Undefined for a file that names none. */
export function registryReaderFor(path: string): Reader | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (/^config(\.toml)?$/.test(name) && !/(^|\/)\.cargo\/[^/]+$/.test(path)) return undefined;
  if (/(^|\/)(node_modules|fixtures|__fixtures__|testdata)\//.test(path)) return undefined;
  return READERS.find(([pattern]) => pattern.test(name))?.[1];
}
