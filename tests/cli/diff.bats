load common

# build NAME ROUNDS PADDING: the same program each time, moved about and with `tuned` costing ROUNDS.
build() {
	mkdir -p "$1"
	cat >"$1/program.c" <<-END
		struct box { char padding[$3]; _Atomic long count; } box;
		__attribute__((noinline)) void tuned(void) { for (long i = 0; i < $2; i++) box.count++; }
		__attribute__((noinline, aligned($3))) void steady(void) { for (volatile long i = 0; i < 30000000; i++); }
		int main(void) { tuned(); steady(); return 0; }
	END
	cc -O1 -g -o "$1/program" "$1/program.c"
}

@test "a rebuilt program is compared by function and by type" {
	need_live
	build old 20000000 64
	build new 1000000 4096
	perch record -q -e cpu-clock -- old/program
	perch record -q -e cpu-clock -- new/program
	run -0 perch diff
	matches '^ +[0-9.]+% +[0-9.]+% +-[0-9.]+%  +[0-9.]+ +[0-9.]+ +-[0-9.]+%  +program +\[.\] tuned$'
	[[ $(grep -c steady <<<"$output") == 1 ]]
	perch diff perf.data.old perf.data --sort type --json | jq -e '.tables[0].rows[] |
		select(.keys.type == "struct box") | .old.period > 3 * .new.period and .new.samples > 0 and (.cost_is_noise | not)'
}

# made_up FILE COUNT...: that many samples in each of a row of threads.
made_up() {
	for ((i = 2; i <= $#; i++)); do
		echo "${!i} 100 $((100 + i)) 0 0x10000000 l1 1"
	done | "$TOOLS/sharing_make" pebs "$1"
}

@test "changes within sampling noise are marked" {
	# A count of n varies by its square root: 1000 to 1080 is 1.75 deviations, and to 1100, 2.18.
	made_up old.data 1000 1000 8000 0
	made_up new.data 1080 1100 7720 100
	run -0 perch diff old.data new.data --sort tid -t , -q
	matches '^10.00%,10.80%,\+0.80%~,.*,\+8.00%~,102:'
	matches '^10.00%,11.00%,\+1.00%,.*,\+10.00%,103:'
	matches '^0.00%,1.00%,\+1.00%,0,.*,new,105:'
	[[ ${lines[0]} == *104:* ]]
	run -0 perch diff old.data old.data --sort tid -q
	[[ $(grep -c '+0.00%~.*+0.00%~' <<<"$output") == 3 ]]
}

@test "shares equal perf diff's" {
	need perf
	made_up old.data 1000 3000
	made_up new.data 3000 2000
	diff <(perf diff -s pid old.data new.data 2>/dev/null | awk '/^ +[0-9]/ { print $1, $2 }' | sort) \
		<(perch diff -q -s pid old.data new.data | awk 'NF { print $1, $3 }' | sort)
	[[ $(perch diff -q -s pid old.data new.data | grep -c 35.00%) == 2 ]]
}

@test "a missing recording is named" {
	run -1 perch diff
	has "perf.data.old"
	run -2 perch diff a b c
}

@test "-c and -C mean what they do in perf diff" {
	made_up old.data 10 30
	run -2 perch diff -c ratio old.data old.data
	has "always shown"
	name=$(perch diff --json -s comm old.data old.data | jq -r '.tables[0].rows[0].keys.comm')
	run -0 perch diff -q -s comm -C "$name" old.data old.data
	has "$name"
	run -0 perch diff -q -s comm -C 0 old.data old.data
	lacks "$name"
}

@test "a note says which recording it is about" {
	made_up old.data 10 30
	run -0 perch diff -s type old.data old.data
	matches '^# \(old\) Untyped: '
	matches '^# \(new\) Untyped: '
}
