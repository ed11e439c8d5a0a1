#!/usr/bin/env bats
# c2c report on made-up PEBS, IBS and SPE recordings. sharing_make.c describes the input lines.
load common

# made SOURCE LINE...
made() {
	printf '%s\n' "${@:2}" | "$TOOLS/sharing_make" "$1" perf.data
}

made_spe() {
	need aarch64-linux-gnu-gcc
	"$TOOLS/spe_make" -o perf.data -n 20000 "$@" "$WORKLOADS/arm64_specimen"
}

# gives FILTER EXPECTED [OPTION...]
gives() {
	need jq
	local got
	got=$(perch c2c report --json "${@:3}" | jq -c "$1")
	[[ $got == "$2" ]] || fail "$1: expected $2, got $got"
}

# The rows of --stats that are not named in the arguments must be perf's.
stats_equal_perf() {
	need perf-latest
	local other=(-e Cacheline -e '^$' "${@/#/-e}")
	diff <(perch c2c report --stats | grep -v "${other[@]}") \
		<(perf-latest c2c report --stats 2>/dev/null | sed 's/-\?nan%/ 0.0%/' | tr -s ' ' |
			grep -v "${other[@]}") --ignore-all-space
}

FALSE=('300 100 101 0 10000040 hitm 100' '300 100 101 0 10000040 store 0'
	'100 100 102 1 10000048 remote 500' '100 100 102 1 10000048 store 0')

@test "every count of --stats is perf's, for any data source" {
	for source in pebs ibs; do
		made $source '3000 100 101 0 10000000 any 400' '3000 100 102 2 10008000 any 400' \
			'50 100 102 2 50000000 l1 4'
		stats_equal_perf
	done
}

@test "each line's HITMs, stores and latencies are perf's" {
	need perf-latest
	for source in pebs ibs; do
		made $source "${FALSE[@]}" '40 100 103 2 10000048 l1 5' '70 100 103 2 10000100 locked 90'
		perf-latest c2c report --stdio >theirs 2>/dev/null
		stats_equal_perf
		gives .source "\"$source\""
		# Index, address, node, pages, share, HITMs (all, local, remote), records, loads, stores.
		gives '[.lines[] | .address, (.counts | .local_hitm, .remote_hitm, .stores)]' \
			"[$(awk '$2 ~ /^0x10000/ && $5 ~ /%/ {
				printf "%s\"%s\",%d,%d,%d", n++ ? "," : "", $2, $7, $8, $11 }' theirs)]"
		# A row of the Pareto table: the offset, then the cycles of remote and local HITMs.
		gives '.lines[0].counts.mean_cycles | [.local_hitm, .remote_hitm]' \
			"$(awk '$6 == "0x0" && $11 > 0 && !l { l = $11 } $6 == "0x8" && $10 > 0 { r = $10 }
				END { printf "[%d,%d]", l, r }' theirs)"
	done
}

@test "SPE: the counts are perf's, on each kind of CPU" {
	for midr in 410fd4f0 c00fac40 480fd060; do
		made_spe --midr $midr
		# perf also counts vector arithmetic as memory records that it cannot parse.
		stats_equal_perf 'Total records' 'Unable to parse' Events '^ *:'
	done
}

@test "SPE: verdicts, fields and the fix, with atomics that are recorded as loads" {
	made_spe --cpus 2 --threads 2 --sharing false
	gives '[.source, .cacheline_size, (.lines[] | .verdict, .object.name, .fix.edits[].name)]' \
		'["spe",64,"false-sharing","ledger","credits"]'
	gives '[.lines[0].accesses[] | [.type, .field, .offset, .size, .kind, .function]]' \
		'[["struct ledger","debits",136,8,"atomic","debit"],["struct ledger","credits",144,8,"atomic","credit"]]'
	made_spe --cpus 2 --threads 2 --sharing true
	gives '[.lines[] | .verdict, .fix.kind]' '["true-sharing","shard"]'
	made_spe --threads 6 --sharing false
	gives '[.lines[] | .verdict, (.fix.caveat | contains("sharding"))]' '["both",true]'
	made_spe --sharing none
	gives .lines '[]'
}

@test "the report fits 80 columns, and is the same for any number of threads" {
	made_spe --threads 40
	PERCH_THREADS=1 perch c2c report >one
	PERCH_THREADS=5 perch c2c report | diff one -
	(($(wc -L <one) <= 80))
	grep -qE 'debits +atomic +\(20\)' one
	(($(perch c2c report --show-all | grep -c atomic) == 40))
}

@test "false sharing, true sharing, both, and no writer" {
	made pebs "${FALSE[@]}"
	gives '[.lines[] | .verdict, .address, .line_count, .object.kind]' \
		'["false-sharing","0x10000040",1,"heap"]'
	gives '.lines[0].accesses[0] | [.type, .field, .offset, .size, .comm]' \
		'[null,null,0,null,"made\\x1bup"]'
	made pebs '100 100 101 0 10000040 locked 100' '100 100 102 1 10000040 locked 100'
	gives '[.lines[].verdict]' '["true-sharing"]'
	made pebs '100 100 101 0 10000040 locked 100' '100 100 102 1 10000040 locked 100' \
		'100 100 103 2 10000060 locked 100'
	gives '[.lines[].verdict]' '["both"]'
	made pebs '100 100 101 0 10000040 hitm 100' '100 100 102 1 10000048 hitm 100'
	gives '[.lines[].verdict]' '["unknown"]'
}

