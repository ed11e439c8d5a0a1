#!/usr/bin/env bats
load common
load cpus

setup() {
	enter_standin
}

@test "software events are perf's, in its layout" {
	need perf
	diff <(perch list sw | sort) <(SYSFS_PATH=$PWD/sys perf list sw | grep '\[' | sort)
}

@test "every event that is listed can be counted" {
	need_live
	for event in $(perch list --raw-dump hw sw); do
		run -0 perch stat -e "$event" -- true
		matches "[0-9>] .*$event"
	done
}

@test "a PMU's events and terms come from sysfs" {
	skylake
	standin_files "$DEVICES/power" type=20 cpumask=0 events/energy-pkg{=event=2,.unit=Joules,.scale=1e-9}
	run -0 standin perch list --details pmu
	matches '^  cpu/mem-loads/ +\[Kernel PMU event\]'
	has cpu/event=0xcd,umask=0x1,ldlat=3/
	has 'cpu/cmask=0..255,edge,event=0..255,inv,ldlat=0..65535,'
	lacks .unit
	run -0 standin perch list --raw-dump ENERGY 'cpu/mem-s*'
	[[ $output == 'power/energy-pkg/ cpu/mem-stores/' ]]
	run -1 standin perch list nothing-like-it
	has 'no event matches'
}

@test "tracepoints are listed, or their absence explained" {
	run -0 standin perch list
	has 'tracefs is not mounted'
	has "'mem record' would use the timer"
	run -1 standin perch list tracepoint
	has 'mount -t tracefs'
	standin_files sys/kernel/tracing/events sched/{sched_switch/id=1,enable=0} irq/softirq_exit/id=2
	run -0 standin perch list 'sched:*'
	[[ $(xargs <<<"$output") == 'sched:sched_switch [Tracepoint event]' ]]
}

@test "JSON has the events and the chosen source" {
	need jq
	need_live
	zen5
	standin perch list --json cs mem >list.json
	jq -e 'any(.EventName == "context-switches" and .EventAlias == "cs")' list.json
	jq -e 'map(select(.Chosen)) | map([.Source, .Encoding]) == [["ibs", "ibs_op/swfilt=1/"]]' list.json
}

@test "a kernel that refuses every event is named, and not the hardware" {
	skylake
	SYSFS_PATH=$PWD/sys run -0 "$WORKLOADS/deny_perf_events" perch list mem
	has 'would use Intel PEBS'
	has 'a seccomp filter blocks'
}

@test "memory sources have no raw dump" {
	run -2 perch list --raw-dump mem
	has "list --json mem"
}

@test "--raw-dump refuses what it would not show" {
	run -2 perch list --raw-dump --details
	has 'does not apply to --raw-dump'
}
