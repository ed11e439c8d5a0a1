load common

setup_file() {
	enter "$BATS_FILE_TMPDIR"
	# Made up: every kind of hit, each with its own count, address and latency.
	local n=0
	for kind in l1 hitm locked remote dram store miss; do
		echo "$((++n * 7)) 100 101 0 0x10000${n}08 $kind $((n % 5 * 30))"
	done | "$TOOLS/sharing_make" pebs pebs.data
	printf '%s\n' '30 100 101 0 0x10000008 l1 4' '10 100 102 1 0x20000040 l1 8' | "$TOOLS/sharing_make" pebs known.data
}

setup() {
	enter "$BATS_FILE_TMPDIR"
}

# perf adds two empty IPC columns beside a symbol.
rows() {
	"$1" mem report --stdio -f -i "${@:2}" 2>/dev/null | grep -v -e '^#' -e '^$' | tr -s ' ' | sed 's/ *$//; s/ - -$//' | sort
}

@test "tables are weighted as perf's, on made-up samples" {
	need perf-latest
	for keys in mem snoop,locked tlb,blocked local_weight weight,mem symbol_daddr; do
		[[ -n $(rows perch pebs.data --sort "$keys") ]]
		diff <(rows perf-latest pebs.data --sort "$keys") <(rows perch pebs.data --sort "$keys")
	done
}

@test "tables equal perf's on a real PEBS recording" {
	need perf-latest
	need_shared corpus/format/pebs-ldlat-wstruct-5.17.data
	set -- "$SHARED/corpus/format/pebs-ldlat-wstruct-5.17.data" --sort local_weight,mem,dso,snoop,tlb,locked
	[[ $(rows perch "$@" | wc -l) == 14 ]]
	diff <(rows perf-latest "$@") <(rows perch "$@")
}

@test "the summary gives levels, latencies and objects" {
	run -0 perch mem report -i known.data
	matches '100.00% +100.00% +5.0 +L1 hit'
	matches '60.00% +\(heap\)'
	perch mem report -i known.data --json | jq -e '.weight == "latency" and .samples == 40 and
		.levels[0].mean_latency == 5 and .objects[1].share == 40 and .kinds == null'
}

@test "the summary fits one screen" {
	run -0 perch mem report -i pebs.data
	has "Served from"
	table=$(grep -v '^#' <<<"$output")
	(($(wc -l <<<"$table") <= 22 && $(wc -L <<<"$table") <= 80))
}

@test "what a filter or a key leaves out is said" {
	run -0 perch mem report -i known.data --tid 102
	has '# Filtered'
	lacks '(heap)'
	run -0 perch mem report -i known.data --sort phys_daddr
	has '# Not measured: physical addresses'
	echo '5 100 101 0 0x10000008 l1 4 7008' | "$TOOLS/sharing_make" pebs physical.data
	run -0 perch mem report -i physical.data --sort phys_daddr
	lacks 'Not measured'
}

@test "perf's order of words is not taken for a program" {
	run -2 perch mem -t load record true
	has "write 'perch mem record' in full"
	run -2 perch c2c rep
	has "write 'perch c2c report' in full"
}

@test "one step needs a file that it can read back" {
	run -2 perch mem -o /dev/null true
	has 'the report needs a file'
}

@test "a long type is cut, and its field is not" {
	cd "$BATS_TEST_TMPDIR"
	local type
	type=struct\ $(printf 'long_%.0s' {1..20})
	echo "$type { long first, second; }; void touch($type *p) { p->second = 1; } int main() {}" >long.c
	cc -O1 -g -o long long.c
	"$TOOLS/accesses" timer long perf.data touch:10
	run -0 perch mem report
	matches '^ .{10}struct (long_)+l?o?n?g?\.\.\. \+0x8 \(second\)$'
}

@test "a line is named by its first byte" {
	run -0 perch mem report -i known.data --sort dcacheline --cacheline-size 128 -q
	matches '60.00% +30 +\[.\] 0x0000000010000000'
	matches '40.00% +10 +\[.\] 0x0000000020000000'
}

@test "a timer gives kinds, objects and fields, and invents no level" {
	cd "$BATS_TEST_TMPDIR"
	need_live
	run -0 perch mem --source timer -- "$WORKLOADS/example"
	has "ATOMIC"
	has "tally (global)"
	matches 'struct tally \+0x8 \(right\)'
	lacks "L1"
	run -0 perch mem report --sort mem,symbol_daddr
	matches 'N/A +\[.\] tally\+0x8'
	has "# Not measured: cache levels"
}

@test "a recording with no addresses says what to record" {
	cd "$BATS_TEST_TMPDIR"
	need_live
	perch record -q -e cpu-clock -- "$WORKLOADS/example"
	run -1 perch mem report --sort symbol_daddr
	has "perch mem record"
	run -0 perch mem report
	has "struct tally"
	has "# No objects"
}

@test "a load from another chip is remote in the summary, and as perf has it in the key" {
	printf '%s\n' '10 100 101 0 0x10000008 chip 300' '10 100 101 0 0x10000008 miss 100' |
		"$TOOLS/sharing_make" pebs chip.data
	run -0 perch mem report -i chip.data
	matches '75.00% +50.00% +300.0 +Remote$'
	run -0 perch mem report -i chip.data --sort mem
	matches '75.00% +10 +N/A'
}

@test "options about stacks give the table, and --json refuses those about text" {
	for option in --children --max-stack=3 --no-inline; do
		run -0 perch mem report -i known.data $option
		has 'Memory access'
	done
	run -2 perch mem report -i known.data --json -q
	has quiet
}
