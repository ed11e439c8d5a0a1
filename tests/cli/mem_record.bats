#!/usr/bin/env bats
# The choice of a memory source. The hardware is the stand-in kernel's, with a sysfs tree for each CPU.
load common
load cpus

setup() {
	enter_standin
	need_live
	# The modifier that an event's name gains when it falls back to user mode.
	U=$(allowed 1 || echo u)
}

SPIN=$WORKLOADS/spe_spin

# record mem|c2c [OPTION...]
record() {
	rm -f standin.log
	run -0 standin perch "$1" record -N "${@:2}" -- "${RUN[@]:-true}"
	[[ ! -e standin.log ]] || ! grep misuse standin.log
}

events() {
	perch report --header-only 2>/dev/null | sed -n 's/^# event : name = \(.*\), , .*/\1/p;s/^# event : name = \(.*\), id = .*/\1/p' |
		sed 's/, $//' | grep -v ^dummy | xargs
}

opened() {
	grep -qE "^open $1" standin.log || fail "no '$1' in: $(cat standin.log)"
}

@test "with no PMU the timer samples registers, and one line says why" {
	RUN=("$SPIN" 5)
	record mem
	[[ $(grep -c timer <<<"$output") == 1 ]]
	matches 'timer.*no PMU'
	need perf
	run -0 perf evlist -v
	matches '^cpu-clock.* 4000,.*TIME\|CPU\|PERIOD\|REGS_USER.*mmap_data: 1'
	lacks DATA_SRC
}

@test "the timer says that it cannot select, and passes the status on" {
	record c2c -t store --source timer
	has 'cannot select'
	lacks 'no PMU'
	record mem --phys-data
	has 'the timer has no values for'
	run -3 standin perch mem record -q --ldlat 50 -- sh -c 'exit 3'
	[[ -z $output ]]
}

@test "PEBS samples loads and stores, which perch and perf report" {
	skylake
	RUN=("$SPIN" 10)
	record mem
	lacks timer
	[[ $(events) == "cpu/mem-loads,ldlat=30/P$U cpu/mem-stores/P$U" ]]
	opened 'cpu cpu=0 config=0x1cd config1=0x1e .*precise=3'
	opened 'cpu cpu=0 config=0x82d0 config1=0 .*precise=3'
	run -0 perch script -F data_src,weight
	matches 'LOAD.*L3.*HitM.* 120'
	matches 'STORE.*L1'
	need perf
	run -0 perf mem report --stdio --sort mem,sym
	matches 'L3.* spin'
}

@test "-t, -e and --ldlat choose among PEBS events" {
	skylake
	record mem -t load --ldlat 200
	[[ $(events) == "cpu/mem-loads,ldlat=200/P$U" ]]
	record mem -t ' Store,'
	[[ $(events) == "cpu/mem-stores/P$U" ]]
	record c2c -e ldlat-loads -l 40 -u
	[[ $(events) == cpu/mem-loads,ldlat=40/P ]]
	record mem -t load -U
	opened 'cpu cpu=0 config=0x1cd '
	perch report --header-only | grep -q 'exclude_kernel = 1'
	record mem --source timer
	[[ $(events) == cpu-clock* ]]
}

@test "the auxiliary event leads the loads where the CPU needs it" {
	sapphire_rapids
	RUN=("$SPIN" 5)
	record mem
	[[ $(events) == "cpu/mem-loads-aux/$U cpu/mem-loads,ldlat=30/$U cpu/mem-stores/P$U" ]]
	run -0 perch script -F data_src
	has LOAD
	run -1 standin perch record -d -e cpu/mem-loads/P -- true
	has mem-loads-aux
}

@test "each kind of core has its own events, and c2c finds the line" {
	alder_lake
	RUN=(sh -c "taskset -c 0 $SPIN 15 & taskset -c 1 $SPIN 15; wait")
	record c2c
	opened 'cpu_core cpu=0 config=0x8203 '
	opened 'cpu_core cpu=0 config=0x1cd config1=0x1e .*precise=3'
	opened 'cpu_core cpu=0 config=0x2cd '
	opened 'cpu_atom cpu=1 config=0x5d0 config1=0x1e .*precise=2'
	opened 'cpu_atom cpu=1 config=0x6d0 '
	run -1 grep -E 'ENOENT|cpu_atom.*0x8203' standin.log
	run -0 perch c2c report --stdio
	has 'FALSE SHARING'
}

