#compdef hone hone-spirv-opt
# Commands and flags come from the program's own help.
local program=${~words[1]}
local -a choices
local -a help=($words[2] --usage)
[[ $service == hone ]] || help=(--help)
if [[ $service == hone ]] && ((CURRENT == 2)); then
    choices=(${(f)"$($program --help | sed -n 's/^  \([a-z]*\)   *\([A-Z]\)/\1:\2/p')"})
    _describe command choices
elif [[ $PREFIX == -* ]] && ! compset -P '--*='; then
    choices=($($program $help 2>/dev/null | grep -o -e '--[a-z][a-z0-9-]*'))
    compadd -a choices
else
    _files
fi
