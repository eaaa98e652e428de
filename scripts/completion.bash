# shellcheck shell=bash
# Bash completion for profkit and profkit-fleet. Commands, options and choices all come from --help.

# Prints "--name", "--name=VALUE" or "--name[=VALUE]" for each option of the command given.
_profkit_options() {
    "$@" --help 2>/dev/null | sed -nE 's/^ +(-[a-zA-Z], )?(--[a-z][^ ]*).*/\2/p'
}

_profkit_commands() {
    "$1" --help 2>/dev/null | sed -nE '/^[A-Z].*:$/h; G; s/^  ([a-z][a-z-]*)  .*\n.*[Cc]ommands:$/\1/p'
}

# Leaving COMPREPLY empty falls back on file names.
_profkit() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} option='' options words
    local previous=${COMP_WORDS[COMP_CWORD - 1]}
    COMPREPLY=()
    # Bash makes "=" a word of its own.
    if [[ $word == = ]]; then
        option=$previous word=''
    elif [[ $previous == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    elif [[ $previous == --* && $word != -* ]]; then
        option=$previous
    fi

    if [[ $program == *-fleet ]]; then
        options=$(_profkit_options "$program" && _profkit_options "${program%-fleet}" merge)
    elif ((COMP_CWORD == 1)); then
        words="$(_profkit_commands "$program") --help --version"
    elif [[ ${COMP_WORDS[1]} == llvm-profdata ]] && ((COMP_CWORD == 2)); then
        words='merge show overlap'
    elif [[ ${COMP_WORDS[1]} == llvm-profdata ]]; then
        options=$(_profkit_options "$program" "${COMP_WORDS[@]:1:2}")
    else
        options=$(_profkit_options "$program" "${COMP_WORDS[1]}")
    fi

    if [[ -n $option ]]; then
        words=$(awk -F= -v name="$option" '$1 == name && gsub(/\|/, " ", $2) { print $2 }' <<<"$options")
    elif [[ -n $options && $word == -* ]]; then
        words=$(sed 's/\[=.*//; s/=.*/=/' <<<"$options")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _profkit profkit profkit-fleet
