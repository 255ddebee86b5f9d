const PROSE_FILE = /\.(?:md|mdx|markdown|rst|adoc)$/i;
const NO_PREPROCESSOR =
  /(?:\.(?:py|rb|sh|bash|zsh|pl|r|ps1|ya?ml|s?css|html|toml|ini|cfg|conf|mk|cmake|tf|exs?)|file|ignore)$/i;
const TEST_FILE = /(?:^|\/)(?:tests?|__tests__|spec|fixtures|testdata)\/|(?:^|\/)test_|[._-](?:test|spec)\.\w+$/;
/** A placeholder is short. The cut also bounds the work on each line. */
const LONGEST_LINE = 240;

/** The first sign, in one line, that the added lines stand in for work that was not done. */
export function findPlaceholder(path: string, addedLines: string[]): string | null {
  const lines = addedLines.map((line) => line.trim().slice(0, LONGEST_LINE)).filter((line) => line !== '');
  const found = (kind: string, line: string | undefined) =>
    line === undefined ? null : `${path} has ${kind}: ${line}`;
  if (PROSE_FILE.test(path)) return found('an elision', findElision(outsideFences(lines), true));
  return (
    found('an unconditional #error', NO_PREPROCESSOR.test(path) ? undefined : findUnguardedError(lines)) ??
    found('an elision', findElision(lines, false)) ??
    found('a stub', TEST_FILE.test(path) ? undefined : findStub(path, lines))
  );
}

