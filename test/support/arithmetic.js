const FACTORS = { keep: 1, double: 2, triple: 3, quadruple: 4 };

/** Shell arithmetic, so that a test run costs milliseconds. `sh test/check.sh double` tests src/double.sh on 1, 2 and 3. */
export const ARITHMETIC = {
  'src/keep.sh': 'echo $1\n',
  'src/double.sh': 'echo 0\n',
  'src/triple.sh': 'echo 0\n',
  'test/check.sh': `case $1 in keep) by=1 ;; double) by=2 ;; triple) by=3 ;; quadruple) by=4 ;; esac
passed=0
for n in 1 2 3; do
  got=$(sh src/$1.sh $n)
  if [ "$got" = $((n * by)) ]; then passed=$((passed + 1)); else echo "$1 of $n gave $got"; fi
done
echo "FITNESS pass=$passed/3"
[ $passed = 3 ]
`,
};

/** Files that make a phase green. A different `mark` gives a distinct candidate. */
export const solution = (phase, mark = '') => ({
  [`src/${phase}.sh`]: `echo $(($1 * ${FACTORS[phase]})) ${mark && `# ${mark}`}\n`,
});

/** The same for the stand-in's STAND_IN_WORK. */
export const SOLVE = `case $CAMPAIGN_PHASE in double) by=2 ;; triple) by=3 ;; *) by=4 ;; esac
case $ask in generate | repair) echo "echo \\$((\\$1 * $by))" >src/$CAMPAIGN_PHASE.sh ;; esac`;

export const phaseOf = (id, lineages = ['direct'], rest = {}) => ({
  id,
  objective: `src/${id}.sh prints its argument times ${FACTORS[id]}.`,
  owns: [`src/${id}.sh`],
  fitness: `sh test/check.sh ${id}`,
  lineages: lineages.map((lineage) => ({ id: lineage, brief: `The brief of ${lineage}.` })),
  ...rest,
});

export const planOf = (phases = [phaseOf('double')], rest = {}) => ({
  name: 'sums',
  mission: 'Multiply.',
  gate: 'sh test/check.sh keep',
  phases,
  ...rest,
});

/** A CMDR's answer that derives the default plan, as JSON. */
export const DERIVED = JSON.stringify({
  name: 'sums',
  deliverables: ['it'],
  phases: [
    { ...phaseOf('double'), needs: [], covers: ['it'], protects: [], expect: null, harness: [], refactor: false },
  ],
});
