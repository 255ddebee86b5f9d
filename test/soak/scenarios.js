import { phaseOf, planOf, SOLVE } from '../support/arithmetic.js';

// `double` needs a repair, and has two distinct greens to judge. The champion of `triple` has a flaw that is found.
const TROUBLE = `case $ask/$CAMPAIGN_PHASE/$CAMPAIGN_UNIT in
  generate/double/*) echo 'echo 2' >src/double.sh ;;
  repair/double/0[12]) echo 'echo $(($1 + $1))' >src/double.sh ;;
  generate/triple/*) echo 'echo $(($1 * 3)) # flaw' >src/triple.sh ;;
  refute/triple/03) answer='{"findings":[{"title":"Flaw","detail":"","path":"src/triple.sh","line":1,"reproducer":"! grep -q flaw src/triple.sh"}]}' ;;
  rulings/*)
    finding=\${schema#*\\"rulings\\":*\\"properties\\":\\{}
    answer="{\\"rulings\\":{\${finding%%:*}:{\\"decision\\":\\"repair\\"}},\\"guidance\\":\\"\\"}" ;;
  *) ${SOLVE} ;;
esac`;

// Some units take a moment, so that kills also find jobs that are still running.
const DAWDLE = 'case $CAMPAIGN_UNIT in 02 | 07) sleep 0.3 ;; esac';

// Enough for agents' workspaces to be overlays.
const BALLAST = { ballast: Buffer.alloc(33 * 2 ** 20) };

const twoPhases = (lineages) =>
  planOf([phaseOf('double', lineages), phaseOf('triple', ['direct'], { needs: 'double' })]);

/** Every call is scripted by its place alone, so each run of a scenario must make the same calls and trees. */
export const SCENARIOS = [
  { name: 'a repair and a finding', plan: twoPhases(['direct']), work: `${DAWDLE}\n${TROUBLE}`, sandbox: false },
  { name: 'two lineages', plan: twoPhases(['direct', 'other']), work: `${DAWDLE}\n${SOLVE}`, sandbox: false },
  { name: 'in the sandbox', plan: twoPhases(['direct']), work: `${DAWDLE}\n${TROUBLE}`, sandbox: true },
  { name: 'on overlays', plan: twoPhases(['direct']), work: `${DAWDLE}\n${TROUBLE}`, sandbox: true, files: BALLAST },
];
