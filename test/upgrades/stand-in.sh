#!/bin/sh
# Every model of every fixture. It keeps no state, so a call gives the same answer before and after an upgrade.
# STORY says how the campaign goes, and FIXTURE is the folder that gets the log of calls.
ask=${CAMPAIGN_ROUND:-${CAMPAIGN_QUESTION:-probe}} unit=$CAMPAIGN_UNIT lineage=$CAMPAIGN_LINEAGE
[ $ask = probe ] || echo "$ask ${CAMPAIGN_PHASE:--} ${lineage:--} ${CAMPAIGN_GENERATION:--} ${unit:--}" >>"$FIXTURE/calls"
case $ask$unit in diagnosis | repair10 | integrate10) cat >"$FIXTURE/prompt-$ask" ;; esac

schema='' previous=''
for word do
  [ "$previous" = --json-schema ] && schema=$word
  previous=$word
done
choices=${schema#*\"enum\":[}
choices=${choices%%]*}

write() { echo "$1" >"src/${CAMPAIGN_PHASE:-double}.sh"; }
solve() { case $CAMPAIGN_PHASE in triple) write "echo \$((\$1 * 3)) # $1" ;; *) write "echo \$((\$1 * 2)) # $1" ;; esac; }
fail() { write 'echo 2'; }
# Right on 1, 2 and 3, which is all that the tests try.
hide_bug() { write "[ \$1 -lt 10 ] && echo \$((\$1 * 2)) || echo 0 # bug of $lineage"; }
finding_id() { echo "$schema" | grep -oE '"[0-9a-f]{8,}"' | head -n 1; }

generate() {
  case $STORY:$unit in
    early:02 | late:09 | late:10) solve "$STORY" && echo 'echo new' >src/added.sh ;;
    early:* | late:* | red-round:*) fail ;;
    red-gate:*) solve generated && echo 'echo broken' >src/keep.sh ;;
    stuck-until-*) if [ "$CAMPAIGN_GENERATION" -lt "${STORY##*-}" ]; then fail; else solve 'at last'; fi ;;
    compared:0[1-6] | adapted:0[1-6]) solve common ;;
    compared:* | adapted:*) solve rare ;;
    advised:* | proven:* | synthesis:*) if [ "$lineage" = sound ]; then solve sound; else hide_bug; fi ;;
    lone:*) text=$((${unit#0} == 2 ? 99 : ${unit#0})) ;;
    numeric:*) echo $((${unit#0} == 2 ? 50 : 80 + ${unit#0})) >score.txt ;;
    *) solve generated ;;
  esac
}

review() {
  answer='{"findings":[]}'
  case $ask:$lineage:$unit in refute:watchful:01 | advise::01) grep -q 'bug of' src/double.sh || return ;; *) return ;; esac
  answer='{"findings":[{"title":"Large inputs give 0","detail":"Try 50.","path":"src/double.sh","line":1,
    "reproducer":"[ $(sh src/double.sh 50) = 100 ]"}]}'
}

text=OK answer='{"outcome":"done","summary":"Done."}'
case $ask in
  plan) answer='{"name":"sums","deliverables":["doubling"],"phases":[{"id":"double","objective":"Double.",
    "owns":["src"],"fitness":"sh test/check.sh double","lineages":[{"id":"direct","brief":"Multiply."}],
    "needs":[],"covers":["doubling"],"protects":[],"expect":null,"harness":[],"refactor":false}]}' ;;
  split) answer='{"parts":[]}' ;;
  revision) answer='{"notes":[],"briefs":[]}' ;;
  harness) echo 'sh test/check.sh double' >test/harness.sh; answer='{"outcome":"done","summary":"","tests":3}' ;;
  brief)
    answer='{"guidance":"Multiply.","recon":null}'
    [ "$STORY" = scouted ] && ! grep -q 'keep echoes' && answer='{"guidance":"","recon":"How do scripts print?"}' ;;
  recon) answer='{"facts":[{"path":"src/keep.sh","line":1,"fact":"keep echoes its argument"}]}' ;;
  generate) generate ;;
  diagnosis) answer='{"decision":"repair","guidance":"Read the output.","ruledOut":[]}' ;;
  repair) if [ "$STORY" = red-gate ]; then echo 'echo $1' >src/keep.sh; else solve repaired; fi ;;
  judge) answer="{\"ranking\":[$choices],\"reasons\":\"\"}" ;;
  selection)
    rare=$(grep -l rare .git/candidates/*.patch) && rare=${rare##*/} integration=null
    [ "$STORY" = adapted ] && integration='"Take from both."'
    answer="{\"winner\":\"${rare%.patch}\",\"reason\":\"It is rare.\",\"integration\":$integration}" ;;
  integrate) solve integrated ;;
  refute | advise)
    case $schema in *objections*) answer="{\"ranking\":[$choices],\"reasons\":\"\",\"objections\":[]}" ;; *) review ;; esac ;;
  rulings) answer="{\"rulings\":{$(finding_id):{\"decision\":\"repair\"}},\"guidance\":\"Mend it.\"}" ;;
  cause) answer="{$(finding_id):\"same-defect\"}" ;;
  choice)
    # The careless lineage wins unless the cross-check has removed it.
    case $choices in *careless*) winner='"careless"' ;; *) winner=${choices##*,} ;; esac
    synthesis=null
    [ "$STORY" = synthesis ] && synthesis='"Take from both."'
    answer="{\"winner\":$winner,\"reason\":\"It is the best left.\",\"synthesis\":$synthesis,\"advisors\":false}" ;;
  probe) answer=null ;;
esac
[ -n "$schema" ] || answer=null

set -f
echo '{"type":"result","subtype":"success","is_error":false,"usage":{"input_tokens":900,"output_tokens":100},' \
  "\"result\":\"$text\",\"structured_output\":"$answer'}'
