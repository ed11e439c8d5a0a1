# Shared by the tests of the reader and of script.

CORPUS=$SHARED/corpus
export CORPUS

# made FILE WORDS...: a made-up recording; see tests/tools/make_recording.c.
made() {
	"$TOOLS/make_recording" "$@"
}

sample_count() {
	perch report --stats -i "$@" 2>/dev/null | awk '$1 == "SAMPLE" { print $3; exit }'
}

# same_as PEER ARGUMENTS...: perch prints what the peer prints, and that is not nothing.
same_as() {
	"$@" >theirs 2>/dev/null
	perch "${@:2}" >ours
	[[ -s ours ]] || fail 'no output'
	diff theirs ours | head -n 10 >difference
	[[ ! -s difference ]] || fail "differs from $*: $(<difference)"
}

# poke FILE OFFSET BYTES: overwrites bytes, which are given as printf escapes.
poke() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# word_at FILE OFFSET
word_at() {
	od -An -tu8 -j "$2" -N 8 "$1" | tr -d ' '
}
