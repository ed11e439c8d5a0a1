# perch record: its targets, its options, and how it ends.
# shellcheck disable=SC2016,SC2030,SC2031,SC2153
# Runs alone: its programs need the CPUs to themselves.
load common
load record

need_whole_cpus() {
	perch record -q -N -a -o probe.data -- true 2>/dev/null || skip "needs the right to observe CPUs"
}

# The attrs, as perf reads them.
attrs() {
	need perf
	run -0 perf evlist -v
}

@test "a command's recording is private, and both versions of perf report on it" {
	run -0 perch record -- tasks spin 100 2
	matches '^perch: wrote [0-9]+ samples of (cpu-clock|.*cycles.*|[0-9] events).* to perf.data \([0-9.]+ MB\)'
	[[ $(stat -c %a perf.data) == 600 ]]
	perf_agrees spin
}

@test "new threads and children are followed, unless --no-inherit" {
	perch record -q "${FAULTS[@]}" -- sh -c 'tasks touch 100 3; tasks touch 7; true'
	[[ $(samples_in touch_pages) == 307 ]]
	perch record -q "${FAULTS[@]}" --no-inherit -- tasks touch 100 3
	[[ $(samples_in touch_pages) == 0 ]]
	at_least "$(rows comm | awk '{ print $1 }')" 1
}

@test "records that the end of a small ring splits arrive whole" {
	run -0 perch record "${FAULTS[@]}" -d -m 4 -- sh -c 'for i in 1 2 3 4 5 6 7 8; do tasks touch 20; sleep 0.01; done'
	perf_agrees touch_pages
	[[ $output == *lost* || $(samples_in touch_pages) == 160 ]]
}

@test "-p and -t take lists, however they are typed" {
	start_target tasks crowd 1
	local first=$TARGET
	start_target tasks crowd 1
	for option in "-p$first, $TARGET," "-p$first"$'\n'"$TARGET" "-t$first,$TARGET"; do
		perch record -q -e cpu-clock:u "$option" -- sleep 0.15
		run -0 rows pid,sym
		matches " $first:tasks .* spin"
		matches " $TARGET:tasks .* spin"
	done
}

@test "-t leaves the other threads alone, and --per-thread has a ring for each" {
	start_target tasks crowd 3
	local threads=("/proc/$TARGET/task"/*)
	for thread in "${threads[@]##*/}"; do
		((thread == TARGET)) || sleeper=$thread
	done
	run -0 perch record -e cpu-clock:u -t "$sleeper" -- sleep 0.05
	has "wrote 0 samples"
	run -0 perch record -q -e cpu-clock:u --per-thread -p "$TARGET" -- \
		sh -c 'grep -c perf_event /proc/$PPID/maps; sleep 0.15'
	[[ $output == 4 ]]
	perf_agrees spin
}

@test "-a sees processes that ran before, and -C only its CPUs" {
	need_whole_cpus
	local cpu
	cpu=$(awk '/^Cpus_allowed_list/ { n = split($2, ends, /[-,]/); print ends[n] }' /proc/self/status)
	start_target taskset -c "$cpu" tasks crowd 0
	perch record -q -N -a -e cpu-clock -- sleep 0.15
	run -0 rows pid,sym
	matches " $TARGET:tasks .* spin"
	perch record -q -N -C "$cpu" -e cpu-clock -- sleep 0.15
	[[ $(rows cpu | awk '{ print $2 + 0 }') == "$cpu" ]]
	perf_agrees spin
}

@test "-D skips the start, and still knows what was mapped then" {
	perch record -q -D 600 "${FAULTS[@]}" -- sh -c 'tasks touch 100; sleep 1; tasks touch 30; (true)'
	[[ $(samples_in touch_pages) == 30 ]]
	run -0 rows comm,dso
	matches ' sh [a-z]'
	lacks unknown
}

@test "the command's exit status is passed on" {
	run -7 perch record -N -- sh -c 'exit 7'
	run -137 perch record -N -- sh -c 'kill -KILL $$'
	run -7 env --ignore-signal=CHLD perch record -N -- sh -c 'exit 7'
}

