#!/usr/bin/env bats
# shellcheck disable=SC2154
# Runs alone: its programs need the CPUs to themselves.
load common
load record

# Uses its argument's hundredths of a second of CPU time.
SPIN=$WORKLOADS/spe_spin

# field EVENT NUMBER: of the lines of -x, in $output.
field() {
	awk -F , -v event="$1" -v n="$2" '$3 ~ "^" event "(:u)?$" { print $n }' <<<"$output"
}

# The layout, without the figures.
shape() {
	sed -E 's/ +$//; s/ *#.*//; s/[0-9]/0/g; :a; s/ 0/00/; ta' | cat -s
}

@test "the table has perf's layout, and goes to standard error" {
	run -0 --separate-stderr perch stat -- echo hello
	[[ $output == hello ]]
	output=$stderr
	matches 'msec task-clock.* # +[0-9.]+ CPUs utilized'
	matches 'page-faults.* # +[0-9.]+ [KM]?/sec'
	matches '(<not supported>|[0-9]) +[a-z_/]*cycles'
	need perf
	export LC_ALL=C
	diff <(perch stat -e task-clock,faults,cs -- true 2>&1 | shape) <(perf stat -e task-clock,faults,cs -- true 2>&1 | shape)
}

@test "counts are perf's, and children count unless -i" {
	run -0 perch stat -x , -e page-faults,task-clock,user_time,duration_time -- sh -c "$SPIN 10; true"
	at_least "$(field task-clock 1)" 90
	at_least "$(field duration_time 1)" 90000000
	at_least "$(field user_time 1)" 30000000
	local faults
	faults=$(field page-faults 1)
	run -0 perch stat -x , -i -e task-clock -- sh -c "$SPIN 10; true"
	at_least 80 "$(field task-clock 1)"
	need perf
	run -0 perf stat -x , -e page-faults -- sh -c "$SPIN 10; true"
	at_least "$faults" $(($(field page-faults 1) * 8 / 10))
	at_least "$(field page-faults 1)" $((faults * 8 / 10))
}

@test "-x and --json have perf's fields" {
	need perf jq
	set -- -r 2 -e task-clock,faults -- true
	diff <(perch stat -x , "$@" 2>&1 | sed -E 's/[0-9]+/0/g; s|[KM]/|/|') <(perf stat -x , "$@" 2>&1 | sed -E 's/[0-9]+/0/g; s|[KM]/|/|')
	diff <(perch stat --json "$@" 2>&1 | jq -c 'map_values(type)') <(perf stat --json "$@" 2>&1 | jq -c 'map_values(type)')
}

@test "a tracepoint's count is exact, also with a filter" {
	need_root
	need_namespaces
	run -0 unshare -m sh -c 'mount -t tracefs nodev /sys/kernel/tracing 2>/dev/null
		perch stat -x , -e syscalls:sys_enter_write --filter "count == 7" -- dd if=/dev/zero of=/dev/null bs=7 count=123 status=none'
	[[ $(field syscalls:sys_enter_write 1) == 123 ]]
}

@test "-r gives the mean of its runs, between --pre and --post" {
	run -0 perch stat -r 3 -e task-clock --pre 'echo pre >>log' --post 'echo post >>log' -- sh -c 'echo run >>log'
	has '(3 runs)'
	matches '\+- [0-9.]+ seconds time elapsed  \( \+- *[0-9.]+% \)'
	[[ $(xargs <log) == 'pre run post pre run post pre run post' ]]
	run -1 perch stat --pre false -- touch ran
	[[ ! -e ran ]]
}

@test "intervals add up to the summary" {
	run -0 perch stat -I 20 --summary -x , -e page-faults -- sh -c 'sleep 0.1; sleep 0.1; sleep 0.1'
	awk -F , '$1 == "summary" { total = $2; next } $4 ~ /faults/ { sum += $2; n++ } END { exit !(n > 1 && total > 0 && sum == total) }' <<<"$output"
	run -0 perch stat -I 10 --interval-count 2 -e task-clock -- sleep 60
	[[ $(grep -c task-clock <<<"$output") == 2 ]]
	matches '^# +time +counts unit events'
}

@test "-D and --timeout bound the counting" {
	run -0 perch stat -D 60000 -x , -e page-faults -- true
	[[ $(field page-faults 1) == '<not counted>' ]]
	run -0 perch stat --timeout 50 -x , -e duration_time -- sleep 60
	at_least "$(field duration_time 1)" 50000000
}

