#!/bin/sh
# Starts hotstate with the interpreter that init tested, or else with a supported one from PATH.
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac

python=
[ -f "$here/python" ] && IFS= read -r python <"$here/python"
if [ -x "$python" ]; then
    [ "$1" = hook ] || exec "$python" -I -S -B "$here/run.py" "$@"
    "$python" -I -S -B "$here/run.py" "$@" && exit 0
fi

project=$(cd -P "$here/../../.." && pwd)
probe='import sys; sys.exit(sys.version_info < (3, 11))'
set -f
IFS=:
for folder in $PATH; do
    # An agent can write inside the project, and this may run outside its sandbox.
    case $folder in "$project" | "$project"/* | [!/]* | "") continue ;; esac
    for name in python3 python3.17 python3.16 python3.15 python3.14 python3.13 python3.12 python3.11 python; do
        if [ -x "$folder/$name" ] && "$folder/$name" -I -S -B -c "$probe" </dev/null >/dev/null 2>&1; then
            exec "$folder/$name" -I -S -B "$here/run.py" "$@"
        fi
    done
done

message="hotstate found no Python 3.11 or later, so project memory is not loaded. Install one."
if [ "$1" != hook ]; then
    echo "$message Meanwhile a plain edit of the files in AI_MEMORY_BUNDLE is a save." >&2
    exit 1
elif [ "$2" = SessionStart ]; then
    context="\"hookEventName\": \"$2\", \"additionalContext\": \"$message Read AI_MEMORY_BUNDLE/index.md.\""
    echo "{\"systemMessage\": \"$message\", \"hookSpecificOutput\": {$context}}"
else
    echo "{\"systemMessage\": \"$message\"}"
fi
