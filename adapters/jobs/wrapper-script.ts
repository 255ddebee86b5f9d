import { FILES } from './record.ts';

/** How long a job has between SIGTERM and SIGKILL. */
export const GRACE_MS = 2000;

const BLOCK_BYTES = 65_536;
const BLOCKS_PER_COPY = 128;
// A copy may pass this by its own length, so a stream keeps at most 16 + 8 + 8 MiB.
const START_BYTES = 16 * 2 ** 20;
const END_BYTES = 8 * 2 ** 20;
// Twice a second, for a day.
const TRIES_FOR_ROOM = 172_800;

/**
 * The POSIX shell that watches over one job, with the job's folder as its working folder.
 * Arguments: token, marker value, timeout in seconds, working folder, input file, `keep` or `hold`, then the command.
 * A quiet job costs three programs beside its own: one `sleep` and a `dd` for each stream.
 * Variables start with an underscore because assigning to an inherited one would reach the command.
 */
export const WRAPPER_SCRIPT = `
_token=$1 _marker=CAMPAIGN_JOB_$1=$2 _seconds=$3 _cwd=$4 _input=$5 _copy=$6 _path=$PATH _stopping= _leader=
shift 6

# Input ends when the coordinator has claimed the folder or has died. Only the claim tells which.
read -r _word
read -r _word _rest <${FILES.claim} && [ "$_word" = "$_token" ] || exit
exec </dev/null
PATH=/usr/bin:/bin:$PATH

# The first line stands, and the file's time is the finish time.
decide() { [ ! -s ${FILES.outcome} ] && echo "$*" >>${FILES.outcome}; }
note() { echo "$*" >>${FILES.claim}; }

signal_group() {
  while read -r _word _rest; do
    [ "$_word" = command ] && _leader=$_rest && kill -s "$1" -- "-$_leader"
  done <${FILES.claim}
}

signal_strays() {
  for _file in $(grep -lsF "$_marker" /proc/[0-9]*/environ); do
    _file=\${_file%/*}
    read -r _stat <"$_file/stat" || continue
    _stat=\${_stat##*) ? }
    _stat=\${_stat#* }
    [ "\${_stat%% *}" = "$_leader" ] || kill -s "$1" "\${_file#/proc/}"
  done
}

become() {
  exec 2>&1 >&3 3>&-
  cd "$_cwd" || exit 126
  unset OLDPWD "CAMPAIGN_WRAPPER_$_token"
  export "$_marker" PATH="$_path"
  exec "$@" <"$_input"
}

# The command gets a process group of its own, so that its "kill 0" spares the wrapper.
# It stays in the foreground, because dash makes background commands deaf to SIGINT for good.
run() {
  [ -s ${FILES.outcome} ] && return
  case $1 in
    */setsid) (read -r _word _rest </proc/self/stat; note command $_word; become "$@") ;;
    *) set -m; become "$@" & note command $!; wait $! ;;
  esac
  _code=$?
  # A shutdown may reach the command a moment before it reaches the wrapper.
  [ $_code = 143 ] && [ ! -s ${FILES.outcome} ] && sleep 0.1
  decide exited $_code || return
  signal_group KILL
  # A live coordinator sweeps for many jobs at once.
  kill -0 $PPID || signal_strays KILL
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
  keep_end "$1"
}

keep_end() { [ $(tail -c ${END_BYTES} | tee -a "$1" | wc -c) -lt ${END_BYTES} ] || note truncated; }

# The same through a variable, so that what a full disk refuses is not lost. It costs a dd for each piece, and drops NUL.
hold() {
  export LC_ALL=C
  _size=0
  while [ $_size -lt ${START_BYTES} ]; do
    _report=$(exec dd bs=${BLOCK_BYTES} count=1 2>&1) || kill -s KILL 0
    _piece=\${_report%[01]+[01] records in*}
    [ -z "$_piece" ] && case $_report in 0+0*) return ;; esac
    printf %s "$_piece" >>"$1" || insist "$1"
    _size=$((_size + \${#_piece}))
  done
  keep_end "$1"
}

# The notes fit in the block that the claim already has.
insist() {
  note holding $1 $(date +%s)
  _tries=0
  until printf %s "$_piece" | tail -c +$(($(wc -c <"$1") - _size + 1)) >>"$1"; do
    [ -e ${FILES.claim} ] && [ $((_tries += 1)) -lt ${TRIES_FOR_ROOM} ] || kill -s KILL 0
    sleep 0.5
  done
  note released $1 $(date +%s)
}

is_holding() { [ $(grep -c ^holding ${FILES.claim}) -gt $(grep -c ^released ${FILES.claim}) ]; }

signal_job() { [ -z "$_stopping" ] || signal_group $1; signal_strays $1; }
pause() { sleep "$1" & wait $!; }

watchdog() {
  export LC_ALL=C
  trap 'kill -s KILL $!; [ -z "$_stopping" ] || signal_job KILL; wait; exit' USR1
  trap 'kill -s KILL $!' HUP TERM
  if pause "$_seconds"; then _reason=timeout; else _reason=interrupted; fi
  trap : HUP TERM
  decide $_reason && _stopping=1
  signal_job TERM
  pause ${GRACE_MS / 1000}
  signal_job KILL
  while [ $_reason = timeout ] && is_holding; do pause 5; done
  # Only a process that cannot be traced to the job can still hold its output open.
  pause ${GRACE_MS / 1000} && [ $_reason = timeout ] && note flushed
  kill -s KILL 0
}

watchdog &
_watchdog=$!
{ run "$@" | $_copy ${FILES.stderr}; } 3>&1 | { $_copy ${FILES.stdout}; kill -s USR1 $_watchdog; :; } && note flushed
wait
`
  // The script is the wrapper's command line, which people see in `ps`.
  .replace(/^ *(#.*)?\n|^ +/gm, '');
