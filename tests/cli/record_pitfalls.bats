# The ways in which recorders fail their users, each as root and as an ordinary user.
# shellcheck disable=SC2016,SC2030,SC2031,SC2153
# Runs alone: its programs need the CPUs to themselves.
load common
load record

kill_recorder_after_samples() {
	start_target tasks crowd 0
	background perch record -q -e cpu-clock:u -p "$TARGET" "$@"
	eventually has_samples_in spin 5
	stop_started
}

killed() {
	kill_recorder_after_samples -F 99
	perf_agrees spin
}

@test "kill -9 leaves a file with symbols, also at 99 Hz" {
	as_each_user killed
}

@test "kill -9 leaves a whole compressed file, with registers" {
	kill_recorder_after_samples -z -d --user-regs
	perf_agrees spin
}

memory_killed() {
	start_target tasks crowd 0
	background perch mem record -q --source timer -p "$TARGET"
	eventually has_samples_in spin 100
	stop_started
	perf_agrees spin
	run -0 perch c2c report
	matches '^From [0-9]+ timer samples .* [1-9][0-9]*% gave an'
}

@test "kill -9 leaves mem record's file, with addresses" {
	as_each_user memory_killed
}

@test "kill -9 leaves a file with its tracepoint formats" {
	need_namespaces
	need perf perf-latest
	background "${WITH_TRACEFS[@]}" perch record -q -N -a -e sched:sched_process_exec
	has_execs() { [[ -e perf.data ]] && rows comm | grep -qw sleep; }
	eventually has_execs
	stop_started
	for reader in perch perf perf-latest; do
		run -0 "$reader" script
		matches 'sched_process_exec: filename=.*sleep'
	done
}

@test "a closed standard error does not put messages in the file" {
	bash -c 'exec perch record -N -e cpu-clock -- sh -c "tasks spin 30; [ ! -e /proc/self/fd/2 ]" 2>&-'
	has_samples_in spin
}

no_such_command() {
	perch record -q -N -- true
	cp perf.data before
	run -1 perch record -- no-such-program
	matches "cannot run 'no-such-program': .* PATH"
	run -1 perch record -p 4194304
	has "there is no process 4194304"
	cmp perf.data before
	[[ $(ls) == $'before\nperf.data' ]]
	perch record -q -N -- true
	cmp perf.data.old before
}

@test "the old file moves only for a recording that starts" {
	as_each_user no_such_command
}

