#!/usr/bin/env bats
# The type sort keys and annotate --data-type. Recordings are made up unless a test says "live".
load common
load types

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	library layouts gcc -O2 "$TYPES/layouts.c"
}

# sampled FUNCTION:COUNT...
sampled() {
	"$TOOLS/accesses" precise "$BATS_FILE_TMPDIR/layouts" perf.data "$@"
}

# json EXPRESSION: Python, with the first event as `event`.
json() {
	need python3
	python3 -c 'import json, sys; event = json.load(sys.stdin)["events"][0]; print(eval(sys.argv[1]))' "$1"
}

@test "type, typeoff and typecln have perf's text" {
	sampled read_count:3 read_opened:1
	run -0 perch report --sort type,typeoff,typecln
	matches 'Data Type +Data Type Offset +Data Type Cacheline'
	matches '75.00% +struct ledger +struct ledger \+0x110 \(count\) +struct ledger: cache-line 4'
	matches '25.00% +struct ledger +struct ledger \+0x8 \(opened\) +struct ledger: cache-line 0'
	run -0 perch report --sort typecln --cacheline-size 128
	has "75.00%  struct ledger: cache-line 2"
	lacks Untyped
}

@test "an element of a global array is named by its struct" {
	sampled miss:1
	run -0 perch report --sort typeoff
	has "struct slot +0x80 (misses)"
}

@test "a timer's samples go to the instruction before, on both architectures" {
	for compiler in x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc; do
		library program "$compiler" -O2 "$TYPES/layouts.c"
		"$TOOLS/accesses" timer program perf.data read_count:3 read_opened:1
		run -0 perch report --sort typeoff
		has "75.00%  struct ledger +0x110 (count)"
	done
}

@test "SPE records have types" {
	library program aarch64-linux-gnu-gcc -O2 "$TYPES/layouts.c"
	"$TOOLS/spe_make" -n 3000 -o perf.data "$PWD/program"
	run -0 perch report --sort typeoff
	has "struct ledger +0x110 (count)"
}

@test "one type in many units is one row, and namesakes stay apart" {
	echo 'struct item { long a, b; }; long one(struct item *p) { return p->b; }' >one.c
	echo 'typedef struct item { long a, b; } item; long two(const item *p) { return p->b; }' >two.c
	echo 'struct item { long a, c; }; long three(struct item *p) { return p->c; }' >three.c
	library program gcc -O2 one.c two.c three.c
	"$TOOLS/accesses" precise program perf.data one:1 two:2 three:1
	run -0 perch report --sort type -q
	has "75.00%  struct item"
	has "25.00%  struct item"
}

@test "a struct that a unit only declares is found in another" {
	echo 'struct item; long peek(struct item *p) { return ((long *)p)[1]; }' >one.c
	echo 'struct item { long a, b; } item;' >two.c
	library program gcc -O2 one.c two.c
	"$TOOLS/accesses" precise program perf.data peek:1
	run -0 perch report --sort typeoff -q
	has "struct item +0x8 (b)"
}

@test "samples without a type say why" {
	sampled read_count:3 through_void:1
	run -0 perch report --sort type
	has "25.00%  (unknown)"
	has "# Untyped: 25.00% of the profile has no data type, 25.00% in layouts: the pointer is to void"
	run -0 perch annotate --type-stat -v
	matches '25.00% +1 +\(unknown\) +the pointer is to void'
	matches 'void-pointer +through_void\+0x[0-9a-f]+ +layouts.c:[0-9]+'
	has "75.00% of that is typed"
	lacks "Annotate type"
	[[ $(perch annotate --type-stat --json | json 'event["untyped"][0]["reason"]') == void-pointer ]]

	gcc -O0 -fPIC -shared -nostdlib -o plain "$TYPES/layouts.c"
	"$TOOLS/accesses" precise plain perf.data read_count:1
	run -0 perch report --sort typecln
	has "(no debug info)"
	has "(stack operation)"
	has "build it with -g"
	run -0 perch annotate --data-type
	has "no sample has a data type"
}

@test "the view has shares, reads, writes, holes and line borders" {
	sampled read_count:30 read_opened:10
	run -0 perch annotate --data-type
	has "Annotate type: 'struct ledger' in layouts (40 samples, 100.00%)"
	matches '^ 75.00% +30 +0 +long int count; +/\* +272 +8 \*/'
	matches '^ +/\* XXX 7 bytes hole \*/'
	has "cacheline 1 boundary was 24 bytes ago"
	has "cacheline 4 boundary (256 bytes)"
	has "void (*notify)(struct ledger *, const char *, ...);"
	matches 'unsigned int kind:9; +/\* +104:1 +2 \*/'
	has "Line numbers are relative to its start"
	run -0 perch annotate --data-type --skip-empty -v read_opened
	matches '// read_opened\+0x[0-9a-f]+ +layouts.c:'
	lacks "/*   272     8 */"

	sampled post:1
	run -0 perch annotate --data-type
	matches '% +0 +1 +long int debits;'
	matches '% +1 +1 +_Atomic short int credits;'
}

@test "JSON has the same numbers" {
	sampled read_count:30 read_opened:10
	run -0 json '[(f["name"], f["offset"], f["share"], f["reads"], len(f["instructions"]))
		for f in event["types"][0]["fields"] if f["samples"]]' < <(perch annotate --data-type --json)
	[[ $output == "[('opened', 8, 25.0, 10, 1), ('count', 272, 75.0, 30, 1)]" ]]
}

