#compdef hone
# Commands and flags come from the program's own help.
local program=${~words[1]}
local -a choices
if ((CURRENT == 2)); then
    choices=(${(f)"$($program --help | sed -n 's/^  \([a-z]*\)   *\([A-Z]\)/\1:\2/p')"})
    _describe command choices
elif [[ $PREFIX == -* ]] && ! compset -P '--*='; then
    choices=($($program $words[2] --usage 2>/dev/null | grep -o -e '--[a-z][a-z0-9-]*'))
    compadd -a choices
else
    _files
fi
