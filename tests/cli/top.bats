# shellcheck disable=SC2016
# Runs alone: its programs need the CPUs to themselves.
load common
load screen

setup() {
	enter "$BATS_TEST_TMPDIR"
	need_live
}

# start COMMAND...: leaves its pid in $subject once it is running. It ends with the test.
start() {
	"$@" 3>&- >subject.out &
	subject=$!
	until [[ $(</proc/$subject/comm) == "$(basename "$1")" ]]; do sleep 0.01; done
}

teardown() {
	[[ -z ${subject-} ]] || kill -KILL "$subject" 2>/dev/null || true
	close
}

@test "top prints the hot functions of a process, with call graphs" {
	start "$WORKLOADS/calls" 100000
	run -0 perch top -p "$subject" -d 0.3 --iterations 3 -E 3
	matches '% +calls +\[\.\] leaf'
	[[ $(grep -c '%  ' <<<"$output") -le 9 ]]
	lacks wrote
	run -0 perch top -p "$subject" -d 0.3 --iterations 3 -g -E 10
	matches '^ +(9[0-9]|100)\.[0-9]+% .*\[\.\] main'
	matches '--recurse'
	[[ ! -e perf.data && ! -e .debug ]]
}

@test "top in the browser sorts, zooms, annotates, and outlives its target" {
	start "$WORKLOADS/calls" 100000
	open "perch top -p $subject -d 0.2 -g"
	shows '\] main'
	press / leaf Enter a
	shows 'SPIN\(rounds\)'
	press q d
	shows 'dso: calls'
	press s Enter C-u cpu,sym Enter
	shows '[0-9]{3} +\[\.\] leaf'
	press f
	shows '^Frozen'
	press f
	kill "$subject"
	shows 'Sampling has ended'
	has leaf
	quits_cleanly
}

@test "top sorts by the cache lines of types" {
	cat >spin.c <<-'END'
		struct wide { char cold[128]; volatile long hot; } wide;
		int main(void) { for (;;) wide.hot++; }
	END
	cc -O2 -g -o spin spin.c
	start ./spin
	run -0 perch top -p "$subject" -d 0.3 --iterations 3 --sort typecln
	has "struct wide: cache-line 2"
}

@test "samples fade once their cause has stopped, and -z drops them at once" {
	start "$WORKLOADS/calls" 100000
	open "perch top -p $subject -d 0.1 -F 20"
	shows leaf
	kill -STOP "$subject"
	shows '^Live \| 0 samples'
	kill -CONT "$subject"
	open "perch top -p $subject -d 0.1 -z -F 200"
	shows leaf
	kill -STOP "$subject"
	hides leaf
}

@test "top names the processes that come and go, on every CPU" {
	perch record -q -N -a -o all.data -- true 2>/dev/null || lacking "needs to sample every CPU"
	cp "$WORKLOADS/calls" "brief$$"
	start sh -c 'while :; do "./$0" 20; done' "brief$$"
	run -0 perch top -a -d 0.1 --iterations 10 -q --comms "brief$$" --sort dso,sym
	has "[.] leaf"
	lacks "[unknown]"
}

@test "top reads a JIT's map again when it grows" {
	start "$WORKLOADS/jit" forever
	until [[ $(wc -l <subject.out) == 2 ]]; do sleep 0.01; done
	map=/tmp/perf-$subject.map
	echo "1000 10 other" >"$map"
	open "perch top -p $subject -d 0.1"
	shows 'JIT.* 0x0000'
	tail -n 1 subject.out >>"$map"
	shows 'JIT.* before' || { rm "$map" && false; }
	rm "$map"
}

@test "top refuses what it cannot do, in one line" {
	run -2 perch top -d 0
	has "--delay"
	run -1 perch top -p 4194303
	[[ $output == "perch: there is no process"* && ${#lines[@]} == 1 ]]
	run -2 perch top -p $$ --sort symbl
	has "did you mean"
	run -2 perch top -K
	has "--all-user"
}
