#!/usr/bin/env pwsh
# One fleet round on a single file. FITNESS_CMD is PowerShell here. Run it with -help for the settings.
$campaign = Join-Path $PSScriptRoot '../dist/cli/campaign.js'
$thisShell = (Get-Process -Id $PID).Path

# A copy of this file outside the package uses the installed command.
if (Test-Path -LiteralPath $campaign) {
  & node $campaign round --shell $thisShell @args
} elseif (Get-Command campaign -ErrorAction Ignore) {
  & campaign round --shell $thisShell @args
} else {
  [Console]::Error.WriteLine('run_fleet.ps1: the campaign command is missing. Run "npm ci" in coding-campaign, or install its package.')
  exit 2
}
exit $LASTEXITCODE
