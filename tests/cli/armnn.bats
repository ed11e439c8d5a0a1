# The socket has a fixed name, so every test has a network namespace of its own.
# shellcheck disable=SC2016
# Runs alone: its programs need the CPUs to themselves.
load common
load standin

setup_file() {
	NETWORK=$BATS_FILE_TMPDIR/network
	export NETWORK
	g++ -std=c++17 -O1 -g -w -o "$NETWORK" "$ROOT/tests/armnn/network.cc" -larmnn 2>/dev/null || true
}

setup() {
	enter "$BATS_TEST_TMPDIR"
	need_live
	unshare -n true 2>/dev/null || lacking "needs a network namespace"
}

need_armnn() {
	[[ -x $NETWORK ]] || lacking "needs libarmnn-dev and g++"
}

record() {
	unshare -n perch record -N "$@"
}

# script SHELL_TEXT: runs it in one namespace. `until_seen TEXT FILE` waits for output.
script() {
	unshare -n bash -c 'until_seen() { for _ in {1..400}; do grep -qs "$1" "$2" && return; sleep 0.05; done; false; }
		'"$1"
}

summary() {
	perch report --armnn --json | jq -e "$1"
}

# share_in LAYER PATTERN: the percentage of the samples in matching functions that are in a layer.
share_in() {
	perch report --json --sort layer,sym | jq --arg layer "$1" --arg pattern "$2" '
		[.tables[0].rows[] | select(.keys.symbol | test($pattern))] |
		100 * (map(select(.keys.layer == $layer).samples) | add) / (map(.samples) | add)'
}

@test "real Arm NN: no inference is lost in 1,000, and samples fall in their layer" {
	need_armnn
	run -0 record --armnn -- "$NETWORK" 1000
	has "1 Arm NN runtime"
	summary '.runtimes[0] | .notes == [] and (.clock | startswith("CLOCK_MONOTONIC_RAW")) and
		(.networks[0] | .inferences == 1000 and .median_ns <= .p99_ns and
			(.layers[0] | .name == "convolve" and .backend == "CpuRef" and .runs == 1000)) and
		(.counters[] | select(.name == "Inferences run").total >= 990)'
	at_least "$(share_in convolve Convolve)" 99
	run -0 perch report --armnn
	matches '^ +[0-9.]+% +1000 .* CpuRef +convolve$'
	run -0 perch script
	matches ' armnn:layer network=1 inference=1000 duration_ns=[0-9]+ name="convolve"$'
	matches ' armnn:counter value=1 name="Network loads"$'
	perch script --json | jq -es 'map(.time) | . == sort'
	run -0 perch report --header-only
	has "0x0c090000  1.0.0  per-job capture, after"
}

@test "real Arm NN: several runtimes, mem record, and perf opens the file" {
	need_armnn
	need perf
	unshare -n perch mem record -q -N --armnn -- sh -c "$NETWORK 20 2 & $NETWORK 30; wait"
	summary '[.runtimes[].networks[].inferences] | sort == [20, 20, 30]'
	run -0 perch report --stdio --sort layer,typecln
	matches '% +convolve +\('
	lacks "perch:armnn"
	for perf in perf $(command -v perf-latest); do
		run -0 "$perf" report --stdio --sort dso
		has libarmnn
	done
}

@test "real Arm NN: counters only, and a timeline that the application left off" {
	need_armnn
	record -q --armnn=counters -- "$NETWORK" 100
	summary '.runtimes[0] | ([.networks[].inferences] | add // 0) < 50 and
		(.counters[] | select(.name == "Inferences run").total > 80)'
	TIMELINE_OFF=1 record -q --armnn -- "$NETWORK" 100
	summary '.runtimes[0].networks[0] | .inferences > 80 and .layers[0].name == "convolve"'
}

@test "real Arm NN: a client in another pid namespace" {
	need_armnn
	record -q --armnn -- unshare -pf "$NETWORK" 100
	at_least "$(share_in convolve Convolve)" 99
}

