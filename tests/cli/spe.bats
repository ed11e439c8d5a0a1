#!/usr/bin/env bats
# Reading SPE: made-up recordings of real arm64 code, compared with the latest perf.
load common

setup() {
	enter "$BATS_TEST_TMPDIR"
	need aarch64-linux-gnu-gcc
}

make_spe() {
	"$TOOLS/spe_make" -n 3000 --chunk 20000 "$@" "$WORKLOADS/arm64_specimen"
}

# samples TOOL ARGUMENTS...: a line for each sample, in one order and spacing.
samples() {
	"$1" script "${@:2}" 2>/dev/null | tr -s ' \t' ' ' | sed 's/^ //; s/ $//' | sort
}

# agrees_with_perf ARGUMENTS...
agrees_with_perf() {
	samples perch "$@" >ours
	samples perf-latest "$@" >theirs
	[[ -s ours ]]
	diff ours theirs | head >&2
	cmp ours theirs
}

# count REGEX: the packets of perf.data that perf's dump shows so.
count() {
	[[ -e dump ]] || perf-latest report -D -i perf.data 2>/dev/null >dump
	grep -cE -- "$1" dump
}

# row NAME REPORT-ARGUMENTS...: the samples of the row with that name.
row() {
	perch report -q -n -t '|' "${@:2}" | awk -F ' *[|] *' -v name="$1" '{ sub(/ +$/, "") } $NF == name { print $2 + 0 }'
}

@test "one record is one sample, with no flag" {
	make_spe
	run -0 perch report --stdio
	has "Samples: 3K of event 'arm_spe'"
	has 'Event count (approx.): 3000'
	[[ $(grep -c '^# Samples' <<<"$output") == 1 ]]
	matches 'L1D miss +LLC miss +TLB walk +Mispred +Latency'
	matches 'arm64_specimen +\[\.\] sve_gather'
}

@test "every record has perf's ip, symbol, thread, CPU, time and latency" {
	need perf-latest
	make_spe
	agrees_with_perf --itrace=i1i --ns -F comm,pid,tid,cpu,time,ip,sym,weight
	[[ $(wc -l <ours) == 3000 ]]
}

@test "every access has perf's addresses and level, on each kind of CPU" {
	need perf-latest
	for cpu in 410fd0c0 '410fd4f0 --v2' c00fac40 480fd060 410fd8e0 '410fd8e0 --v2' 410fd4f0,480fd060; do
		# shellcheck disable=SC2086
		make_spe --midr $cpu
		# perf's event also takes vector arithmetic, which accesses nothing.
		samples perf-latest --itrace=M --ns -F time,ip,addr,phys_addr,data_src | grep -E 'OP (LOAD|STORE)' >theirs
		samples perch --itrace=M --ns -F time,ip,addr,phys_addr,data_src >ours
		at_least "$(wc -l <ours)" 1000
		diff ours theirs | head >&2
		cmp ours theirs
	done
}

@test "--itrace gives perf's separate events" {
	need perf-latest
	make_spe
	agrees_with_perf --itrace=fmtba --ns -F event,time,ip,addr
	# perf alone marks a branch that was not taken.
	samples perf-latest --itrace=bl --ns -F time,ip,brstack | sed -E 's|/([PM])N/|/\1/|' >theirs
	samples perch --itrace=bl --ns -F time,ip,brstack | cmp - theirs
	run -0 perch report --stdio --itrace --sort dso
	[[ $(grep -c '^# Samples' <<<"$output") == 10 ]]
	make_spe --chunk 1000000 --cpus 1
	agrees_with_perf --itrace=i7i --ns -F time,period,ip
}

@test "--itrace refuses what SPE cannot give" {
	make_spe
	run -2 perch report --itrace=i100us
	has 'no period in time'
	run -2 perch report --itrace=ig
	has "nothing for 'g'"
}

@test "the dump of packets is perf's" {
	need perf-latest
	make_spe --vector-bits 512
	perch report -D | grep -E '^\.  [0-9a-f]{8}:' >ours
	perf-latest report -D -i perf.data 2>/dev/null | grep -E '^\.  [0-9a-f]{8}:' >theirs
	grep -q 'SME-OTHER ETS 1024' ours
	cmp ours theirs
}

@test "each record has the length that perf dumps for it" {
	need perf-latest
	make_spe --cpus 1 --vector-bits 512 --tile-bits 4096
	perf-latest report -D -i perf.data 2>/dev/null |
		awk '/ (EVLEN|ETS) / { sub(/.* (EVLEN|ETS) /, ""); bits = $1 } / TS [0-9]+$/ { print bits ? bits : "-"; bits = 0 }' >theirs
	perch script -F veclen | awk '{ print $NF }' >ours
	grep -q 4096 ours
	cmp ours theirs
}

@test "threads are the same from contexts, switches, a container's switches and rings" {
	make_spe
	samples perch -F comm,pid,tid,ip,addr,weight >expected
	[[ $(cut -d ' ' -f 2 expected | sort -u | wc -l) == 6 ]]
	for how in switch cpu-switch namespace ring; do
		make_spe --threads-by $how
		samples perch -F comm,pid,tid,ip,addr,weight | cmp - expected
	done
}