@test "a running process is counted until it exits, by thread, with its name as text" {
	ln -s "$SPIN" $'a,"b\e'
	background $'./a,"b\e' 3000
	eventually grep -q ^a, "/proc/$PID/comm"
	run -0 perch stat --per-thread -x , -e task-clock -p "$PID" -- sleep 0.2
	matches "^\"a,\"\"b\\\\x1b-$PID\",[0-9.]+,msec"
	background sleep 0.5
	run -0 perch stat -e task-clock -t "$PID"
	has "thread id '$PID'"
}

@test "whole CPUs, each or by socket" {
	need_root
	run -0 perch stat -a -A -x , -e cpu-clock -- sleep 0.05
	[[ $(grep -c '^CPU[0-9]*,[0-9.]*,msec' <<<"$output") == "$(getconf _NPROCESSORS_ONLN)" ]]
	run -0 perch stat -C 0 --per-socket -x , -e cpu-clock -- sleep 0.05
	matches '^S[0-9]+,1,[0-9.]+,msec,cpu-clock'
	run -0 perch stat -C 0 --per-core --json -e cpu-clock -- true
	matches '"core": "S[0-9]+-D[0-9]+-C[0-9]+", "aggregate-number": 1'
}

@test "the status is the command's, and a signal still gives the counts" {
	run -7 perch stat -- sh -c 'exit 7'
	background perch stat -o counts.txt -e task-clock -- sh -c 'touch up; exec sleep 60'
	eventually test -e up
	kill -TERM "$PID"
	wait "$PID"
	grep -q task-clock counts.txt
}

@test "the output can be appended, and the command does not inherit it" {
	perch stat -o counts.txt -e cs -- true
	run -0 perch stat -o counts.txt --append -e cs -- ls -l /proc/self/fd
	lacks counts.txt
	lacks '[perf_event]'
	[[ $(grep -c 'Performance counter' counts.txt) == 2 ]]
	perch stat --log-fd 7 -n -- true 7>times.txt
	grep -q 'time elapsed' times.txt
	run -1 perch stat -o /dev/full -- true
	has 'cannot write'
}

@test "an ordinary user counts user mode, and is told once" {
	need_ordinary
	(($(paranoia) == 2)) || skip "needs kernel.perf_event_paranoid=2"
	run -0 perch stat -r 2 -e page-faults,duration_time -- true
	[[ $(grep -c 'user mode only' <<<"$output") == 1 ]]
	has page-faults:u
	lacks duration_time:u
}

@test "mistakes are usage errors" {
	while IFS='|' read -r options message; do
		# shellcheck disable=SC2086
		run -2 perch stat $options -- true
		has "$message"
	done <<-'END'
		-A|need -a or -C
		-a -A --per-core|exclude each other
		-x , --json|exclude each other
		-r 2 -I 100|-r excludes
		--interval-count 2|needs -I
		-n -e cs|counts no event
		-n -x ,|does not apply to --null
		-n -I 100|does not apply to --null
		-B --json|never group digits
		-dddd|3 levels
		--append -o -|needs a file
		-a -i|--no-inherit needs a command
		--all-user -e cs:k|applies to no event
		record|does not have perf's 'stat record'
		--timeout 99999999999999|at most
		-M IPC|no tables of metrics
		-e cyles|did you mean 'cycles'
	END
}

@test "--log-fd takes descriptor 0, and terms for sampling get a line" {
	perch stat --log-fd 0 -e cs/period=9/ -- true 0>counts.txt 2>notices.txt
	grep -q 'Performance counter' counts.txt
	grep -q 'without its terms for sampling' notices.txt
}

@test "a mistake leaves the earlier counts in the output file" {
	perch stat -o counts.txt -e cs -- true
	cp counts.txt before.txt
	run -2 perch stat -o counts.txt -A -e cs -- true
	cmp counts.txt before.txt
	perch stat -o counts.txt -r 2 -e faults -- true
	[[ $(grep -c 'started on' counts.txt) == 1 && $(grep -c 'Performance counter' counts.txt) == 1 ]]
	perch stat -o /dev/null -e cs -- true
}

@test "a command that a signal ends is named, also in a run that is not the last" {
	run -0 perch stat -r 2 -e cs -- sh -c 'test -e ran || { touch ran; kill -KILL $$; }'
	has "'sh' ended by a signal: Killed"
}

@test "a thread's name is no formula in CSV" {
	ln -s "$SPIN" '=cmd()'
	run -0 perch stat --per-thread -x , -e cs -- './=cmd()' 1
	matches "^\"'=cmd\(\)-[0-9]+\",[0-9]+,"
}
