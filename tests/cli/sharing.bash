# The programs with known answers, in tests/workloads/sharing. Each has a line
# "Expect: VERDICT NAME...", where a name is a field's or a global's, or "Expect: silent".
SOURCES=$ROOT/tests/workloads/sharing
# Tests change HOME, and a rustc from rustup looks for its toolchain there.
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}

# build SOURCE LEVEL OUTPUT
build() {
	case $1 in
	*.c) cc -D_GNU_SOURCE -I "$SOURCES" -g -pthread "-O$2" -o "$3" "$1" ;;
	*.cc) g++ -std=c++23 -I "$SOURCES" -g -pthread "-O$2" -o "$3" "$1" ;;
	*.rs) rustc -g -C "opt-level=$2" --crate-name known -o "$3" "$1" ;;
	esac
}

# expected SOURCE LEVEL
expected() {
	# Unoptimised Rust reaches an atomic through calls that know nothing of the struct around it.
	if [[ $1 == */traffic.rs && $2 == 0 ]]; then
		echo false-sharing
	else
		sed -n 's|^/\* Expect: \(.*\) \*/$|\1|p' "$1"
	fi
}

# observe PROGRAM MILLISECONDS: leaves PROGRAM.data and PROGRAM.json.
observe() {
	perch c2c record -q -N --source timer -o "$1.data" -- "./$1" "$2" &&
		perch c2c report --json -i "$1.data" >"$1.json"
}

# answer PROGRAM: the findings, in the words of an Expect line.
answer() {
	jq -r '[.lines[] | .verdict, ([.accesses[] | .field // (.object | select(.kind == "global").name)] |
		map(values) | unique[])] | if . == [] then "silent" else join(" ") end' "$1.json"
}

# is_right PROGRAM EXPECTED: what a lock guards may be named beside it.
is_right() {
	local got
	got=$(answer "$1")
	[[ $got == "$2" ]] || [[ $2 == true-sharing* && $got == true-sharing* && $got != *sharing*sharing* &&
		"$got " == *" ${2#* } "* ]]
}

# apply_fix SOURCE PROGRAM OUTPUT: edits a copy of the source as the program's report says.
apply_fix() {
	local name declaration
	cp "$1" "$3"
	cp "$SOURCES/pair.rs" .
	while IFS=$'\t' read -r name declaration; do
		if [[ -z $declaration ]]; then
			sed -i -E "/^[A-Za-z].* $name;/s/^/alignas(64) /" "$3"
		else
			sed -i -E "s/^(\t+[^\t>.]*(<.*>)? $name(\{\})?;|    $name: .*,)$/$declaration/" "$3"
		fi
	done < <(jq -r '.lines[0].fix.edits[] | [.name, .declaration] | @tsv' "$2.json")
	declaration=$(jq -r '.lines[0].fix.caveat' "$2.json" | grep -o 'struct {.*}') &&
		sed -i "s/volatile long totals/${declaration/ T / volatile long } totals/" "$3"
	! cmp -s "$1" "$3"
}