@test "a thread that seldom reads another's counter does not make the sharing true" {
	made pebs "${FALSE[@]}" '3 100 102 1 10000040 hitm 100' '3 100 101 0 10000048 hitm 100'
	gives '[.lines[].verdict]' '["false-sharing"]'
}

@test "a line is its memory, not its address" {
	made pebs '100 100 100 0 20000040 locked 100' '100 200 200 1 30000048 locked 100'
	gives '[.lines[] | .verdict, .line_count, .object.kind, .object.name]' \
		'["false-sharing",1,"mapped file","/absent.db"]'
	made pebs '100 100 100 0 10000040 locked 100' '100 200 200 1 10000048 locked 100'
	gives '[.lines[] | .verdict, .line_count]' '["unknown",2]'
	made pebs '100 100 100 0 10000040 locked 100 7040' '100 200 200 1 10005048 locked 100 7048'
	gives '[.lines[] | .verdict, .line_count]' '["false-sharing",1]'
}

@test "-d chooses the hits, and findings are ranked by their latency" {
	made pebs '300 100 101 0 10000040 hitm 100' '100 100 102 1 10000100 remote 500'
	gives '[.lines[].address]' '["0x10000100","0x10000040"]'
	gives '[.lines[].address]' '["0x10000040"]' -d lcl
	gives '[.lines[].address]' '["0x10000100"]' -d rmt
	gives '.lines' '[]' -d peer
	run -2 perch c2c report -d all
	has 'tot, lcl, rmt or peer'
}

@test "--double-cl and the line size" {
	made pebs '100 100 101 0 10000080 locked 100' '100 100 102 1 100000c0 locked 100'
	gives '[.lines[].verdict]' '["unknown"]'
	gives '[.cacheline_size, (.lines[] | .verdict, .address)]' \
		'[64,"false-sharing","0x10000080"]' --double-cl
	gives '[.cacheline_size, .lines[].verdict]' '[128,"false-sharing"]' --cacheline-size 128
}

@test "what the CPUs share" {
	made pebs "${FALSE[@]}"
	run -0 perch c2c report
	has 'CPUs 0-1 share L2; NUMA node 0'
	made pebs '100 100 101 0 10000040 locked 100' '100 100 102 3 10000048 locked 100'
	run -0 perch c2c report
	has 'CPUs 0,3 share no cache; across NUMA nodes 0-1'
}

@test "--fail-above counts only false sharing" {
	made pebs "${FALSE[@]}" '100 100 103 2 10001000 dram 800'
	run -3 perch c2c report --fail-above 49%
	has 'false sharing costs 50.0%'
	run -0 perch c2c report --fail-above 51
	run -2 perch c2c report --fail-above much
	made pebs '100 100 101 0 10000040 locked 100' '100 100 102 1 10000040 locked 100'
	run -0 perch c2c report --fail-above 0
}

@test "cheap lines are counted, and shown on request" {
	made pebs "${FALSE[@]}" '1 100 103 2 10001000 locked 10'
	run -0 perch c2c report
	has 'adds 1 cheaper'
	gives '.lines | length' 1
	gives '.lines | length' 2 --show-all
	gives '.lines | length' 0 --percent-limit 100
}

@test "without snoop results, contention is told from a hand-over by the times" {
	local first=('200 100 101 0 10000040 miss 100' '200 100 101 0 10000040 store 0')
	local second=('200 100 102 1 10000048 miss 100' '200 100 102 1 10000048 store 0')
	made pebs "${first[@]}" "${second[@]}"
	gives '[.lines[].verdict]' '["false-sharing"]'
	made pebs "${first[@]}" '' "${second[@]}"
	gives .lines '[]'
	made pebs "${first[0]}" "${second[0]}"
	gives .lines '[]'
}

@test "a clean result says what it rests on, and samples without addresses are no result" {
	made pebs '100 100 101 0 10000040 l1 4' '50 100 102 1 10000048 store 0'
	run -0 perch c2c report
	has 'No contended cache line'
	has 'From 150 PEBS samples of 2 threads on 2 CPUs'
	made pebs '100 100 101 0 0 l1 4'
	run -1 perch c2c report
	has 'perch c2c record'
}

@test "stores alone are not a clean result" {
	made pebs '100 100 101 0 10000040 store 0' '100 100 102 1 10000048 store 0'
	run -1 perch c2c report
	has 'record loads too'
	run -0 perch c2c report --stats
}

@test "a result with much that is unjudged does not read as clean" {
	made pebs '1 100 101 0 10000040 miss 100' '1 100 101 0 10000040 store 0' \
		'1 100 102 1 10000048 miss 100' '1 100 102 1 10000048 store 0'
	run -0 perch c2c report
	has 'No contended cache line'
	has 'could not be judged'
	perch export --format html | grep -q '"headline": *"No contended[^"]*could not be judged'
	made pebs '100 100 101 0 10000040 l1 4' '50 100 102 1 10000088 store 0'
	run -0 perch c2c report
	lacks 'could not be judged'
}

@test "true sharing is named for the shared bytes, though a reader beside them pays more" {
	made pebs '100 100 101 0 20000040 locked 10' '100 100 102 1 20000040 locked 10' \
		'100 100 101 0 20000060 hitm 500' '100 100 102 1 20000060 hitm 500'
	gives '[.lines[] | .verdict, .object.offset]' '["true-sharing",64]'
}
