# shellcheck shell=bash
# Bash completion for profkit and profkit-fleet. The programs themselves list their commands, options
# and choices, as profkit(1) describes.

# _profkit_functions OPTION PREFIX: offers names from the first profile on the command line. A name is
# text from a file, so it never goes through compgen, which would expand it.
_profkit_functions() {
    local list=functions word previous='' name
    [[ $1 != --calls && $1 != --outline && " ${COMP_WORDS[*]} " != *' --anywhere '* ]] || list=all
    for word in "${COMP_WORDS[@]:2}"; do
        word=${word/#\~\//$HOME/}
        if [[ -f $word && $previous != = && $previous != -o ]]; then
            while IFS= read -r name; do
                # Inside quotes, readline would not undo the escapes.
                [[ ${COMP_WORDS[COMP_CWORD]} == \'* && $name != *\'* ]] || printf -v name %q "$name"
                COMPREPLY+=("$name")
            done < <("${COMP_WORDS[0]%-fleet}" show --list-names="$list" -- "$word" 2>/dev/null |
                prefix=$2 awk 'index($0, ENVIRON["prefix"]) == 1 || ENVIRON["prefix"] == ""')
            [ ${#COMPREPLY[@]} = 0 ] || break
        fi
        previous=$word
    done
    compopt +o default 2>/dev/null || true
}

# Leaving COMPREPLY empty falls back on file names.
_profkit() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} option='' words=''
    COMPREPLY=()
    # Bash makes "=" a word of its own.
    if [[ $word == = ]]; then
        option=$previous word=''
    elif [[ $previous == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    elif [[ $previous == --* && $word != -* ]]; then
        option=$previous
    fi

    if [[ $option == --function || $option == --no-function || $option == --outline || $option == --calls ]]; then
        _profkit_functions "$option" "${word#[\'\"]}"
        return
    fi

    # How many words name the command, the program included.
    local length=2
    [[ ${COMP_WORDS[0]} != *-fleet ]] || length=1
    [[ ${COMP_WORDS[1]} != llvm-* ]] || length=3

    if ((COMP_CWORD < length)); then
        words="$("${COMP_WORDS[@]:0:COMP_CWORD}" --list-commands 2>/dev/null) --help --version"
    elif [[ -n $option || $word == -* ]]; then
        words=$("${COMP_WORDS[@]:0:length}" --list-options 2>/dev/null | awk -v option="$option" '
            $1 == option { for (i = 4; i <= NF; i++) print $i }
            option == "" && $2 == "listed" { print $1 ($3 == "value" ? "=" : "") }')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _profkit profkit profkit-fleet
