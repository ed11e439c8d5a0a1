#!/usr/bin/env bats
# Recording SPE, against the stand-in kernel. None of this has run on the hardware.
load common
load standin

setup() {
	enter "$BATS_TEST_TMPDIR"
	need_live
	standin_tree
	LAST_CPU=$(($(getconf _NPROCESSORS_ONLN) - 1))
}

teardown() {
	[[ -z ${SPINNER-} ]] || kill "$SPINNER"
}

one_pmu() {
	standin_spe 0 "0-$LAST_CPU"
}

# two_pmus [MIDR of the second]
two_pmus() {
	((LAST_CPU)) || skip "needs two CPUs"
	standin_spe 0 0
	standin_spe 1 "1-$LAST_CPU" "$@"
}

# Uses its argument's hundredths of a second in spin().
SPIN=$WORKLOADS/spe_spin

written() {
	awk '$1 == "records" { sum += $3 } END { print sum + 0 }' standin.log
}

# Every whole record that the hardware wrote is a sample, and the driver's rules were kept.
nothing_is_lost() {
	at_least "$(written)" 100
	[[ $(perch script -F ip | wc -l) == "$(written)" ]]
	run -1 grep misuse standin.log
}

# The share of the samples that the workload's function has, under the workload's name.
spin_share() {
	"$@" report -i perf.data --stdio -q --itrace=i1i --sort comm,sym 2>/dev/null | awk '/ spe_spin +\[\.\] spin *$/ { print $1 }'
}

@test "mem record uses every SPE PMU, and perf reads the result" {
	two_pmus
	run -0 standin perch mem record -- sh -c "taskset -c 0 $SPIN 15 & taskset -c 1 $SPIN 15; wait"
	lacks timer
	grep -q '^open arm_spe_0 cpu=0 config=0x600000003 config1=0 config2=30 ' standin.log
	grep -qE '^records arm_spe_0 [1-9]' standin.log
	grep -qE '^records arm_spe_1 [1-9]' standin.log
	nothing_is_lost
	at_least "$(spin_share perch)" 70
	run -0 perch script -F data_src,phys_addr
	matches 'LOAD.*L2.*Peer.* 7[0-9a-f]{8}$'

	need perf perf-latest
	for perf in perf perf-latest; do
		at_least "$(spin_share $perf)" 70
		diff <(perch script --ns -F tid,cpu,time,ip | sort -b | xargs) \
			<($perf script -i perf.data --itrace=i1i --ns -F tid,cpu,time,ip 2>/dev/null | sort -b | xargs)
	done
	perf-latest report -D -i perf.data 2>/dev/null | grep -q 'Per CPU mmaps'
}

@test "CPUs that differ get metadata version 2, and each its own data sources" {
	two_pmus 0x00000000c00fac40
	standin perch record -e arm_spe/load_filter=1/ -- sh -c "taskset -c 0 $SPIN 5; taskset -c 1 $SPIN 5"
	# The stand-in's value 0x9 is a peer on Neoverse, and L2 on AmpereOne.
	run -0 perch script -F cpu,data_src,weight --where 'total_lat>100' --cpu 0
	has Peer
	run -0 perch script -F cpu,data_src,weight --where 'total_lat>100' --cpu 1
	lacks Peer
	need perf-latest
	run -0 perf-latest report -D -i perf.data
	has 'Header version     :2'
	has 0xc00fac40
}

@test "the ring is drained across its wrap" {
	one_pmu
	standin perch record -e arm_spe/store_filter=1/ -m ,128K -- taskset -c 0 "$SPIN" 80
	grep -q wrapped standin.log
	nothing_is_lost
}

@test "a full ring is reported, and sampling goes on" {
	one_pmu
	run -0 standin perch record -e arm_spe// -c 1024 -m ,2 -- taskset -c 0 "$SPIN" 60
	has 'trace buffer was full'
	lacks Collisions
	at_least "$(grep -c revived standin.log)" 2
	nothing_is_lost
	run -0 perch report --stdio
	has "full $(grep -cE '^(truncated|partial)' standin.log) times"
	matches "Skipped: $(grep -c ^partial standin.log) SPE record"
}

@test "collisions are reported" {
	one_pmu
	run -0 standin perch record -e arm_spe// -c 100 -- "$SPIN" 5
	has 'is 256, the least'
	has Collisions
	run -0 perch report --stdio
	has Collisions
}

@test "an ordinary user records without physical addresses or contexts" {
	one_pmu
	STANDIN_ORDINARY=1 run -0 standin perch mem record -- sh -c "$SPIN 10 & $SPIN 10; wait"
	has 'without physical addresses'
	nothing_is_lost
	at_least "$(spin_share perch)" 70
	[[ $(perch report -q --sort tid --comms spe_spin | grep -c spe_spin) == 2 ]]
}

@test "--per-thread gives each thread a ring" {
	one_pmu
	standin perch record -e arm_spe// --per-thread -- "$SPIN" 15
	grep -q '^aux arm_spe_0 cpu=-1' standin.log
	nothing_is_lost
	at_least "$(spin_share perch)" 70
	need perf-latest
	at_least "$(spin_share perf-latest)" 70
}

@test "--per-thread keeps one of two PMUs, and says so" {
	two_pmus
	run -0 standin perch record -e arm_spe// --per-thread -- "$SPIN" 5
	has "CPUs of 'arm_spe_1' is not sampled"
}

@test "a running process, and whole CPUs" {
	one_pmu
	"$SPIN" 3000 3>&- &
	SPINNER=$!
	# Its user time, in clock ticks, shows that it has got to spin().
	while (($(cut -d ' ' -f 14 "/proc/$SPINNER/stat") < 5)); do sleep 0.02; done
	standin perch record -e arm_spe// -p $SPINNER -- sleep 0.3
	at_least "$(spin_share perch)" 70
	need_allowed 0
	rm standin.log
	STANDIN_NO_CONTEXT=1 standin perch record -e arm_spe// -a -- sleep 0.3
	nothing_is_lost
	run -0 perch report -q --sort tid,sym
	matches " $SPINNER:spe_spin +\[\.\] spin"
}

@test "compressed, through a pipe, and beside another event" {
	one_pmu
	standin perch record -z -e arm_spe// -- "$SPIN" 5
	nothing_is_lost
	rm standin.log
	standin perch record -o - -e arm_spe// -- "$SPIN" 5 >perf.data
	nothing_is_lost
	standin perch record -e arm_spe// -e cpu-clock -g -- "$SPIN" 5
	run -0 perch report --stdio --no-children -g none
	has "event 'arm_spe'"
	has "event 'cpu-clock"
}

@test "what SPE cannot do is refused with the cure" {
	one_pmu
	run -2 standin perch record -e arm_spe// -F 1000 -- true
	has 'give a period'
	run -0 standin perch record -o stacks.data -e arm_spe// -g -- true
	has 'none of these events gives stacks'
	run -2 standin perch record -e arm_spe// -k mono -- true
	has 'leave out -k'
	run -2 standin perch record -e arm_spe/load_filter=1/ -e arm_spe/store_filter=1/ -- true
	has 'one event at a time'
	run -1 standin perch record -e arm_spe/event_filter=1/ -- true
	has arm_spe
	[[ ! -e perf.data ]]
}
