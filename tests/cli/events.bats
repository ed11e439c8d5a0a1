#!/usr/bin/env bats
# The syntax of -e, on made-up sysfs trees.
load common
load cpus

setup() {
	enter_standin
	standin_files sys/kernel/tracing/events sched/{sched_switch/id=300,sched_wakeup/id=301,enable=0}
	export SYSFS_PATH=$PWD/sys
}

# Reads lines of EVENTS|RESULT, where a ';' stands between the results for several events.
resolve() {
	while IFS='|' read -r events expected; do
		run -0 "$TOOLS/show_events" "$events"
		[[ ${output//$'\n'/;} == "$expected" ]] || fail "'$events' gave '$output', not '$expected'"
	done
}

# The first attr that perf tries to open, in the words of show_events.
perf_attr() {
	perf stat -vv -e "$1" -- true 2>&1 | sed -n '/^perf_event_attr:/,/^---/{p;/^---/q}' |
		sed -E 's/\{ .*, (\w+) \}/\1/' | while read -r name value _; do
		[[ ! $name =~ ^(type|config[12]?|pinned|exclusive|exclude_(user|kernel|hv|idle|host)|precise_ip|bp_type)$ ]] ||
			printf '%s=%#x\n' "$name" "$value"
	done | sort | xargs
}

@test "every form gives the attr that perf gives" {
	need perf
	skylake
	for event in cycles instructions:u branches:k branch-misses:uk ref-cycles:h idle-cycles-frontend:pp \
		cs faults:I cpu-clock:D cycles:e cycles:G L1-dcache-load-misses LLC-stores dTLB-prefetch-misses:u \
		l1i-read-miss node-loads r1a8 r1a8:up cpu/event=0xa8,umask=1,inv,cmask=0x10/k cpu/r1a8/ \
		cpu/config=5,config1=6,config2=7/ cpu/mem-loads/pp cpu/mem-loads,ldlat=51/ mem-stores \
		mem:0x1000 mem:0x1000:x mem:0x1000/8:w mem:4096/2:rw:u '{cycles,instructions}:u'; do
		theirs=$(perf_attr "$event")
		[[ $theirs || $event == cycles ]]
		ours=$("$TOOLS/show_events" "$event" | head -n 1 | tr ' ' '\n' | sed 1d | grep -vE '^(sample_period|leads|unit)=' | sort | xargs)
		[[ $ours == "$theirs" ]] || fail "$event: perch has '$ours', and perf '$theirs'"
	done
}

@test "what is recorded has the attrs that perf records" {
	need perf
	need_live
	unset SYSFS_PATH
	attrs() {
		perf evlist -v -i "$1" | grep -v ^dummy | grep -oE '(type|config|sample_freq \}|freq|exclude_(user|kernel|hv)|inherit): \w+' | xargs
	}
	for events in cpu-clock:u faults/period=7/u 'task-clock/freq=99/u,cs/no-inherit/u' '{cpu-clock,faults}:u'; do
		perch record -q -N -e "$events" -o ours.data -- true
		perf record -q -N --no-bpf-event -e "$events" -o theirs.data -- true
		[[ $(attrs ours.data) == *exclude_kernel* ]]
		diff <(attrs ours.data) <(attrs theirs.data)
	done
}

@test "terms, groups, tracepoints, and text as people type it" {
	amd_core
	resolve <<-'END'
		cpu/event=0x1c2,umask=3/|cpu/event=0x1c2,umask=3/ type=0x4 config=0x1000003c2
		cycles/period=9,name='a,b'/P|a,b sample_period=0x9 max_precision=0x1
		cs/freq=50/|cs/freq=50/ type=0x1 config=0x3 sample_period=0x32 freq=0x1
		{cycles:k,r2}:uS,r3|cycles:k exclude_hv=0x1 sample_read=0x1 leads=2;r2 type=0x4 config=0x2 exclude_kernel=0x1 exclude_hv=0x1 sample_read=0x1;r3 type=0x4 config=0x3
		{cycles,r2}:DW|cycles pinned=0x1 weak_group=0x1 leads=2;r2 type=0x4 config=0x2 weak_group=0x1
		sched:*|sched:sched_switch type=0x2 config=0x12c sample_period=0x1;sched:sched_wakeup type=0x2 config=0x12d sample_period=0x1
		s?hed:*_switch/period=5/|sched:sched_switch type=0x2 config=0x12c sample_period=0x5
		 CYCLES , { cs , } , |CYCLES;cs type=0x1 config=0x3
	END
	run -0 "$TOOLS/show_events" $'cycles\r\n'
	[[ $output == cycles ]]
}

@test "a hybrid CPU has an event, and a group, for each kind of core" {
	intel_pmu cpu_core 4 alderlake_hybrid cpus=0-3 "${LOADS_AUX[@]}"
	intel_pmu cpu_atom 10 alderlake_hybrid cpus=4-7 'events/mem-stores=event=0xd0,umask=0x6'
	resolve <<-'END'
		branches|cpu_atom/branches/ config=0xa00000004 cpus=4-7;cpu_core/branches/ config=0x400000004 cpus=0-3
		LLC-loads|cpu_atom/LLC-loads/ type=0x3 config=0xa00000002 cpus=4-7;cpu_core/LLC-loads/ type=0x3 config=0x400000002 cpus=0-3
		r3c|cpu_atom/r3c/ type=0xa config=0x3c cpus=4-7;cpu_core/r3c/ type=0x4 config=0x3c cpus=0-3
		cpu_core/cycles/|cpu_core/cycles/ config=0x400000000 cpus=0-3
		mem-stores|cpu_atom/mem-stores/ type=0xa config=0x6d0 cpus=4-7;cpu_core/mem-stores/ type=0x4 config=0x2cd cpus=0-3
		mem-loads-aux|mem-loads-aux type=0x4 config=0x8203 cpus=0-3
		{r1,r2}|cpu_atom/r1/ type=0xa config=0x1 cpus=4-7 leads=2;cpu_atom/r2/ type=0xa config=0x2 cpus=4-7;cpu_core/r1/ type=0x4 config=0x1 cpus=0-3 leads=2;cpu_core/r2/ type=0x4 config=0x2 cpus=0-3
		cs|cs type=0x1 config=0x3
	END
	echo >"$DEVICES/cpu_atom/cpus"
	resolve <<<'branches|branches config=0x4'
}

@test "a PMU's name stands for each of its units, with their CPUs and scales" {
	for unit in 0 1; do
		standin_files "$DEVICES/uncore_imc_$unit" type=$((20 + unit)) cpumask=0,8 format/{event=config:0-7,box=config1:4-7} \
			events/{reads=event=4,reads.scale=0.5,reads.unit=MiB} 'events/boxed=event=5,box=?'
	done
	resolve <<-'END'
		imc/reads/|uncore_imc_0/reads/ type=0x14 config=0x4 uncore=0x1 cpus=0,8 unit=0.5*MiB;uncore_imc_1/reads/ type=0x15 config=0x4 uncore=0x1 cpus=0,8 unit=0.5*MiB
		uncore_imc_1/box=2,boxed/|uncore_imc_1/box=2,boxed/ type=0x15 config=0x5 config1=0x20 uncore=0x1 cpus=0,8
	END
	run -2 "$TOOLS/show_events" imc/boxed/
	has 'add box=NUMBER'
}

@test "a mistake is pointed at, with the nearest name or the cure" {
	skylake
	while IFS='|' read -r events place cure; do
		run -2 perch record -e "$events" -- true
		has "$place"
		has "$cure"
		((${#lines[@]} == 1))
	done <<-'END'
		cs,cyles:u|cs,>>cyles<<:u|did you mean 'cycles'
		L1-dcache-lods|>>L1-dcache-lods<<|did you mean 'L1-dcache-loads'
		mem-laods|>>mem-laods<<|did you mean 'mem-loads'
		cpy/event=1/|>>cpy<</|did you mean 'cpu'
		cpu|>>cpu<<|write 'cpu//'
		cpu/evnt=1/|/>>evnt<<=|did you mean 'event'
		cpu/event=0x100/|=>>0x100<<|0 to 255
		cpu/event=3c/|>>3c<<|after 0x
		cpu/event=1|1>><<|closing '/'
		cpu/mem-loads,mem-stores/|>>mem-stores<<|its own slashes
		cycles/overwrite/|>>overwrite<<|does not have
		cycles:uz|u>>z<<|the modifiers are
		cycles:pppp|>>pppp<<|ppp
		{cycles,cs|cs>><<|closing '}'
		cycles cs|>>cs<<|',' between
		sched:sched_swich|>>sched:sched_swich<<|did you mean 'sched:sched_switch'
		sched_switch|>>sched_switch<<|sched:sched_switch
		mem:zz|>>zz<<|after 0x
		mem:0x10:rx|>>rx<<|r, w, rw or x
		duration_time|>>duration_time<<|perch stat
		,|>><<|perch list
	END
}
