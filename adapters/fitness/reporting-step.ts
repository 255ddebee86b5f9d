import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { Job } from '../../actors/ports/jobs.ts';
import { shellCommand } from '../../machines/shell-command.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { stepArgv } from '../processes/step-shell.ts';
import { LIST_TESTS } from './list-tests.ts';
import { KEPT } from './report-folder.ts';

/** A runner whose output goes to another program than `tee`, to a file or to a variable. */
const isParsed = (runner: string, command: string): boolean =>
  new RegExp(
    `${runner}(?:[^\\n;&|>]|2>&1)*(?:\\|(?!\\||&? *tee\\b)|(?<!2)>(?!&))|(?:\\$\\(|\`)[^\\n)\`]*${runner}`,
  ).test(command);

// A new GOFLAGS would replace what `go env -w` saved, and a Makefile's `GOFLAGS ?=`. So where there is none, a copy of
// the saved settings has the flag. Makefiles pass the variable to `go build`, which knows only the short flag.
const ASK_GO = `
if [ -n "$GOFLAGS" ]; then export GOFLAGS="$GOFLAGS -v"
elif command -v go >/dev/null && _copy=$(mktemp 2>/dev/null); then
  _file=\${XDG_CONFIG_HOME:-$HOME/.config}/go/env _flags=
  [ -f "$_file" ] || _file="$HOME/Library/Application Support/go/env"
  _file=\${GOENV:-$_file}
  [ ! -f "$_file" ] || while IFS= read -r _line || [ -n "$_line" ]; do
    case $_line in GOFLAGS=*) _flags="\${_line#*=} " ;; *) printf '%s\\n' "$_line" ;; esac
  done <"$_file" >"$_copy"
  printf 'GOFLAGS=%s-test.v=true\\n' "$_flags" >>"$_copy"
  export GOENV="$_copy"
fi`;

// `go test` would repeat a result from its cache, where this variable is a part of each key.
const RUN_GO_AGAIN = `export GODEBUG="\${GODEBUG:+$GODEBUG,}campaignrun=$_run"`;

const ASK_PYTEST = `export PYTEST_ADDOPTS="\${PYTEST_ADDOPTS:+$PYTEST_ADDOPTS }-rpfE"`;

// By default, jest-junit leaves out a file that fails to load.
const ASK_JEST_JUNIT = `export JEST_JUNIT_REPORT_TEST_SUITE_ERRORS="\${JEST_JUNIT_REPORT_TEST_SUITE_ERRORS:-true}"`;

// The sandbox would refuse that request, and a red run would be put down to it.
const QUIET_NPM = 'export npm_config_update_notifier=false';

// jest and vitest name no passing test when they take their reader for an agent.
const ASK_NODE = `
unset AI_AGENT CLAUDECODE
_has_runner() { [ -e "$1/.bin/jest" ] || [ -e "$1/.bin/vitest" ]; }
_any_has_runner() { while IFS= read -r _folder; do _has_runner "$_folder" && return; done; return 1; }
if _has_runner "$_root/node_modules" ||
  LC_ALL=C find "$_root/." -maxdepth 3 -name .git -prune -o -name node_modules -prune -print 2>/dev/null | _any_has_runner; then
  export CAMPAIGN_NODE_OPTION="$_option" NODE_OPTIONS="\${NODE_OPTIONS:+$NODE_OPTIONS }$_option"
fi`;

// The job copies these itself, since its workspace may be gone when its result is read. A build inside a build's
// output is some test's fixture.
const KEEP_REPORTS = `
cd "$_root" && LC_ALL=C find . -type d \\( -name node_modules -o -name .git -o -name .venv -o -path '*/target/debug' \\
  -o -path '*/target/*/target' -o -path '*/build/*/build' \\
  -o -path '*/target/test-classes' -o -path '*/build/resources' \\) -prune -o -type f \\( \\
  -name 'TEST-*.xml' \\( -path '*/surefire-reports/*' -o -path '*/failsafe-reports/*' -o -path '*/build/*test-results/*' \\) \\
  -newer "$_kept/${KEPT.stamp}" -cnewer "$_kept/${KEPT.stamp}" \\
  -exec sh -c 'mkdir -p "$0" && tar cf - "$@" | tar xof - -C "$0"' "$_kept/${KEPT.javaReports}" {} + \\
  -o -path '* *' \\( -name '*.*[jt]s' -o -name '*.[jt]sx' \\) -print \\) >"$_kept/${KEPT.spacedScripts}"`;

/**
 * Runs a CI step so that its runners name their tests, and keeps their reports beside `junitPath`. A shell adds to the
 * variables, since only the job knows which values reached it.
 */
export function reportingStep(command: string, workspace: string, junitPath: string): Pick<Job, 'argv' | 'env'> {
  const folder = dirname(junitPath);
  const option = `--require "${join(folder, KEPT.preload).replace(/["\\]/g, '\\$&')}"`;
  const script = [
    `unset CAMPAIGN_STEP; _copy= _run=${randomUUID()} _root=${shellCommand(workspace)} _kept=${shellCommand(folder)} _option=${shellCommand(option)}`,
    isParsed('go test', command) ? '' : ASK_GO,
    isParsed('pytest', command) || command.includes('no:terminal') ? '' : ASK_PYTEST,
    isParsed('(?:jest|vitest)', command) ? '' : ASK_NODE,
    ASK_JEST_JUNIT,
    RUN_GO_AGAIN,
    QUIET_NPM,
    '"$@"; _code=$?',
    '[ -z "$_copy" ] || rm -f "$_copy"',
    `{ ${KEEP_REPORTS}; } 2>/dev/null`,
    'exit $_code',
  ];
  // In an argument, the script's paths would pass for ones that the user's command needs.
  return {
    argv: ['/bin/sh', '-c', 'eval "$CAMPAIGN_STEP"', 'sh', ...stepArgv(command)],
    env: { CAMPAIGN_JUNIT_PATH: junitPath, CAMPAIGN_STEP: script.join('\n') },
  };
}

export function prepareReportFolder(folder: string): void {
  diskFiles.remove(folder);
  diskFiles.write(join(folder, KEPT.stamp), '');
  diskFiles.write(join(folder, KEPT.preload), LIST_TESTS);
}