@test "the command inherits no descriptor, limit, priority or signal state" {
	local show='ls /proc/$$/fd; cat /proc/$$/limits; nice'
	# A sanitizer would set the limit on core files.
	export ASAN_OPTIONS=${ASAN_OPTIONS-}:disable_coredump=0 TSAN_OPTIONS=${TSAN_OPTIONS-}:disable_coredump=0
	[[ $(ulimit -Sn 64; perch record -q -N -- sh -c "$show") == "$(ulimit -Sn 64; sh -c "$show")" ]]
	# This leaves out the C library's own two signals, which a sanitizer's thread changes.
	local odd=(env --ignore-signal=CHLD --block-signal=USR1) signals=(env --list-signal-handling true)
	run -0 "${odd[@]}" perch record -q -N -- "${signals[@]}"
	has USR1
	[[ $output == "$("${odd[@]}" "${signals[@]}" 2>&1)" ]]
	[[ $(perch record -q -N -- "${signals[@]}" 2>&1) == "$("${signals[@]}" 2>&1)" ]]
}

@test "SIGINT and SIGTERM end the recording and the command, with status 0" {
	for signal in INT TERM; do
		rm -f perf.data
		start_target perch record -q -e cpu-clock:u -- sh -c 'tasks spin 30; echo $$ >command; exec tasks crowd 0'
		kill -"$signal" "$TARGET"
		wait "$TARGET"
		[[ ! -e /proc/$(cat command) ]]
		at_least "$(samples_in spin)" 1
	done
}

@test "a command that handles the signal has its own status passed on" {
	start_target perch record -q -N -- sh -c 'trap "exit 5" TERM; touch ready; while :; do sleep 0.02; done'
	kill "$TARGET"
	local ended=0
	wait "$TARGET" || ended=$?
	((ended == 5))
}

@test "a second signal stops the wait for a command that ignores the first" {
	start_target perch record -q -N -- sh -c 'trap "touch asked" TERM; echo $$ >command; touch ready; while :; do sleep 0.02; done'
	STARTED+=("$(cat command)")
	kill "$TARGET"
	eventually test -e asked
	kill "$TARGET"
	wait "$TARGET"
	kill -0 "$(cat command)"
}

@test "the target's exit ends the recording, though its child lives on" {
	mkfifo gate
	start_target sh -c 'touch ready; read -r _ <gate; sleep 60 & echo $! >child'
	perch record -q -N -p "$TARGET" -- sh -c 'echo >gate; exec sleep 60'
	STARTED+=("$(cat child)")
	kill -0 "$(cat child)"
	start_target tasks crowd 0
	perch record -q -N -t "$TARGET" -- sh -c "kill $TARGET; exec sleep 60"
	((SECONDS < 50))
}

@test "-o - writes a pipe, and the command's output goes to standard error" {
	need perf perf-latest
	perch record -q "${FAULTS[@]}" -o - -- sh -c 'echo hello; tasks touch 40' >piped 2>errors
	[[ $(cat errors) == hello && ! -e perf.data ]]
	for reader in perch perf perf-latest; do
		run -0 "$reader" report -i - --stdio -n --sort sym <piped
		matches ' 40 +\[\.\] touch_pages'
	done
}

@test "-z makes a smaller file with the same samples" {
	perch record -q "${FAULTS[@]}" -o plain -- tasks touch 5000
	perch record -q "${FAULTS[@]}" -z -- tasks touch 5000
	(($(stat -c %s perf.data) * 2 < $(stat -c %s plain)))
	[[ $(samples_in touch_pages) == 5000 ]]
	perf_agrees touch_pages
}

@test "-c counts events, and -F sets a rate" {
	perch record -q -e page-faults:u -c 100 -- taskset -c "$(awk '{ print $39 }' /proc/self/stat)" tasks touch 2000
	# The kernel can swap the counters of two threads, so a period may fall on either side.
	[[ $(samples_in touch_pages) =~ ^(19|20|21)$ ]]
	perch record -q -N -F 123 -- true
	attrs
	has 'sample_freq }: 123'
	run -0 perch record -N -F 1000000000 -- true
	has "not 1000000000: for more, raise kernel.perf_event_max_sample_rate"
}

@test "options reach the attr, and perf decodes the samples" {
	perch record -q "${FAULTS[@]}" -d -W --sample-cpu --user-regs=sp --intr-regs -k CLOCK_MONOTONIC_RAW \
		--switch-events -- tasks touch 10
	attrs
	for word in '|ADDR' '|CPU' REGS_USER REGS_INTR DATA_SRC WEIGHT 'clockid: 4' 'mmap_data: 1' 'context_switch: 1'; do
		has "$word"
	done
	run -0 perf script -F tid,ip,sym,addr,uregs --show-switch-events
	matches 'touch_pages.* (SP|sp):0x'
	has PERF_RECORD_SWITCH
	perf_agrees touch_pages
}

