#!/bin/sh
# Starts hotstate with the interpreter that init tested, or else with a supported one from PATH.
# A project's copy has this file as `run`. The plugin runs it where it is.

# The plugin's printed command has * for the version, and may match several. Take the last.
case $1 in */hotstate/template/run.sh) exec /bin/sh "$@" ;; esac
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac

case $1,$HOTSTATE_OFF in hook,1 | hook,true) echo "{}" && exit 0 ;; esac

python=
[ -f "$here/python" ] && IFS= read -r python <"$here/python"
if [ -x "$python" ]; then
    [ "$1" = hook ] || exec "$python" -I -S -B "$here/run.py" "$@"
    "$python" -I -S -B "$here/run.py" "$@" && exit 0
fi

case $0 in
*run.sh)
    # The plugin's project is the outermost repository or bundle below the home folder.
    [ "$3" = codex ] && start=. || start=${COPILOT_PROJECT_DIR:-${CLAUDE_PROJECT_DIR:-.}}
    start=$(cd -P "$start" && pwd)
    folder=$start project=$start has_memory= may_have_memory= is_below_home=1
    while :; do
        [ "$folder" = "$HOME" ] && is_below_home=
        if [ -e "$folder/AI_MEMORY_BUNDLE" ] || [ -e "$folder/AI_MEMORY_TEAM" ]; then
            has_memory=1
            [ "$is_below_home" ] && project=${folder:-$project}
        fi
        [ -e "$folder/.git" ] && [ "$is_below_home" ] && project=${folder:-$project}
        # A linked worktree uses the memory of its main checkout, and a mirror shows a lost one.
        [ -f "$folder/.git" ] || [ -d "$folder/.git/hotstate" ] && may_have_memory=1
        case $folder in */*) folder=${folder%/*} ;; *) break ;; esac
    done
    [ "$project" = "$HOME" ] && project=/dev/null
    if [ "$1" = hook ] && [ -z "$has_memory$may_have_memory" ]; then
        case $2 in *Tool* | PreEdit) cat >/dev/null ;; esac # or the client reports a broken pipe
        echo "{}" && exit 0
    fi
    ;;
*) project=$(cd -P "$here/../../.." && pwd) has_memory=1 ;;
esac

# The server starts before it knows its project, so it takes no Python from any project.
is_in_a_project() {
    [ -e "${1%/*}/pyvenv.cfg" ] && return 0
    above=$1
    while [ -n "$above" ] && [ "$above" != "$HOME" ]; do
        case ${above##*/} in
        .* | homebrew) ;; # pyenv and Homebrew are repositories too
        *) [ -e "$above/.git" ] || [ -e "$above/AI_MEMORY_BUNDLE" ] && return 0 ;;
        esac
        above=${above%/*}
    done
    return 1
}

probe='import sys; sys.exit(sys.version_info < (3, 11))'
set -f
IFS=:
# A program that was started from the macOS Dock may lack the last three in its PATH.
folders=$PATH
[ -d /Library/Frameworks ] && folders=$PATH:/opt/homebrew/bin:/usr/local/bin:/Library/Frameworks/Python.framework/Versions/Current/bin
for folder in $folders; do
    # An agent can write inside the project, and this may run outside its sandbox.
    case $folder in "$project" | "$project"/* | [!/]* | "") continue ;; esac
    for name in python3 python3.17 python3.16 python3.15 python3.14 python3.13 python3.12 python3.11 python py; do
        [ -x "$folder/$name" ] || continue
        [ "$1" = plugin-mcp ] && is_in_a_project "$folder" && continue
        if [ "$1" = hook ] && [ ! -f "$here/python" ]; then
            # An unsupported Python fails before it reads the event, so no probe is needed.
            HOTSTATE_LAUNCHER=$name "$folder/$name" -I -S -B "$here/run.py" "$@" 2>/dev/null && exit 0
        elif "$folder/$name" -I -S -B -c "$probe" </dev/null >/dev/null 2>&1; then
            exec "$folder/$name" -I -S -B "$here/run.py" "$@"
        fi
    done
done

message="hotstate found no Python 3.11 or later, so project memory is not loaded. Install one."
if [ "$1" != hook ]; then
    echo "$message Meanwhile a plain edit of the files in AI_MEMORY_BUNDLE is a save." >&2
    exit 1
elif [ -z "$has_memory" ] || { [ "$2" != SessionStart ] && [ "$2" != UserPromptSubmit ]; }; then
    echo "{}" # not at every tool call
elif [ "$2" = SessionStart ] && [ -z "$3" ]; then # the plugin can't tell if the project is trusted
    context="\"hookEventName\": \"$2\", \"additionalContext\": \"$message Read AI_MEMORY_BUNDLE/index.md.\""
    echo "{\"systemMessage\": \"$message\", \"hookSpecificOutput\": {$context}}"
else
    echo "{\"systemMessage\": \"$message\"}"
fi
