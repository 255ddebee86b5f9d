#!/usr/bin/env bash
# One fleet round on a single file. Run it with --help for the settings.
script=${BASH_SOURCE[0]}
[[ -L $script ]] && script=$(readlink -f "$script")
[[ $script == */* ]] || script=./$script
campaign=${script%/*}/../dist/cli/campaign.js

# A copy of this file outside the package uses the installed command.
[[ -f $campaign ]] && exec node "$campaign" round "$@"
command -v campaign >/dev/null && exec campaign round "$@"
echo 'run_fleet.sh: the campaign command is missing. Run "npm ci" in coding-campaign, or install its package.' >&2
exit 2