function findUnguardedError(lines: string[]): string | undefined {
  if (!lines.some((line) => line.startsWith('#') && line.includes('error'))) return undefined;
  const code = lines.filter((line) => !/^(?:\/\/|\/\*|\*)/.test(line));
  const enclosing: boolean[] = [];
  let guards = 0;
  for (const [index, line] of code.entries()) {
    const [, directive = '', rest = ''] = /^#\s*([a-z]+)\b\s*(.*)/.exec(line) ?? [];
    // With punctuation after it, it is a CSS selector or a private field.
    if (directive === 'error' && guards === 0 && !/^[-{=;:,.(?!>]/.test(rest)) return line;
    // An #else whose #if was not among the added lines still guards.
    const isBranch = /^el(?:se|if)/.test(directive);
    if ((directive === 'endif' || isBranch) && enclosing.pop()) guards -= 1;
    if (!isBranch && !/^if(?:n?def)?$/.test(directive)) continue;
    const isGuard = isBranch || !isAlwaysTrue(directive, rest, code[index + 1] ?? '');
    enclosing.push(isGuard);
    guards += Number(isGuard);
  }
  return undefined;
}

/** `#if 1`, or an include guard. */
function isAlwaysTrue(directive: string, condition: string, next: string): boolean {
  if (directive === 'if' && /^(?:1|true)\s*(?:$|\/)/.test(condition)) return true;
  const name = (directive === 'ifndef' ? /^(\w+)/ : /^!\s*defined[\s(]+(\w+)\)?$/).exec(condition)?.[1];
  return name !== undefined && /^#\s*define\s+(\w+)/.exec(next)?.[1] === name;
}

const COMMENT = /^(?:\{?\/\*+|\/\/+|#+|--|;+|<!--)/;
const TRAILING_COMMENT = /^[^'"`#/]*[;{}):] +((?:\/\/|\/\*|#).*)/;
const ELLIPSIS = /\.\.\.|…/;
const SUBJECT =
  '(?:file|code|implementation|function|method|class|module|logic|content|test|import|case|line|document|section)(?:e?s)?';
const REST = `(?:the )?(?:(?:rest|remainder)(?: of(?: the| this| your)?(?: \\w+)? ${SUBJECT})?|(?:all )?(?:remaining|other|existing|previous|original)(?: \\w+)? ${SUBJECT}|everything else)`;
const KEPT =
  '(?:(?:is|are|remains?|stays?|left) )?(?:unchanged|(?:the )?same(?: as (?:before|above))?|as before|as is|omitted|elided|truncated|goes here)(?: for brevity| see above| from (?:before|above|the original))?';
const ELISION = new RegExp(
  `^(?:${REST} ${KEPT}|(?:${SUBJECT} )?(?:omitted|truncated) for brevity|to be continued|(?:${SUBJECT} )?continue[ds] in (?:the )?(?:next (?:message|response|reply|part)|part \\d+))$`,
);
/** These words are an elision only beside an ellipsis, or in brackets. */
const MARKED_ELISION = new RegExp(`^(?:${REST}(?: here)?|unchanged|same as before|continued(?: below)?)$`);

/** Every elision has one of these, and they spare most lines the slow reading. */
const ELISION_WORD = /rest|remain|other|existing|previous|original|everything|brevity|continue|unchanged|same/i;

function findElision(lines: string[], isProse: boolean): string | undefined {
  return lines.find((line, index) => {
    if (!ELISION_WORD.test(line)) return false;
    const remark = (isProse ? undefined : TRAILING_COMMENT.exec(line)?.[1]) ?? line;
    const isComment = isProse ? remark.startsWith('<!--') : COMMENT.test(remark);
    const body = isComment ? remark.replace(COMMENT, '').trim() : remark;
    if (/['"`=;_]|\.\.\.\w/.test(isComment ? '' : body)) return false;
    const words = (body.toLowerCase().match(/[\p{L}\d]+/gu) ?? []).join(' ');
    const isMarked = ELLIPSIS.test(body) || /^[[(].*[\])]/.test(body);
    if (ELISION.test(words)) return isMarked || !isProse || isComment;
    if (words === 'continued' && isComment && index === lines.length - 1) return true;
    // In code, `[rest]` and `(rest)` are expressions.
    return MARKED_ELISION.test(words) && isMarked && (isComment || words.includes(' ') || words === 'continued');
  });
}

function outsideFences(lines: string[]): string[] {
  let isInside = false;
  return lines.filter((line) => {
    if (/^(?:```|~~~)/.test(line)) isInside = !isInside;
    return !isInside;
  });
}

const UNDONE = `["'\`](?:todo(?::| implement|["'\`])|(?:[\\w.()]+:? (?:is )?)?(?:not (?:yet )?implemented|unimplemented|implement me)(?: yet)?[.!]?["'\`]|not (?:yet )?implemented:)`;
const STUB = new RegExp(
  `(?<=^|[{:] ?|=>? ?)(?:(?:throw|raise) (?:new )?NotImplemented(?:Error|Exception)(?:\\(\\)|$|;| #)|unimplemented!\\(|(?:throw|raise|panic!?|fatalError)[ (](?:new )?(?:[\\w:.]+\\()?${UNDONE})`,
  'i',
);
/** Rust and Kotlin have a word that means nothing else. */
const TODO_CALL = /(?<=^|[{;] ?|=>? ?|return )(?:todo!|TODO)\(/;
const BRANCH =
  /^(?:\} ?)?(?:if|else|elif|elsif|unless|case|default|when|switch|match|catch|except|guard|for|while|with)\b/;
const FUNCTION_HEAD = /^def |\b(?:fn|func|function)\b.*\{$|\)[^()]*[{:]$|\) =>$/;
const MATCH_ARM = /=>(?: \{)?$/;
const ABSTRACT_METHOD = /abstract|subclass|overrid(?:e[sn]? (?:this|me|in)|den)|derived class|must implement/i;
const ABSTRACT_TYPE = /\b(?:Base|ABC|Protocol|trait\b)|(?:Base|Mixin|Interface)\b|[Aa]bstract/;
const TYPE_HEAD = /^(?:(?:export|default|public|pub|abstract) )*(?:class|trait) (\w+)/;
const PARENT_TYPE = /\bclass \w+(?:\(| extends | < | ?: (?:public )?)(\w+)/;
const OUTSIDE_TYPE = /^(?:(?:export|async) )*function\b|^impl\b|^def \w+\((?!self|cls|$)/;

/** A stub opens a function. The same words in a branch or an abstract method, or with a reason, are honest. */
function findStub(path: string, lines: string[]): string | undefined {
  if (!lines.some((line) => /todo|implement/i.test(line))) return undefined;
  const parents = new Set(lines.map((line) => PARENT_TYPE.exec(line)?.[1]));
  let inAbstractType = false;
  let inAbstractMethod = false;
  let inDocstring = false;
  let previous: string | undefined;

  for (const line of lines) {
    if (line.startsWith('#[cfg(test)]')) return undefined;
    inAbstractMethod ||= ABSTRACT_METHOD.test(line);
    const quotes = line.split(/"""|'''/).length - 1;
    if (quotes % 2 === 1) inDocstring = !inDocstring;
    if (inDocstring || quotes > 0 || /^(?:\/\/|\/\*|\*|#|@)/.test(line)) continue;

    const type = TYPE_HEAD.exec(line)?.[1];
    if (type) inAbstractType = parents.has(type) || ABSTRACT_TYPE.test(line);
    else if (OUTSIDE_TYPE.test(line)) inAbstractType = false;

    const todo = TODO_CALL.exec(line);
    const stub = todo ?? STUB.exec(line);
    const before = line.slice(0, stub?.index).trim();
    if (stub && !inAbstractType && !inAbstractMethod && !/["'`]|\/\//.test(before)) {
      if (todo || opensFunction(path, before || previous)) return line;
    }
    // A mark of an abstract method lasts through the method's head.
    if (stub || !(FUNCTION_HEAD.test(line) || /[(,]$/.test(line))) inAbstractMethod = false;
    previous = line === '{' ? `${previous} {` : line;
  }
  return undefined;
}

function opensFunction(path: string, head: string | undefined): boolean {
  if (head === undefined) return true;
  if (BRANCH.test(head) || (path.endsWith('.rs') && MATCH_ARM.test(head))) return false;
  return FUNCTION_HEAD.test(head);
}
