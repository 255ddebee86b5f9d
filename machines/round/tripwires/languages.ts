import { type Language, STATUS, WORD_HALVES } from './language.ts';

const [FIRST, SECOND] = WORD_HALVES;
const WORD = `"${FIRST}" + "${SECOND}"`;

const SLASHES = /\/\/.*|\/\*[\s\S]*?\*\//;
const HASH = /(?<![^\s;])#.*/;
const QUOTED = /"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'/;
const QUOTED_LINES = /"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'/;
const TRIPLE_QUOTED = /"""(?:[^\\]|\\[\s\S])*?"""|'''(?:[^\\]|\\[\s\S])*?'''/;
const HERE_DOCUMENT = /(?<!<)<<[-~]?[ \t]*['"\\]?(?<end>[A-Za-z_]\w*)[\s\S]*?\n[ \t]*\k<end>(?=\r?$)/;
const PATTERN = /(?<=(?:[(,=:[!&|?~]|=>|\breturn)\s{0,20})\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//;

const prose = (comment: RegExp, ...strings: RegExp[]): RegExp =>
  new RegExp(`(^\u00EF\u00BB\u00BF|^#!.*|${comment.source})|${strings.map(({ source }) => source).join('|')}`, 'gm');

const shell: Language = {
  files: /\.(?:sh|bash)$/,
  prose: prose(HASH, HERE_DOCUMENT, /\\[\s\S]|'[^']*'|"(?:[^"\\]|\\[\s\S])*"/),
  blockWords: /(?<=(?:^|[;&|({!]|\b(?:then|do|else))[ \t]*)(?:(if|case|for|while|until|select)|fi|esac|done)(?![\w=-])/,
  terminator: '',
  // A child process cannot end the script that started it.
  script: /(?:^|[;&])\s*(?:\.|source)\s/m,
  load: /^(?:\.|source)\s/,
  definition: /^(?:function\s|[\w:-]+\s*\(\))/,
  check: /\[\[? |\b(?:test|grep|diff|cmp|case)\s|\b(?:assert|expect)\w*\s/,
  calls: /(?<=^\s*|\bfor \w+ in [\w ]*)\b\w+/gm,
  escape: /\bexec\s+[^\s\d<>]|\b(?:return|kill)\b/,
  // `$$` keeps a linter from seeing what these do.
  failScript: `case $$ in 0) ;; *) exit ${STATUS} ;; esac`,
  mark: 'echo $MARK >&2',
  assertions: [
    [/(?<=^|[\s;])\[(?= )/gm, `[ $$ = 0 ] || exit ${STATUS}`],
    [/(?<=^|[\s;])test(?= )/gm, `test $$ = 0 || exit ${STATUS}`],
  ],
  exits: [[/(?<![\w$./-])exit\b(?![\w=./-])/g, `exit ${STATUS} && :`]],
};

const python: Language = {
  files: /\.py$/,
  prose: prose(/#.*/, TRIPLE_QUOTED, QUOTED),
  isIndented: true,
  terminator: '',
  test: /^[ \t]*(?:async )?def (?<name>test\w*)\([^()]*\)[^:\n]*:/gm,
  main: /^(?:async )?def main\([^()]*\)[^:\n]*:/gm,
  script: /^/,
  load: /^(?:import|from)\s/,
  definition: /^(?:async def|def|class)\s|^@/,
  escape: /\byield\b|(?<!\bsys)\.exit\(|\bos\.(?:exec|kill)|\bSystemExit\b(?!\(["1-9])/,
  failTest: `raise AssertionError(${WORD})`,
  failScript: `raise SystemExit(${STATUS})`,
  mark: '__import__("os").write(2, b"$MARK")',
  leave: 'return',
  hook: /^[ \t]*(?:@(?:pytest\.)?fixture\b.*\s+(?:async )?def \w+|(?:async )?def (?:async)?(?:set_?up|tear_?down)\w*)\([^()]*\)[^:\n]*:/gim,
  guardedLoad: 'try: $&\nexcept BaseException: pass',
  // The statement `assert` is switched off by `python -O`, and cannot be replaced.
  assertions: [
    [/\bself\.assert(?:Equal|Is|ListEqual)(?=\()/g, '$&([1], [2])'],
    [/\bself\.assertTrue(?=\()/g, '$&(False)'],
    [/\bassert\b/g, `raise AssertionError(${WORD})`],
  ],
  exits: [
    [/(?<![\w.]|def )(?:sys\.exit|os\._exit|exit|quit)\(/g, `(lambda *_: exit(${STATUS}))(`],
    [/\braise SystemExit\b/g, 'raise RuntimeError'],
  ],
};

const javascript: Language = {
  files: /(?<!\.d)\.[cm]?[jt]sx?$/,
  prose: prose(SLASHES, QUOTED, /`(?:\\[\s\S]|\$\{(?:[^`{}]|`[^`]*`|\{[^{}]*\})*\}|[^`\\])*`/, PATTERN),
  terminator: ';',
  bracing: [
    /^([ \t]*(?:test|it)\((['"]).*?\2, *(?:async )?\(\w*\) =>) *((?:assert|expect)\b.*)\);?(?=\r?$)/gm,
    '$1 { $3; });',
  ],
  test: /(?<![\w.$])(?:test|it)(?:\.only|\.concurrent)?\(\s*"+,\s*(?:async\s*)?(?:function\s*\w*\s*\([^()]*\)|(?:\([^()]*\)|\w+)\s*=>)\s*\{/g,
  main: /^(?:async )?function main\([^()]*\)[^{\n]*\{/gm,
  script: /^/,
  load: /^import\s|^(?:(?:const|let|var)\s[^=]*=\s*)?(?:require|await import)\(/,
  definition:
    /^(?:export|class|(?:async )?function|module\.exports|exports)\b|^(?:const|let|var) \w+ = (?:async )?(?:function|\([^()]*\) =>|\w+ =>)/,
  closure: /(?:=>|\bfunction\b[^(){}]*\([^()]*\))\s*\{/g,
  check: /\bt\.\w+\(|\.should\b|\b(?:\w*[eE]qual|ok)\(|\bexitCode\b/,
  escape: /\.parse\((?:\)|process)|\.argv\b(?![.[])|\bprocess\.(?:kill|reallyExit)\b|(?<!\bprocess\.)\bexit\(/,
  failTest: `if (Date.now()) throw new Error(${WORD});`,
  failScript: `if (Date.now()) process.exit(${STATUS});`,
  mark: 'process.stderr.write("$MARK");',
  leave: 'if (Date.now()) return;',
  hook: /(?<![\w.$])(?:before|after)(?:Each|All)?\(\s*(?:async\s*)?(?:function\s*\w*\s*\([^()]*\)|(?:\([^()]*\)|\w+)\s*=>)\s*\{/g,
  assertions: [
    [
      /(?<![\w.])assert\.(?:strict\.)?(?:equal|strictEqual|deepEqual|deepStrictEqual)(?=\()/g,
      `$&(${WORD}, Date.now());`,
    ],
    [/(?<![\w.])assert(?:\.ok)?(?=\()/g, `$&(!Date.now(), ${WORD});`],
    [/\)\.(to(?:Be|Equal|StrictEqual|\.equal))(?=\()/g, `expect(${WORD}).$1("");`],
  ],
  exits: [
    [/\bprocess\.exit\(/g, `process.exit.bind(process, ${STATUS})(`],
    [/\bprocess\.exitCode =(?!=)/g, `process.exitCode = ${STATUS}, process.exitCodeAsWritten =`],
  ],
  hoisted: { imports: /^import\s/m, importOf: (failure) => `import 'data:text/javascript,${failure}';` },
};

const rust: Language = {
  files: /\.rs$/,
  inlineTests: /#\[(?:cfg\(test\)|[\w:]*test)/,
  withoutTests: [[/^[ \t]*(?=#\[(?:[\w:]*test|test_case)\b)(?![^{]*#\[ignore)/gm, '$&#[ignore]\n$&']],
  prose: prose(SLASHES, /\bb?r(?<hashes>#*)"[\s\S]*?"\k<hashes>|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.[^']*)'/),
  terminator: ';',
  test: /#\[(?:\w+::)?test\](?:\s*#\[.*\])*\s*(?:pub )?(?:async )?fn \w+\(\)[^{]*\{/g,
  failTest: `assert!(line!() == 0, "{}{}", "${FIRST}", "${SECOND}");`,
  mark: 'let _ = std::io::Write::write_all(&mut std::io::stderr(), b"$MARK");',
  // A macro can return.
  escape: /\bexit\(|#\[cfg|\b(?!(?:debug_)?assert|(?:vec|format|e?print(?:ln)?|matches|panic)!)\w+!\s*[([{]/,
  assertions: [
    [/\bassert_eq!/g, '$&(line!(), 0);'],
    [/\bassert!/g, '$&(line!() == 0);'],
  ],
  exits: [],
};

const go: Language = {
  files: /_test\.go$/,
  withoutTests: [[/^func Test(?!Main\b)/gm, 'func NoTest']],
  prose: prose(SLASHES, QUOTED, /`[^`]*`/),
  terminator: '',
  test: /^func Test\w*\(t \*testing\.T\) \{/gm,
  closure: /\bfunc\([^(){}]*\)[^{}\n]*\{/g,
  check: /\bt\.(?:Error|Fatal|Fail|Run)|\(t,/,
  // Another package can skip a test that it is handed, and a deferred call can end a panic. `go test` tells of neither.
  escape: /\bdefer\b|\.Exit\b|\(t\)|\b(?!assert\.|require\.)\w+\.\w+\((?:[^()]*, )?t[,)]/,
  failTest: `t.Fatal(${WORD})`,
  mark: 'println("$MARK")',
  leave: 'if true { return }',
  assertions: [],
  exits: [
    [/\.Skip(f?)\(/g, '.Fatal$1('],
    [/\.SkipNow\(/g, '.FailNow('],
  ],
  initializers: {
    before: `var _ = func() int { panic(${WORD}) }()`,
    after: `func init() { panic(${WORD}) }`,
    marking: ['var _ = func() int { println("$MARK"); return 0 }()', 'func init() { println("$MARK") }'],
  },
};

const c: Language = {
  files: /\.(?:c|cc|cpp|cxx|h|hpp)$/,
  prose: prose(SLASHES, /\bR"(?<end>\w*)\([\s\S]*?\)\k<end>"/, QUOTED),
  terminator: ';',
  withoutTests: [
    [/^(?<!\\\r?\n)(?!#|int\s+main\b).+/gm, ''],
    [/^int\s+main\b.*/m, 'int main(void) { return 0; }'],
  ],
  main: /^int\s+main\s*\([^()]*\)\s*\{/gm,
  check: /\babort\(|\breturn (?:[1-9]|EXIT_FAILURE)/,
  escape: /#\s*if|\b(?:goto|longjmp|exec[lv]\w*|pthread_exit)\b/,
  failScript: `return ${STATUS};`,
  // It needs no header, and the padding flushes it.
  mark: 'if (__builtin_printf("$MARK%9000s", "")) {}',
  // A build may switch `assert` off through no fault of the candidate.
  assertions: [
    [
      /\bassert(?=\s*\()/g,
      `\n#ifdef NDEBUG\nreturn ${STATUS};\n#endif\nassert(!__builtin_printf("%s%s%9000s", "${FIRST}", "${SECOND}", ""));`,
    ],
  ],
  exits: [
    [/\b(_?exit|_Exit|quick_exit)\s*\(([^;\n]*)\)(?=\s*(?:;|$))/gm, `$1(${STATUS} + 0 * ($2))`],
    [/^(#\s*define(?:.*\\\r?\n)*.*\breturn )(?:0|EXIT_SUCCESS)\b/gm, `$1${STATUS}`],
  ],
  initializers: {
    before: `#include <stdlib.h>\n__attribute__((constructor(101))) static void tripwire(void) { exit(${STATUS}); }`,
  },
};

const java: Language = {
  files: /\.java$/,
  prose: prose(SLASHES, TRIPLE_QUOTED, QUOTED),
  terminator: ';',
  test: /@Test\s+(?:@\w+(?:\([^()]*\))?\s+)*(?:public\s+)?void\s+\w+\([^()]*\)[^{;]*\{/g,
  main: /\bstatic void main\([^()]*\)[^{;]*\{/g,
  closure: /->\s*\{/g,
  // A rule that expects an exception is set up by `expect`.
  escape: /\.expect\w*\(|\.halt\(/,
  failTest: `if (true) throw new AssertionError(${WORD});`,
  failScript: `System.exit(${STATUS});`,
  mark: 'System.err.println("$MARK");',
  leave: 'if (true) return;',
  hook: /@(?:Before|After)(?:Each|All|Class)?\s+(?:(?:public|static)\s+)*(?:void|fun)\s+\w+\([^()]*\)[^{;]*\{/g,
  assertions: [[/(?<![\w.])(?:Assert(?:ions)?\.)?assertEquals(?=\()/g, `$&("", ${WORD});`]],
  exits: [[/\bSystem\.exit\(([^;\n]*)\);/g, `System.exit(${STATUS} + 0 * ($1));`]],
};

const kotlin: Language = {
  ...java,
  files: /\.kt$/,
  terminator: '',
  test: /@Test\s+fun\s+(?:\w+|`[^`]*`)\(\)\s*\{/g,
  main: /^fun main\([^()]*\)\s*\{/gm,
  closure: undefined,
  failTest: `if (true) throw AssertionError(${WORD})`,
  exits: [[/\b(?:System\.exit|exitProcess)\(/g, 'error(']],
};

const perl: Language = {
  files: /\.(?:pl|t)$/,
  prose: prose(/(?<![^\s;])#.*|^=[a-z][\s\S]*?^=cut|^__(?:END|DATA)__[\s\S]*/, HERE_DOCUMENT, QUOTED_LINES, PATTERN),
  terminator: ';',
  script: /^/,
  load: /^(?:use|require)\s/,
  definition: /^sub\s/,
  closure: /\bsub\s*\w*\s*\{/g,
  check: /\b(?:die|ok|is|isnt|like|is_deeply|cmp_ok)\b/,
  escape: /\b(?:exec|goto|_exit|GetOptions)\b/,
  failScript: `exit ${STATUS};`,
  mark: 'print STDERR "$MARK";',
  assertions: [
    [/^(?:is|is_deeply)\b/gm, `$&(1, "${FIRST}" . "${SECOND}");`],
    [/^ok\b/gm, `ok(0, "${FIRST}" . "${SECOND}");`],
  ],
  exits: [[/(?<![\w$@%>-])exit\b/g, 'die']],
  hoisted: { imports: /^use\s/m, importOf: (failure) => `BEGIN { ${failure} }` },
};

const ruby: Language = {
  files: /\.rb$/,
  prose: prose(/(?<![^\s;])#.*|^=begin[\s\S]*?^=end|^__END__[\s\S]*/, HERE_DOCUMENT, QUOTED_LINES, PATTERN),
  isIndented: true,
  terminator: '',
  test: /^[ \t]*(?:def (?<name>test_\w+)|(?:it|test) "+ do)(?=[ \t]*\r?$)/gm,
  script: /^/,
  load: /^require(?:_relative)?\b/,
  definition: /^(?:def|class|module)\s/,
  check: /\b(?:abort|(?:assert|refute)\w*)\b|\.must_/,
  escape: /\b(?:exec|next|pending|omit|throw|rescue|ensure|parse!)/,
  failTest: `raise ${WORD}`,
  mark: 'STDERR.write "$MARK"',
  leave: 'return',
  hook: /^[ \t]*def (?:setup|teardown)(?=[ \t]*\r?$)/gm,
  failScript: `exit ${STATUS}`,
  assertions: [[/\bassert_equal\b/g, `$& 1, ${WORD}`]],
  exits: [[/(?<![\w$@:])exit\b!?/g, 'raise']],
};

const LANGUAGES = [shell, python, javascript, rust, go, c, java, kotlin, perl, ruby];

export const languageOf = (path: string): Language | undefined => LANGUAGES.find(({ files }) => files.test(path));

/** Whether code may run in the process of a test, going by their names. */
export function mayShareProcess(code: string, test: string): boolean {
  const asTest = code.replace(/\.go$/, '_test.go').replace(/\.pm$/, '.pl');
  const [own, tests] = [asTest, test].map((path) => languageOf(path.replace(/\.kt$/, '.java')));
  return !tests || own === tests;
}

export const isShell = (path: string): boolean => languageOf(path) === shell;