@test "perf agrees on threads from CPU-wide switches and from rings" {
	need perf-latest
	make_spe --threads-by cpu-switch
	agrees_with_perf --itrace=i1i --ns -F tid,time,ip
	make_spe --threads-by ring
	# perf starts each ring with a sample that no record gave.
	samples perf-latest --itrace=i1i -F tid,ip,weight | grep -v ' 0 0$' >theirs
	samples perch -F tid,ip,weight | cmp - theirs
}

@test "records without a usable time still have threads and symbols" {
	make_spe
	perch report -q -n --sort tid,sym >expected
	make_spe --no-timestamps
	perch report -q -n --sort tid,sym | cmp - expected
	make_spe --no-clock
	perch report -q -n --sort tid,sym | cmp - expected
	run -0 perch report --stdio
	has 'lacks TIME_CONV'
	lacks 'Threads unknown'
	make_spe --no-timestamps --threads-by switch
	run -0 perch report --stdio
	has 'Threads unknown'
}

@test "bad bytes cost one record each, and are counted" {
	make_spe --damage 99
	run -0 perch report --stdio
	has 'Event count (approx.): 2970'
	has '30 SPE records were damaged'
}

@test "sort keys and conditions count what the packets say" {
	need perf-latest
	make_spe
	[[ $(row 'SME 1024' --sort veclen) == $(count 'ETS 1024') ]]
	[[ $(($(row 'SVE 256' --sort veclen) + $(row 'SME 256' --sort veclen))) == $(count 'EVLEN 256') ]]
	[[ $(($(row 'SVE empty' --sort simd) + $(row 'SME empty' --sort simd))) == $(count EMPTY-PRED) ]]
	[[ $(row ASE --sort simd) == $(count ' ASE ') ]]
	[[ $(row 'load atomic' --sort operation) == $(count ' LD AT') ]]
	[[ $(row yes --sort l1d-miss) == $(count L1D-REFILL) ]]
	[[ $(row yes --sort tlb-miss) == $(count TLB-REFILL) ]]
	[[ $(row yes --sort branch-miss) == $(count MISPRED) ]]
	[[ $(row 7 --sort issue_lat) == $(count 'LAT 7 ISSUE') ]]
	[[ $(row 1 --sort xlat_lat) == $(count 'LAT 1 XLAT') ]]
	[[ $(perch script -F ip --where 'total_lat>=100' | wc -l) == $(count 'LAT [0-9]{3,} TOT') ]]
	[[ $(row yes --sort llc-miss --where llc-miss,!remote-access) == $(($(count LLC-REFILL) - $(count REMOTE))) ]]
}

@test "columns are rates among accesses or branches, and means" {
	need perf-latest
	make_spe
	expected=$(awk -v misses="$(count L1D-REFILL)" -v accesses="$(count ' (LD|ST) ')" \
		-v wrong="$(count MISPRED)" -v branches="$(count ' B ')" '
		/ TOT$/ { sum += $(NF - 1) }
		END { printf "100.00%%|%.2f%%|%.2f%%|%.1f|", 100 * misses / accesses, 100 * wrong / branches, sum / 3000 }' dump)
	run -0 perch report -q -t '|' --sort comm --columns l1d-miss,branch-miss,total_lat
	output=${output// /}
	has "$expected"
	run -2 perch report --columns misses
	has 'l1d-miss'
}

@test "--vector shows each function's share, lengths and wasted lanes" {
	make_spe --vector-bits 512
	run -0 perch report --stdio --vector
	matches 'Vector +Wasted lanes +Lengths +Symbol'
	matches '% +[1-9][0-9.]+% +[1-9][0-9.]+% +SVE 512 +\[\.\] sve_gather'
	matches 'SME 512 \+ SME 1024 +\[\.\] sme_outer_product'
	matches '% +0\.00% +ASE +\[\.\] neon_scale'
	matches '% +0\.00% +- +- +\[\.\] debit'
}

@test "the result is the same from a pipe, and for any number of threads" {
	make_spe
	PERCH_THREADS=1 perch report --stdio --columns all --sort tid,sym >expected
	PERCH_THREADS=5 perch report --stdio --columns all --sort tid,sym | cmp - expected
	make_spe -o - | perch report -i - --stdio --columns all --sort tid,sym | cmp - expected
}

@test "a raw buffer opens" {
	need_shared corpus/spe
	run -0 perch script -f -i "$SHARED/corpus/spe/hiperf-4rec.spe" -F ip,addr,weight
	[[ ${#lines[@]} == 4 ]]
	matches 'ffffffe5aead80b0 +8 +ffffffc08420e068'
	run -0 perch script -f -i "$SHARED/corpus/spe/quipper-el2-context.spe" -F tid
	has 24448
	run -0 perch report -f -D -i "$SHARED/corpus/spe/arm-load-pa-datasrc.spe"
	has 'PA 0x8032c955a43 ns=1 ch=0 pat=0'
}

@test "other recordings say that they have no operations" {
	need_shared corpus
	for option in --vector --sort=veclen --where=load; do
		run -1 perch report -f -i "$SHARED/corpus/format/plain-6.16.data" $option
		has 'record with -e arm_spe//'
	done
	run perch report -f --stdio -i "$SHARED/corpus/hardware-trace/intel-pt-4.14.data"
	[[ $(grep -c 'Intel PT trace .* is not decoded' <<<"$output") == 1 ]]
	run perch report -f --stdio -i "$SHARED/corpus/hardware-trace/coresight-etm.data"
	has 'CoreSight trace'
}
