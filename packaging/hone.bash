# Bash completion for hone and hone-spirv-opt. Commands and flags come from their own help.
_hone() {
    local program=${1/#\~/$HOME} word=$2 choices=
    if [[ $program == *spirv-opt ]]; then
        [[ $word != -* ]] ||
            choices=$("$program" --help 2>/dev/null | grep -o -e '--[a-z][a-z0-9-]*' | sort -u)
    elif [ "$COMP_CWORD" = 1 ] || [ "$COMP_CWORD ${COMP_WORDS[1]}" = "2 help" ]; then
        choices=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]*\)   *[A-Z].*/\1/p')
        [ "$COMP_CWORD" != 1 ] || choices+=" help --help --version"
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --usage 2>/dev/null | grep -o -e '--[a-z][a-z0-9-]*')
    fi
    # With no choices, the shell completes file names.
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _hone hone hone-spirv-opt
