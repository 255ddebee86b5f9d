#!/bin/sh
# A quick stand-in for CLAUDEX and CLAUDE. It runs STAND_IN_WORK for every call, with $ask set to the round or the
# question (or "probe"). That script may write files, set $answer (JSON) or $text, or exit.
# Probes skip it unless STAND_IN_PROBES is set. With STAND_IN_LOG set, each call appends a "start" and an "end" line there.
ask=${CAMPAIGN_ROUND:-${CAMPAIGN_QUESTION:-probe}}
schema='' model='' effort='' previous=''
for word do
  case $previous in --json-schema) schema=$word ;; --model) model=$word ;; --effort) effort=$word ;; esac
  previous=$word
done

log() {
  [ -z "$STAND_IN_LOG" ] ||
    echo "$1 $ask ${CAMPAIGN_PHASE:--} ${CAMPAIGN_LINEAGE:--} ${CAMPAIGN_GENERATION:--} ${CAMPAIGN_UNIT:--} $model ${effort:--} $$" >>"$STAND_IN_LOG"
}
log start

choices=${schema#*\"enum\":[}
choices=${choices%%]*}
text=OK
case $ask in
  generate | repair | integrate) answer='{"outcome":"done","summary":""}' ;;
  harness) answer='{"outcome":"done","summary":"","tests":1}' ;;
  judge) answer="{\"ranking\":[$choices],\"reasons\":\"\"}" ;;
  refute | advise)
    case $schema in
      *objections*) answer="{\"ranking\":[$choices],\"reasons\":\"\",\"objections\":[]}" ;;
      *) answer='{"findings":[]}' ;;
    esac ;;
  brief) answer='{"guidance":"","recon":null}' ;;
  diagnosis) answer='{"decision":"repair","guidance":"","ruledOut":[]}' ;;
  selection) answer="{\"winner\":${choices%%,*},\"reason\":\"\",\"integration\":null}" ;;
  choice) answer="{\"winner\":${choices%%,*},\"reason\":\"\",\"synthesis\":null,\"advisors\":false}" ;;
  confirmation) case $schema in *not-met*) answer='{"A":{"verdict":"met","reason":""}}' ;; *) answer=null ;; esac ;;
  revision) answer='{"notes":[],"briefs":[]}' ;;
  split) answer='{"parts":[]}' ;;
  probe) [ -z "$schema" ] && answer=null || answer='{"verdict":"ready","findings":[]}' ;;
  *) answer=null ;;
esac

[ "$ask" = probe ] && [ -z "$STAND_IN_PROBES" ] || eval "$STAND_IN_WORK"
printf '{"type":"result","subtype":"success","is_error":false,"result":"%s","structured_output":%s,"usage":{"input_tokens":900,"output_tokens":100}}\n' "$text" "$answer"
log end
