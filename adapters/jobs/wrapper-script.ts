import { FILES } from './record.ts';

/** How long a job has between SIGTERM and SIGKILL. */
export const GRACE_MS = 2000;

const BLOCK_BYTES = 65_536;
const BLOCKS_PER_COPY = 128;
// A copy may pass this by its own length, so a stream keeps at most 16 + 8 + 8 MiB.
const START_BYTES = 16 * 2 ** 20;
const END_BYTES = 8 * 2 ** 20;

/**
 * The POSIX shell that watches over one job, with the job's folder as its working folder.
 * Arguments: token, marker value, timeout in seconds, working folder, input file, then the command.
 * A quiet job costs three programs beside its own: one `sleep` and a `dd` for each stream.
 * Variables start with an underscore because assigning to an inherited one would reach the command.
 */
export const WRAPPER_SCRIPT = `
_token=$1 _marker=CAMPAIGN_JOB_$1=$2 _seconds=$3 _cwd=$4 _input=$5 _path=$PATH _stopping= _signalled=
shift 5

# Input ends when the coordinator has claimed the folder or has died. Only the claim tells which.
read -r _word
read -r _word _rest <${FILES.claim} && [ "$_word" = "$_token" ] || exit
exec </dev/null
PATH=/usr/bin:/bin:$PATH

# The first line stands, and the file's time is the finish time.
decide() { [ ! -s ${FILES.outcome} ] && echo "$*" >>${FILES.outcome}; }
note() { echo "$*" >>${FILES.claim}; }

signal_job() {
  _leader=
  [ -n "$_stopping" ] && while read -r _word _rest; do
    [ "$_word" = command ] && _leader=$_rest && kill -s "$1" -- "-$_leader"
  done <${FILES.claim}
  for _file in $(grep -lsF "$_marker" /proc/[0-9]*/environ); do
    _file=\${_file%/*}
    read -r _stat <"$_file/stat" || continue
    _stat=\${_stat##*) ? }
    _stat=\${_stat#* }
    [ "\${_stat%% *}" = "$_leader" ] || kill -s "$1" "\${_file#/proc/}"
  done
}

run() {
  [ -s ${FILES.outcome} ] && return
  # The command gets a process group of its own, so that its "kill 0" spares the wrapper.
  case $1 in */setsid) ;; *) set -m ;; esac
  {
    trap - INT QUIT
    cd "$_cwd" || exit 126
    unset OLDPWD "CAMPAIGN_WRAPPER_$_token"
    export "$_marker" PATH="$_path"
    exec "$@" <"$_input"
  } 2>&1 >&3 3>&- &
  _command=$!
  note command $_command
  wait $_command
  _code=$?
  # A shutdown may reach the command a moment before it reaches the wrapper.
  [ $_code = 143 ] && [ ! -s ${FILES.outcome} ] && sleep 0.1
  decide exited $_code || return
  kill -s KILL -- -$_command
  kill -0 $PPID || signal_job KILL
}

# Unlike head, dd holds nothing back and reads nothing that it does not write.
keep() {
  export LC_ALL=C
  while :; do
    _report=$(exec dd bs=${BLOCK_BYTES} count=${BLOCKS_PER_COPY} 2>&1 >>"$1") || kill -s KILL 0
    _report=\${_report%% records in*}
    [ $((\${_report##*[!0-9+]})) -lt ${BLOCKS_PER_COPY} ] && return
    [ $(wc -c <"$1") -lt ${START_BYTES} ] || break
  done
  [ $(tail -c ${END_BYTES} | tee -a "$1" | wc -c) -lt ${END_BYTES} ] || note truncated
}

pause() { sleep "$1" & _timer=$!; }
wake() { [ -z "$_timer" ] || kill -s KILL $_timer; }
rest() { wait $_timer; _code=$? _timer=; return $_code; }

finish() {
  wake
  [ -z "$_stopping" ] || signal_job KILL
  wait
  note flushed
  exit
}

pause "$_seconds"
trap finish USR1
trap '_signalled=1; wake' HUP INT TERM
{ run "$@" | keep ${FILES.stderr}; } 3>&1 | { keep ${FILES.stdout}; kill -s USR1 $$; } &
if rest; then decide timeout; else decide interrupted; fi && _stopping=1

trap '' HUP INT TERM
signal_job TERM
pause ${GRACE_MS / 1000}; rest
signal_job KILL
pause ${GRACE_MS / 1000}; rest
[ -n "$_signalled" ] || note flushed
kill -s KILL 0
`
  // The script is the wrapper's command line, which people see in `ps`.
  .replace(/^ *(#.*)?\n|^ +/gm, '');