many_threads() {
	start_target tasks crowd 600
	run -0 limited '-Sn 512' record -e cpu-clock:u -p "$TARGET" -- sh -c 'ulimit -Sn; sleep 0.1'
	matches '^512$'
	at_least "$(samples_in spin)" 1
	run -1 limited '-n 512' record -p "$TARGET" -- true
	matches "601 threads need [0-9]+ descriptors, and the hard limit is 512"
	local needed=${output#*need }
	limited "-n ${needed%% *}" record -q -p "$TARGET" -- true
}

@test "attaching raises the descriptor limit, or names the number needed" {
	(($(ulimit -Hn) > 700 * $(getconf _NPROCESSORS_ONLN))) || skip "needs a higher hard limit"
	as_each_user many_threads
}

churn() {
	start_target sh -c 'exec tasks churn 10 >alive'
	run -0 perch record "${FAULTS[@]}" -p "$TARGET" -- sh -c "kill -USR1 $TARGET; exec sleep 60"
	lacks lost
	wait "$TARGET"
	run -0 rows tid,sym
	run -0 awk '$NF == "touch_pages" { threads[$1]++ } END { for (n in threads) print threads[n], n }' <<<"$output"
	[[ $output == "$(cat alive) 10" ]]
}

@test "attaching while threads start and exit counts each thread that lives on, once" {
	as_each_user churn
}

@test "attaching while the target forks names the samples of every child" {
	start_target tasks forks 1
	perch record -q "${FAULTS[@]}" -p "$TARGET" -- sh -c "sleep 0.02; kill -USR1 $TARGET; exec sleep 60"
	run -0 rows comm,dso
	has "tasks tasks"
	lacks unknown
}

main_thread_gone() {
	start_target tasks orphan
	eventually grep -q zombie "/proc/$TARGET/status"
	perch record -q -e cpu-clock:u -p "$TARGET" -- sleep 0.15
	perf_agrees spin
}

@test "attaching after the main thread has exited gives symbols" {
	as_each_user main_thread_gone
}

binary_replaced() {
	cp "$PLACE/tasks" server
	start_target ./server crowd 0
	rm server
	cp /bin/true server
	perch record -q -e cpu-clock:u -p "$TARGET" -- sleep 0.15
	stop_started
	run -0 rows dso,sym
	matches ' server \[\.\] spin$'
	perf_agrees spin
}

@test "attaching after the binary was replaced gives the symbols of the mapped file" {
	as_each_user binary_replaced
}

@test "with little locked memory, an ordinary user gets a smaller ring" {
	need_ordinary
	(($(paranoia) >= 0)) || skip "locked memory is not limited here"
	# These events would like 2 MiB for each CPU.
	run -0 limited '-l 64' record "${FAULTS[@]}" -- tasks touch 100
	[[ $(samples_in touch_pages) == 100 ]]
	run -1 limited '-l 64' record -m 1G -- true
	has "use a smaller -m, raise 'ulimit -l'"
}

burst() {
	# The recorder sleeps through the burst, and nothing follows that would announce the loss.
	run -0 perch record "${FAULTS[@]}" -m 2 -- sh -c \
		'kill -STOP $PPID; tasks touch 50 200; kill -CONT $PPID'
	[[ $output =~ wrote\ ([0-9]+)\ samples.*lost\ ([0-9]+) ]]
	local kept=${BASH_REMATCH[1]} lost=${BASH_REMATCH[2]}
	((kept < 10000 && kept + lost >= 10000 && kept + lost < 20000))
	run -0 perch report --stdio
	matches "^#.*[Ll]ost.*\b$lost\b|^#.*\b$lost\b.*lost"
}

@test "what a burst of 200 threads loses is counted and shown" {
	as_each_user burst
}

@test "the closing line counts throttling as perf does" {
	need perf
	need_namespaces
	# This event counts nanoseconds, so each hit is worth more samples than the kernel allows.
	run -0 "${WITH_TRACEFS[@]}" perch record -N -e sched:sched_stat_runtime -c 100 -- tasks spin 30
	[[ $output =~ throttled\ ([0-9]+) ]]
	[[ ${BASH_REMATCH[1]} == "$(perf report --stats | awk '$1 == "THROTTLE" { print $3 }')" ]]
	run -0 perch report --stdio
	matches '^#.*[Tt]hrottled'
}

@test "a command that gains privileges is said to have escaped" {
	need_root
	[[ $(findmnt -no OPTIONS -T "$PLACE") != *nosuid* ]] || skip "/tmp ignores setuid"
	install -m 4755 -o 65533 /bin/sleep "$PLACE/privileged"
	need_ordinary
	run -0 perch record -N -- privileged 0.3
	has "'privileged' has gained privileges"
}

@test "a full disk stops the recording, and leaves a readable file and a running command" {
	need_namespaces
	mkdir small
	run -1 unshare -m sh -c 'mount -t tmpfs -o size=200k none small
		perch record -e page-faults:u -c 1 -o small/perf.data -- sh -c "
			tasks touch 500; until perch report -q -i small/perf.data | grep -q touch_pages; do sleep 0.1; done
			tasks touch 20000; sleep 0.2; echo survived"
		status=$?
		cp small/perf.data .
		exit $status'
	has "No space left on device"
	has survived
	perf_agrees touch_pages
}

file_size_limit() {
	run -1 limited '-f 200' record -N "${FAULTS[@]}" -- tasks touch 20000
	has "File too large"
	perch report --stats
}

@test "a limit on file sizes is a message, not a signal" {
	as_each_user file_size_limit
}

@test "a process in other mount and pid namespaces has symbols after its exit" {
	need_namespaces
	mkdir inside
	perch record -q -e cpu-clock:u -- unshare -mpf sh -c \
		'mount -t tmpfs none inside; cp "$PLACE/tasks" inside/app; inside/app spin 300; true'
	[[ ! -e inside/app ]]
	perf_agrees spin
}

@test "the JIT map of a container is copied to the host" {
	need_namespaces
	perch record -q -e cpu-clock:u -- unshare -mpf sh -c \
		'exec 5<"$PLACE/tasks"; mount -t tmpfs none /tmp; cat <&5 >/tmp/app; chmod +x /tmp/app; /tmp/app jit; true'
	local pid
	pid=$(perch script -F pid,ip,sym | awk '$NF == "generated_loop" { print $1; exit }')
	[[ $(stat -c %a "/tmp/perf-$pid.map") == 600 ]]
	rm "/tmp/perf-$pid.map"
}

@test "a container's JIT map that is a symlink is not followed" {
	need_namespaces
	perch record -q -e cpu-clock:u -- unshare -mpf sh -c \
		'exec 5<"$PLACE/tasks"; mount -t tmpfs none /tmp; cat <&5 >/tmp/app; chmod +x /tmp/app
		ln -s /tmp/other /tmp/perf-1.map; exec /tmp/app jit'
	run -0 perch script -F comm,ip,sym
	has app
	lacks generated_loop
}

@test "an ordinary user samples user mode only, and is told so" {
	need_ordinary
	(($(paranoia) == 2)) || skip "needs kernel.perf_event_paranoid=2"
	run -0 perch record -e cpu-clock --phys-data -- tasks spin 50
	has "sampling user mode only, without physical addresses"
	has "samples of cpu-clock:u"
	run -0 rows sym
	has spin
	lacks '[k]'
}

@test "each refusal of an ordinary user has its own cure" {
	need_ordinary
	(($(paranoia) == 2)) || skip "needs kernel.perf_event_paranoid=2"
	run -1 perch record -a -- true
	has "forbids observing whole CPUs; run 'sudo sysctl kernel.perf_event_paranoid=0'"
	run -1 perch record -e cpu-clock:k -- true
	has "forbids observing the kernel; run 'sudo sysctl kernel.perf_event_paranoid=1'"
	[[ ! -e perf.data ]]
	need_root
	run -1 perch record -p $$ -- true
	has "thread $$ belongs to another user"
}

@test "a container's seccomp filter is named" {
	run -1 "$WORKLOADS/deny_perf_events" perch record -- true
	has "a seccomp filter blocks perf_event_open"
	has "--cap-add PERFMON"
}
