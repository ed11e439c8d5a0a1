#!/usr/bin/env bats
# What perch writes, against Documentation/file-format.md and against perf.
# shellcheck disable=SC2016
load common
load cpus

setup() {
	enter "$BATS_TEST_TMPDIR"
	need_live
}

SPIN=$WORKLOADS/spe_spin

# by_the_page FILTER [FILE]: the jq filter must hold.
by_the_page() {
	need python3 jq
	python3 "$ROOT/tests/cli/by-the-page.py" "${PAGE-$ROOT/Documentation/file-format.md}" "${2-perf.data}" >parsed.json || return
	jq -e "$1" parsed.json || fail "not '$1' in $(head -c 2000 parsed.json)"
}

# saved_text VERSION: a /proc/schedstat. CPUs 0, 2, 3 and 33 of 36 are online, and CPU 3 is isolated.
saved_text() {
	local counters names=('' '')
	counters=$(seq -s ' ' $(($1 == 17 ? 45 : 36)))
	(($1 < 17)) || names=('SMT ' 'PKG ')
	cat <<-END
		version $1
		timestamp 4297299139
		cpu0 0 0 0 0 0 0 9 8 7
		domain0 ${names[0]}0,00000005 $counters
		domain1 ${names[1]}2,00000005 $counters
		cpu2 0 0 0 0 0 0 9 8 7
		domain0 ${names[0]}0,00000005 $counters
		domain1 ${names[1]}2,00000005 $counters
		cpu3 0 0 0 0 0 0 9 8 7
		cpu33 0 0 0 0 0 0 9 8 7
		domain0 ${names[1]}2,00000005 $counters
	END
}

# Records on that machine, with the file `schedstat` in a /proc of its own.
record_with_domains() {
	unshare -m true 2>/dev/null || lacking "needs a mount namespace"
	standin_files sys/devices/system/cpu online=0,2-3,33 present=0-35
	mkdir -p proc
	SYSFS_PATH=$PWD/sys unshare -m bash -ec 'mount --rbind /proc proc
		mount -t tmpfs none /proc
		ln -s "$PWD"/proc/{self,sys,cpuinfo,kallsyms,modules,$$} /proc 2>/dev/null
		cp schedstat /proc
		exec perch record -q -N --per-thread -e cpu-clock:u "$@" -- true' - "$@"
}