@test "an ordinary user's c2c does without physical addresses" {
	skylake
	STANDIN_ORDINARY=1 record c2c
	has 'without physical addresses'
	lacks timer
}

@test "PEBS that a hypervisor hides gives the timer" {
	skylake caps/max_precise=0
	record mem
	matches 'timer.*no precise event'
	rm "$DEVICES"/cpu/events/mem-*
	record mem
	matches 'timer.*no mem-loads'
	run -1 standin perch mem record --source pebs -- true
	matches "cannot sample with Intel PEBS: .*'--source timer' works here"
}

@test "IBS samples every operation" {
	need_allowed 1
	zen3
	RUN=("$SPIN" 5)
	record mem -c 100001 -t load --ldlat 200
	has 'cannot select by -t'
	has 'cannot select by --ldlat'
	[[ $(events) == ibs_op// ]]
	opened 'ibs_op cpu=0 config=0 config1=0 config2=0 period=100016 '
	run -0 perch mem report --stdio --sort op
	has LOAD
	has STORE
}

@test "an ordinary user has IBS only if the driver can leave the kernel out" {
	zen3
	STANDIN_ORDINARY=1 record mem
	matches 'timer.*Linux 6.14'
	zen5
	STANDIN_ORDINARY=1 record mem --ldlat 256
	opened 'ibs_op cpu=0 config=0 config1=0x100 config2=1 '
	run -2 standin perch mem record --ldlat 30 -- true
	has '128 to 2048'
}

@test "-t and --ldlat set the filters of SPE" {
	standin_spe 0 "0-$(($(getconf _NPROCESSORS_ONLN) - 1))"
	record mem -t load --ldlat 100
	opened 'arm_spe_0 cpu=0 config=0x200000003 config1=0 config2=100 '
	record c2c -e spe-store
	opened 'arm_spe_0 cpu=0 config=0x400000003 config1=0 config2=0 '
}

@test "what SPE cannot record is refused" {
	standin_spe 0 "0-$(($(getconf _NPROCESSORS_ONLN) - 1))"
	for options in -b --user-regs --data-page-size '--per-thread --sample-cpu'; do
		# shellcheck disable=SC2086
		run -2 standin perch mem record $options -- true
		has 'cannot record'
	done
	record mem --per-thread
}

@test "list gives the likely reason for each absence" {
	amd_core
	run -0 standin perch list mem
	matches "would use the timer: there is no PMU 'ibs_op'"
	standin_files sys/devices/system/cpu/cpu0 regs/identification/midr_el1=0x00000000410fd4f0
	run -0 standin perch list mem
	matches 'would use the timer: the firmware describes no SPE'
	mkdir -p sys/bus/platform/devices/arm,spe-v1
	run -0 standin perch list mem
	matches 'would use the timer: .*modprobe arm_spe_pmu'
	mkdir -p sys/bus/platform/drivers/arm_spe_pmu
	run -0 standin perch list mem
	matches 'would use the timer: .*kpti=off'
}

@test "-e list shows the events, and records nothing" {
	sapphire_rapids
	run -0 standin perch mem record -e list
	has 'would use Intel PEBS'
	has '{cpu/mem-loads-aux/,cpu/mem-loads,ldlat=30/}:P,cpu/mem-stores/P'
	has 'ldlat-loads ldlat-stores'
	[[ ! -e perf.data ]]
}

@test "mistakes are usage errors" {
	skylake
	while IFS='|' read -r options message; do
		# shellcheck disable=SC2086
		run -2 standin perch mem record $options -- true
		has "$message"
	done <<-'END'
		--source pt|give spe, pebs, ibs or timer
		-t 1234|use --tid
		-e ldlat-load|did you mean 'ldlat-loads'
		-e cycles|perch record -d
		-e spe-load --source pebs|exclude each other
		--ldlat fast|not a number
		--ldlat 70000|3 to 65535
		-t store --ldlat 50|is for loads
		-e list|records nothing
		-e list -F 99|--freq does not apply to -e list
	END
}