@test "real Arm NN: the application and the stream outlive a killed recorder" {
	need_armnn
	script 'perch record -q -N --armnn -- sh -c "$NETWORK 500; echo status \$?" >out &
		until_seen loaded out && until perch report --armnn 2>&1 | grep -q convolve; do sleep 0.1; done
		kill -9 $!; until_seen status out'
	grep "status 0" out
	summary '.runtimes[0].networks[0].inferences > 0'
}

@test "real Arm NN: the application outlives Ctrl-C and a full disk" {
	need_armnn
	script 'env --default-signal perch record -q -N --armnn -- sh -c "trap \"\" INT TERM; $NETWORK 100; echo status \$?" >out &
		until_seen loaded out; kill -INT $!; until_seen status out; wait'
	grep "status 0" out
	mkdir small
	run unshare -nm sh -c "mount -t tmpfs -o size=64k none small &&
		perch record -N -o small/perf.data --armnn -- sh -c 'trap \"\" TERM; $NETWORK 200; echo status \$?'"
	has "No space"
	has "status 0"
}

@test "the saved stream, sent a byte at a time, gives its layers" {
	need_shared armnn/stream-20.08.bin
	record -q --armnn -- "$TOOLS/armnn_client" replay "$SHARED/armnn/stream-20.08.bin"
	summary '.runtimes[0].networks[0] | .total_ns == 191394018 and .layers[0].total_ns == 166575893'
}

@test "made-up client: big-endian, on the monotonic clock, with samples on a third" {
	run -0 record -q -k CLOCK_REALTIME --armnn -- "$TOOLS/armnn_client" swapped
	has $'connection acknowledged\nactivate timeline'
	has "periodic counter selection"
	at_least "$(share_in heavy heavy_work)" 99
	run -0 perch report --armnn
	has '</script>\x1b[2J'
	matches 'Clock: (.* )?CLOCK_MONOTONIC($| )'
}

@test "made-up client: mem record on the SPE stand-in, whose clock must be probed" {
	standin_tree
	standin_spe 0 "0-$(($(getconf _NPROCESSORS_ONLN) - 1))"
	standin unshare -n perch mem record -q -N --source spe --armnn -- "$TOOLS/armnn_client" swapped
	at_least "$(share_in heavy heavy_work)" 95
}

@test "with -t, the process of that thread is the target" {
	need python3
	cat >client.py <<-'END'
		import os, socket, threading, time
		def run():
		    print(threading.get_native_id(), flush=True)
		    while not os.path.exists('perf.data'):
		        time.sleep(0.01)
		    with socket.socket(socket.AF_UNIX) as client:
		        client.connect(b'\0gatord_namespace'.ljust(108, b'\0'))
		threading.Thread(target=run).start()
	END
	run -0 script 'timeout 30 python3 client.py >tid & until_seen . tid; perch record -N --armnn -t "$(<tid)"'
	has "1 Arm NN runtime"
	lacks "outside the target"
}

@test "made-up client: one that dies, and one that garbles its stream" {
	run -137 record -q --armnn -- "$TOOLS/armnn_client" dying
	run -0 perch report --armnn
	has "1 of 21 inferences are missing"
	run -2 perch report --armnn --time 0%-50%
	has "all of one file"
	run -0 record -q --armnn -- "$TOOLS/armnn_client" garbled
	has finished
	run -0 perch report --armnn
	has "21 inferences"
	has "the rest of the stream is unreadable"
}

@test "made-up client: a newer protocol and a stranger run on unprofiled" {
	run -0 script 'perch record -N --armnn -- sh -c "echo up >flag; $TOOLS/armnn_client future" &
		until_seen up flag; "$TOOLS/armnn_client" stranger; wait $!'
	has $'finished\n'
	lacks "acknowledged"
	has "major version that perch does not know"
	has "outside the target"
	summary '.runtimes | length == 1'
}

@test "a taken socket, a silent application and a plain recording name their cure" {
	run -1 record -q -o outer.data --armnn -- perch record --armnn -- touch ran
	has "is taken"
	[[ ! -e ran ]]
	run -0 record --armnn -- true
	has "m_EnableProfiling and m_TimelineEnabled"
	run -1 perch report --armnn
	has "m_EnableProfiling"
	record -q -- true
	run -1 perch report --sort layer
	has "record with --armnn"
}