@test "a type is chosen by name, as people write it" {
	sampled read_count:1 add_up:2
	for name in tidy 'struct tidy' ' struct  tidy '; do
		run -0 perch annotate --data-type="$name"
		has "'struct tidy'"
		lacks ledger
	done
	run -1 perch annotate --data-type='struct legder'
	has "did you mean 'ledger'"
	run -1 perch annotate --data-type ledger
	has "for a type, write --data-type=NAME"
	run -0 perch annotate --data-type --percent-limit 50
	lacks ledger
}

@test "a struct that is aligned and compact gets no note and no advice" {
	sampled add_up:10
	run -0 perch annotate --data-type
	has "__attribute__((aligned(64)));"
	lacks "relative to its start"
	lacks Advice
}

@test "the advice compiles, and has the offsets that it shows" {
	sampled post:10 read_count:10 read_opened:10 both_ends:10
	run -0 perch annotate --data-type=ledger
	has "the hot fields span 4 cache lines; in this order they span 1"
	for type in ledger packet; do
		perch annotate --data-type="$type" --json >advice.json
		"$TYPES/check-advice.py" "$TYPES/layouts.c" <advice.json >check.c
		gcc -o check check.c
		./check
	done
}

@test "the advice keeps what shared a line with a hot field near it" {
	cat >near.c <<-'EOF'
		struct row { long first, far[7], cold[16], second, beside, seldom; };
		long hot(struct row *row) { return row->first * row->second; }
		long rare(struct row *row) { return row->seldom; }
	EOF
	library near gcc -O2 near.c
	"$TOOLS/accesses" precise near perf.data hot:500 rare:1
	run -0 json '[f["name"] for f in event["types"][0]["advice"]["fields"]]' \
		< <(perch annotate --data-type --json)
	[[ $output == "['first', 'second', 'seldom', 'beside', 'far', 'cold']" ]]
}

@test "an integer type is chosen by its short name too" {
	echo 'unsigned long get(unsigned long *p) { return *p; }' >get.c
	library get gcc -O2 get.c
	"$TOOLS/accesses" precise get perf.data get:1
	run -0 perch annotate --data-type='unsigned long'
	has "'long unsigned int'"
}

@test "a template's name chooses all of its instances" {
	cat >box.cc <<-'EOF'
		namespace shop { template <class T> struct Box { T item; }; }
		extern "C" long both(shop::Box<int> *a, shop::Box<long> *b) { return a->item * b->item; }
	EOF
	library box g++ -O2 box.cc
	"$TOOLS/accesses" precise box perf.data both:1
	run -0 perch annotate --data-type=Box
	has "'struct shop::Box<int>'"
	has "'struct shop::Box<long int>'"
	run -0 perch annotate --data-type='Box<int>'
	lacks "Box<long"
}

@test "a seldom used field is not hot" {
	sampled read_count:1000 read_opened:3
	run -0 perch annotate --data-type
	lacks Advice
}

@test "names with escape codes stay text" {
	echo 'struct AAAAAAAA { long BBBBBBBB; }; long get(struct AAAAAAAA *p) { return p->BBBBBBBB; }' >name.c
	library program gcc -O2 name.c
	LC_ALL=C sed -i 's/AAAAAAAA/\x1b[31m"\xff=/; s/BBBBBBBB/\x1b[32m<\x07>/' program
	"$TOOLS/accesses" precise program perf.data get:1
	for command in 'report --sort typeoff' 'annotate --data-type' 'annotate --data-type --json'; do
		# shellcheck disable=SC2086
		run -0 perch $command
		has '\x1b[31m'
		has '\x1b[32m'
		lacks $'\e'
	done
}

@test "the result is the same for any number of threads" {
	sampled post:3 read_count:3 both_ends:3 add_up:3 miss:3 through_void:3
	PERCH_THREADS=1 perch annotate --data-type --type-stat -v >one
	PERCH_THREADS=7 perch annotate --data-type --type-stat -v | diff one -
}

@test "live: a slow load is blamed, and not the cached one after it" {
	need_live
	gcc -O2 -g -o chase "$TYPES/chase.c"
	perch record -q -e cpu-clock:u -- ./chase
	run -0 perch report --sort typecln
	at_least "$(share_of 'struct far: cache-line')" 60
}

@test "live: pointers kept on the stack, at -O0, are followed" {
	need_live
	gcc -O0 -g -o chase "$TYPES/chase.c"
	perch record -q -e cpu-clock:u -- ./chase
	run -0 perch report --sort typeoff
	at_least "$(share_of 'struct far +0x80 (next)')" 50
}

@test "a type that was sampled only as a member names what holds it" {
	cat >members.c <<-'END'
		struct vec3 { float x, y, z; };
		struct idle { int unused; };
		struct body { struct idle idle; struct vec3 at; };
		struct path { long length; struct vec3 steps[4]; };
		void lift(struct body *body) { body->at.y = 1; }
		void bend(struct path *path) { path->steps[2].z = 1; }
		int main(void) {}
	END
	cc -O1 -g -o members members.c
	"$TOOLS/accesses" precise members perf.data lift:2 bend:1
	run -1 perch annotate --data-type=vec3
	has "'vec3' was sampled only as a member of 'struct body', 'struct path'"
	run -1 perch annotate --data-type=idle
	has "no sample touches type 'idle'"
}