@test "a group's leader samples, and reads the others" {
	need perf
	perch record -q --no-inherit -e '{page-faults,minor-faults}:uS' -c 1 -- tasks touch 1
	run -0 perf script -F event
	has page-faults
	has minor-faults
}

@test "tracepoints take wildcards and --filter" {
	need_namespaces
	traced() { "${WITH_TRACEFS[@]}" perch "$@"; }
	traced record -q -N -e 'sched:sched_process_ex*' --filter 'pid > 0' -e sched:sched_process_fork \
		--filter 'parent_pid == 0' -- sh -c 'tasks touch 1; true'
	run -0 perch script
	has sched_process_exec
	has sched_process_exit
	lacks sched_process_fork
	run -1 traced record -e sched:sched_process_exec --filter 'no_such_field == 1' -- true
	has "rejects the filter 'no_such_field == 1'"
}

@test "only binaries with samples are cached, and none with -N" {
	perch record -q -N -e cpu-clock:u -- tasks spin 30
	[[ ! -e .debug ]]
	cp "$PLACE/tasks" busy
	start_target ./busy crowd 0
	perch record -q -e cpu-clock:u -p "$TARGET,$$" -- sleep 0.15
	run -0 find .debug -type f
	matches '/busy/[0-9a-f]+/elf$'
	lacks kallsyms
	lacks libtinfo
}

@test "the kernel's symbols are cached when it is sampled" {
	need_root
	grep -m1 -q '^f.* _stext$' /proc/kallsyms || skip "the kernel's addresses are hidden"
	perch record -q -e cpu-clock -- tasks touch 20000
	compgen -G '.debug/*kallsyms*/*/kallsyms'
	perf_agrees "$(rows sym | awk '$2 == "[k]" { print $3; exit }')"
}

@test "a BPF program that was loaded before the recording has its name" {
	need_root
	[[ $(cat /proc/sys/net/core/bpf_jit_enable) == 1 ]] || skip "needs the BPF JIT"
	"$WORKLOADS/bpf_loop" check || skip "needs the right to load BPF programs"
	need perf
	start_target "$WORKLOADS/bpf_loop"
	local name
	name=$(grep -m1 -oE 'bpf_prog_[0-9a-f]{16}_countdown' /proc/kallsyms) || skip "kallsyms hides BPF"
	perch record -q -N -e cpu-clock -p "$TARGET" -- sleep 0.15
	stop_started
	run -0 rows dso
	has "$name"
	run -0 perf report --stdio --sort sym
	has "[k] $name"
}

@test "what the machine cannot do is explained" {
	run -1 perch record -b -e cpu-clock -- true
	has "cannot open 'cpu-clock': it cannot record these branches here"
	run perch record -N -e cycles -- true
	((status == 0)) || matches "no hardware counters.*'-e cpu-clock'|can count but not sample"
}

@test "mistakes in options are usage errors" {
	refuses() {
		run -2 perch record "${@:2}" -- true
		has "$1"
	}
	refuses "-F and -c exclude each other" -F 1 -c 1
	refuses "-p, -t and -a exclude each other" -a -p 1
	refuses "is not online" -C 100000
	refuses "the list is empty" -p ''
	refuses "--per-thread needs a command" -a --per-thread
	refuses "cannot follow new threads" --per-thread --inherit
	refuses "not a number above zero" -F 0
	refuses "not a number of pages" -m 12Q
	refuses "did you mean 'monotonic'" -k monotonik
	refuses "unknown register 'nonsense'" --user-regs=nonsense
	refuses "not a level from 0 to 22" -z99
	refuses "does not have this option of perf's" --overwrite
	refuses "every event has its own period" -F 99 -e cpu-clock/freq=50/
	refuses "every event has its own branch_type" -b -e cpu-clock/branch_type=no/
	refuses "list them all in one -j" -b -j any_call
	refuses "--all-kernel applies to no event" --all-kernel -e cpu-clock:u
	refuses "--no-inherit needs a command" -a -i
	refuses "no event has one" -m ,4M
	refuses "no size is given" -m ,
	refuses "a pipe has no CPU domains" --cpu-domain-count -o -
	refuses "reserved name" -e "cpu-clock/name='perch:mine'/"
	[[ ! -e perf.data ]]
}