@test "CPU domains: both layouts of versions 15 to 17 are as the page says" {
	for version in 15 16 17; do
		saved_text $version >schedstat
		for count in '' --cpu-domain-count; do
			record_with_domains $count
			by_the_page ".NRCPUS == {available: 36, online: 4} and (.CPU_DOMAIN_INFO |
				.version == $version and .max_domains == 2 and .nr_cpus == (${count:+4 //} null) and
				[.cpus[] | [.cpu, .domains[].list]] == [[0, \"0,2\", \"0,2,33\"], [2, \"0,2\", \"0,2,33\"], [3], [33, \"0,2,33\"]] and
				(.cpus[0].domains[1] | .number == 1 and .mask == \"2,00000005\" and
					.name == (if $version == 17 then \"PKG\" else null end)))"
			run -0 perch report --header-only -I
			[[ $(grep -c 'Domain cpu list  : 0,2,33' <<<"$output") == 3 ]]
		done
	done
}

@test "CPU domains: the latest perf prints the default layout as perch does" {
	need perf perf-latest
	for version in 15 16 17; do
		saved_text $version >schedstat
		record_with_domains
		perf-latest report --header-only -I | grep -i 'domain\|schedstat' >theirs
		[[ $(grep -c 'Domain cpu list' theirs) == 5 ]]
		perch report --header-only -I | grep -i 'domain\|schedstat' | diff theirs -
	done
	record_with_domains --cpu-domain-count
	perf report --header-only | grep -q 'nrcpus online : 4'
}

@test "CPU domains: text that perf would reject the file over is left out" {
	for damage in 's/version 17/version 14/' /^cpu3.0/d s/cpu33/cpu36/ s/0,00000005/mask/ /^cpu0/d; do
		saved_text 17 | sed "$damage" >schedstat
		record_with_domains
		by_the_page '.NRCPUS and .CPU_DOMAIN_INFO == null'
	done
}

@test "a page that has drifted fails" {
	saved_text 17 >schedstat
	record_with_domains
	for drift in '/^| `max_domains`/s/u32/u64/' 's/version >= 17/version >= 18/' '/^| `e_flags`/d'; do
		sed "$drift" "$ROOT/Documentation/file-format.md" >page.md
		PAGE=page.md run ! by_the_page .CPU_DOMAIN_INFO
	done
}

@test "a killed recorder's file is as the page says" {
	run -137 perch record -N -e cpu-clock -- sh -c "$SPIN 5; until [ \$(perch script -F ip 2>/dev/null | wc -l) -gt 0 ]; do sleep 0.1; done; kill -STOP \$PPID; sleep 0.1; kill -KILL \$PPID"
	by_the_page ".samples == $(perch script -F ip | wc -l) and .samples > 0 and .bits_after_data - [2, 21] == [] and
		.CLN_SIZE.bytes >= 32 and .E_MACHINE.e_machine == $(od -An -j18 -N2 -tu2 "$SPIN")"
}

@test "a kill in the middle of a flush leaves every earlier sample" {
	for z in '' -z; do
		perch record -q -N $z -e cpu-clock -- "$SPIN" 5
		perch script -F time,ip,dso >before
		at_least "$(wc -l <before)" 10
		dd if=/dev/zero of=perf.data bs=1 seek=72 count=32 conv=notrunc status=none
		perch script -F time,ip,dso | diff before -
	done
}

@test "cut stacks are marked as the page says" {
	perch record -q -N -e cpu-clock:u --call-graph dwarf,64 -- "$WORKLOADS/stacks" deep 50
	by_the_page '.cuts | any(. == "copy")'
	perch record -q -N -e cpu-clock/max-stack=3/u --call-graph dwarf -- "$WORKLOADS/stacks" deep 50
	by_the_page '.cuts | any(. == "depth")'
	perch record -q -N -e cpu-clock:u --call-graph dwarf -- "$SPIN" 5
	by_the_page '.cuts | any(. == "whole")'
}

@test "Arm NN's notes are as the page says" {
	unshare -n true 2>/dev/null || lacking "needs a network namespace"
	unshare -n perch record -q -N -k monotonic_raw --armnn -- sh -c 'echo $$ >pid; exec "$0" swapped' "$TOOLS/armnn_client"
	by_the_page ".notes | all(.version == 1 and .pid == $(cat pid) and .sample_ns == .raw_ns and .monotonic_ns > 0) and
		any(.kind == 2 and .length == 0) and (map(select(.kind == 1).bytes) | add | .[16:24] == \"45495434\")"
}

@test "perch's own section is as the page says, and perf passes over it" {
	"$TOOLS/write_notes" perf.data colour green
	by_the_page '.PERCH == {version: 1, count: 1, notes: ["colour", "green"]}'
	need perf perf-latest
	for perf in perf perf-latest; do
		[[ $($perf script -F ip | wc -l) == 1 ]]
	done
}

@test "a bundle is as the page says" {
	perch record -q -e cpu-clock:u -- "$SPIN" 5
	perch archive -o bundle
	by_the_page ".bundle | .recording_size == $(stat -c %s perf.data) and .index_offset % 64 == 0 and
		(.index | all(.offset % 64 == 0 and (.key | test(\"^(elf|debug):\"))))" bundle
	local size offset
	size=$(stat -c %s "$SPIN")
	offset=$(jq "first(.bundle.index[] | select(.size == $size).offset)" parsed.json)
	cmp -n "$size" -i "$offset:0" bundle "$SPIN"
}

@test "both versions of perf read every sample of a file and a pipe, compressed or not" {
	need perf perf-latest
	for z in '' -z; do
		perch record -q -N $z -e '{cpu-clock,faults}' -o file.data -- "$SPIN" 5
		perch record -q -N $z -e '{cpu-clock,faults}' -o - -- "$SPIN" 5 >pipe.data
		for perf in perf perf-latest; do
			diff <(perch script -i file.data --ns -F tid,time,event,ip | xargs) <($perf script -i file.data --ns -F tid,time,event,ip | xargs)
			diff <(perch script -i pipe.data --ns -F tid,time,event,ip | xargs) <($perf script -i - --ns -F tid,time,event,ip <pipe.data | xargs)
		done
		at_least "$(perch script -i pipe.data -F ip | wc -l)" 50
	done
}

# The items that describe the machine, in no order. perf lists PMUs of its own, and 'cpu' always.
machine_features() {
	perf-latest report -i "$1" --header-only -I | sed -E 's/, free = .*//' |
		grep -vE '^# (captured on|data (offset|size)|feat offset|perf version|cmdline|event |time of|sample duration|missing features)|(not available|empty)$' |
		sed -E '/pmu (mappings|capabilities)/s/(:|,) /\n/g' | grep -vE '^(cpu = 4|.* = [0-9]{10})$' | sort
}

@test "the machine's features are those that perf writes" {
	need perf-latest
	perch record -q -N -e cpu-clock -o ours.data -- true
	perf-latest record -q -N --no-bpf-event -e cpu-clock -o theirs.data -- true
	machine_features ours.data >ours
	grep -q 'sibling' ours
	machine_features theirs.data | diff - ours
}

@test "a hybrid CPU's PMUs and their capabilities are stored" {
	need perf-latest
	standin_tree
	alder_lake
	standin perch record -q -N -e cpu-clock -- true
	run -0 perf-latest report --header-only -I
	has 'cpu_core cpu list : 0'
	has 'cpu_atom pmu capabilities: max_precise=2, pmu_name=alderlake_hybrid'
}

@test "an Arm CPU's id is that of the first one online" {
	standin_files sys/devices/system/cpu online=2-3 present=0-3 cpu2/regs/identification/midr_el1=0x00000000410fd4f0
	SYSFS_PATH=$PWD/sys perch record -q -N --per-thread -e cpu-clock:u -- true
	perch report --header-only | grep -qx '# cpuid : 0x00000000410fd4f0'
}
