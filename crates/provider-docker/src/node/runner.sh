#!/bin/sh
# Runs one bootstrap job, at most once in the life of this container.
# Arguments: the job's directory, the state directory, the Go provider's marker file, the time
# allowed in seconds, and a word that names this start of the container.
# Paths, contents and commands are read from the job's files and only ever used quoted.
job=$1 state=$2 marker=$3 seconds=$4 boot=$5
status=$state/status

# The status file is also the lock: with noclobber, only one runner can create it.
if ! (set -C && echo "running 0 0 $boot" >"$status") 2>/dev/null; then
    rm -rf "$job"
    exit 0
fi

# report STATE STEP CODE: a line of facts, the step's label, then the end of a failed step's output.
report() {
    {
        echo "$1 $2 $3 $boot"
        if [ "$2" != 0 ]; then cat "$job/$2/label"; fi
        case $1 in failed | timeout) tail -c 4096 "$job/$2/output" ;; esac
    } >"$status.$1"
    mv -f "$status.$1" "$status"
}

# The dot keeps a value's trailing newlines.
load() {
    value=$(cat "$1" && echo .) && value=${value%.}
}

write_file() {
    { IFS= read -r path && read -r mode && read -r append && IFS= read -r owner; } <"$1/file"
    mkdir -p "${path%/*}/" || return
    # Private until the mode is set, since the content may be a key.
    (umask 077 && true >>"$path") || return
    if [ "$append" = true ]; then cat "$1/content" >>"$path"; else cat "$1/content" >"$path"; fi || return
    if [ -n "$owner" ]; then chown -- "$owner" "$path" || return; fi
    chmod "$mode" "$path"
}

run_command() {
    directory=$1 index=0
    set --
    while [ -e "$directory/word$index" ]; do
        load "$directory/word$index" || return
        set -- "$@" "$value"
        index=$((index + 1))
    done
    # A group of its own lets a timeout end its children too. A background job leads no group,
    # so setsid does not fork and the exit status stays ours to see.
    if command -v setsid >/dev/null; then exec setsid /bin/sh -c 'exec "$@"' sh "$@"; fi
    exec "$@"
}

run_steps() {
    step=1
    while [ -d "$job/$step" ]; do
        report running "$step" 0
        if [ -e "$job/$step/file" ]; then
            write_file "$job/$step" >"$job/$step/output" 2>&1 &
        else
            run_command "$job/$step" >"$job/$step/output" 2>&1 &
        fi
        echo "$step $!" >"$job/current"
        wait "$!"
        code=$?
        cat "$job/$step/label" "$job/$step/output" >>"$state/log"
        if [ "$code" != 0 ]; then
            report failed "$step" "$code"
            return
        fi
        step=$((step + 1))
    done
    report "done" 0 0
}

chmod 700 "$state"
umask 022
if [ -e "$marker" ]; then
    report "done" 0 0
else
    mkdir -p "${marker%/*}" && echo started >"$marker"
    sleep "$seconds" &
    timer=$!
    { run_steps; kill "$timer"; } &
    worker=$!
    if wait "$timer"; then
        kill "$worker"
        wait "$worker"
        read -r outcome step _ <"$status"
        if [ "$outcome" = running ]; then
            read -r _ command <"$job/current" && { kill -KILL "-$command" || kill -KILL "$command"; } 2>/dev/null
            report timeout "$step" 0
        fi
    else
        wait "$worker"
    fi
fi
# Also the jobs of attempts that were cut short before they started a runner.
rm -rf "$state"/job-*
