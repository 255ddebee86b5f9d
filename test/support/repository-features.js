const FILTER = ['filter.seal.clean=base64', 'filter.seal.smudge=base64 -d', 'filter.seal.required=true'];

/**
 * What ordinary repositories have. `prepare` runs before the base commit and `after` after it, in the plan's folder.
 * `work` is what a careful unit adds to its fix, and `slip` what a careless one does in its place, in fewer lines.
 * `holds` must pass in a clone of each checkpoint, beside the gate.
 */
export const FEATURES = {
  'a lint of the commits since main': {
    gate: '! git diff --name-only --relative origin/main...HEAD -- src | xargs -r grep -ln "x $" | grep .',
    work: 'printf "x\\ny\\n" >src/$PHASE.txt',
    slip: 'echo "x " >src/$PHASE.txt',
  },
  'a lint of the tracked files, in a pipe': {
    gate: 'git ls-files "src/*.sh" | xargs -n1 sh -n | cat',
    work: 'printf "true\\ntrue\\n" >src/$PHASE-more.sh',
    slip: 'echo "(" >src/$PHASE-more.sh',
  },
  'a generated file': {
    prepare: 'echo "cat src/double.sh src/triple.sh | cksum >src/sum" >generate.sh; sh generate.sh',
    gate: 'sh generate.sh; git diff --exit-code',
    work: 'sh generate.sh',
    slip: ':',
  },
  'a release tag': {
    after: 'git tag -a v2.0 -m Release; git commit -q --allow-empty -m Later',
    gate: 'git describe | grep ^v2.0-',
  },
  'CRLF in the checkout': {
    prepare: 'echo "*.bat text eol=crlf" >>.gitattributes; printf "rem\\r\\n" >src/old.bat',
    gate: '[ -z "$(grep -L "$(printf \'\\r\')" src/*.bat)" ]',
    work: 'printf "rem\\r\\nrem\\n" >src/$PHASE.bat',
    holds: '[ "$(git cat-file -s HEAD:./src/$PHASE.bat)" = 8 ]',
  },
  'an encrypting filter': {
    config: FILTER,
    prepare: 'echo "*.key filter=seal" >>.gitattributes; echo key=one >src/old.key',
    gate: '[ -z "$(grep -L ^key= src/*.key)" ]',
    work: 'echo key=two >src/$PHASE.key',
    holds: 'grep -q key=two src/$PHASE.key; ! git grep -q key= HEAD -- "*.key"',
  },
  'Git LFS': {
    config: ['filter.lfs.process=git-lfs filter-process', 'filter.lfs.required=true'],
    prepare: 'echo "*.bin filter=lfs -text" >>.gitattributes; echo BIG >src/old.bin',
    gate: '[ -z "$(grep -L BIG src/*.bin)" ]',
    work: 'echo BIG $PHASE >src/$PHASE.bin',
    holds: 'git cat-file blob HEAD:./src/$PHASE.bin | grep -q "^oid sha256"',
  },
  'a local ignore file': {
    prepare: 'echo "*.orig" >>"$(git rev-parse --git-path info/exclude)"',
    work: 'echo old >src/$PHASE.orig',
    holds: '[ ! -e src/$PHASE.orig ]',
  },
  'an ignored file that the gate reads': {
    include: ['.env'],
    prepare: 'echo .env >>.gitignore; echo RATE=2 >.env',
    inClone: 'echo RATE=2 >.env',
    gate: 'grep -q RATE .env',
  },
  'a lockfile outside "owns"': {
    prepare: 'echo "# 0" >src/Cargo.toml; echo "# 0" >Cargo.lock; echo "cmp src/Cargo.toml Cargo.lock" >locked.sh',
    gate: 'sh locked.sh',
    work: 'echo "# $PHASE" | tee src/Cargo.toml >Cargo.lock',
    holds: 'grep -q $PHASE Cargo.lock',
  },
  'a helper outside "owns"': {
    work: 'printf ":\\n:\\n" >src/$PHASE-rare.sh',
    slip: 'mkdir -p lib; echo : >lib/rare.sh; echo ". ./lib/rare.sh" >src/$PHASE-rare.sh',
    holds: 'sh src/$PHASE-rare.sh',
  },
  'a regression test': {
    prepare: 'echo "true" >test/rare.sh',
    gate: 'sh -e test/rare.sh',
    work: 'echo "test -s src/$PHASE.sh" >>test/rare.sh',
    holds: 'grep -q $PHASE test/rare.sh',
  },
  'a gate that writes a report': {
    prepare: 'echo "date +%N >src/report.out" >report.sh',
    gate: 'sh report.sh',
    work: 'sh report.sh',
    holds: '! git cat-file -e HEAD:./src/report.out 2>/dev/null',
  },
  'a package of a monorepo': { folder: 'packages/sums' },
};
