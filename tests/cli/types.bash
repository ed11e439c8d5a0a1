# shellcheck shell=bash disable=SC2034,SC2154
TYPES=$ROOT/tests/types

# library NAME COMPILER ARGUMENTS...: a shared object with DWARF, and with no code but its own.
library() {
	need "$2"
	"${@:2}" -g -w -fPIC -shared -nostdlib -o "$1"
}

# Reads score.py's last line into right, wrong and unknown.
read_score() {
	read -r right wrong unknown <<<"${lines[-1]}"
}

# all_right PROGRAM SOURCE LEAST [FUNCTIONS]: every access that SOURCE describes gets the answer
# given there. FUNCTIONS is a pattern for the names of its functions.
all_right() {
	need python3
	"$TOOLS/accesses" list "$1" | awk -F '\t' -v names="${4:-.}" '$2 ~ names' >accesses
	run -0 "$TYPES/score.py" "$2" <accesses
	read_score
	((wrong == 0 && unknown == 0)) || fail "$output"
	at_least "$right" "$3"
}

# share_of TEXT: the percentage on the first line of $output that has the text.
share_of() {
	awk -v text="$1" 'index($0, text) { print $1; exit }' <<<"$output"
}
