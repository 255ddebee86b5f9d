#!/bin/sh
# Keeps how it was called in its working folder, and replays the output that is laid out there.
printf '%s\n' "$0" "$@" >argv
env >environment
cat >stdin
cat out
cat err >&2
[ -e hang ] && exec sleep 600
exit "$(cat code)"
