# shellcheck shell=bash
# Completion for bash, and for zsh after `bashcompinit`. Names come from the command's own help.
_tpuslice() {
    local word=${COMP_WORDS[COMP_CWORD]} names=''
    if ((COMP_CWORD == 1)); then
        names=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\).*/\1/p')
    elif [[ $word == -* ]]; then
        names=$("$1" help "${COMP_WORDS[1]}" 2>/dev/null | sed -n 's/^ *\(--[a-z-]*\).*/\1/p')
    fi
    # shellcheck disable=SC2207 # No name has a space, and macOS's bash has no mapfile.
    COMPREPLY=($(compgen -W "$names" -- "$word"))
}
complete -o default -F _tpuslice tpuslice
