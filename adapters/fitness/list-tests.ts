import { KEPT } from './report-folder.ts';

/**
 * Loaded into each Node program of a check, since no variable makes jest or vitest name their tests. It changes only
 * those two, and leaves the environment before any test starts. vitest's flag would replace the project's reporters,
 * so it is added only where the project cannot have any.
 */
export const LIST_TESTS = String.raw`const fs = require('fs');
const path = require('path');
const [, program = '', ...words] = process.argv;
const runner = /(?:\.bin|jest(?:-cli)?\/bin|vitest)\/(jest|vitest)(?:\.m?js)?$/.exec(program);
const has = (pattern) => words.some((word) => pattern.test(word));

function maySetReporters(folder) {
  const settings = fs.readdirSync(folder).filter((name) => /^vite(?:st)?\.config\./.test(name));
  const mayHave = (name) => {
    const text = fs.readFileSync(path.join(folder, name), 'utf8');
    return /reporter|mergeConfig|\.\.\.(?!\w*[dD]efault)|require\(|from ['"]\./.test(text) || !/export default (?:defineConfig\()?\{/.test(text);
  };
  return settings.length > 0 ? settings.some(mayHave) : folder !== path.dirname(folder) && maySetReporters(path.dirname(folder));
}

if (runner) {
  const { CAMPAIGN_NODE_OPTION: own, NODE_OPTIONS: options = '' } = process.env;
  process.env.NODE_OPTIONS = options.replace(own, '').trim();
  if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
  try {
    if (runner[1] === 'jest' && !has(/verbose/)) {
      fs.writeFileSync(path.join(__dirname, '${KEPT.jestMark}'), '');
      process.argv.splice(2, 0, '--verbose=true');
    }
    const isOtherwiseSet = has(/^(?:--reporter|--config|--root|-[cr]$|--$|(?:bench|list|init)$)/);
    if (runner[1] === 'vitest' && !isOtherwiseSet && !maySetReporters(process.cwd())) process.argv.push('--reporter=verbose');
  } catch {}
}
`;
