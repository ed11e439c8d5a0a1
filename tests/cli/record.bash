# For the tests of the recorder. They run in a folder that an ordinary user can reach, with copies
# of perch and of the workload in it.
# shellcheck disable=SC2034,SC2154

setup_file() {
	PLACE=$(mktemp -d /tmp/perch-record.XXXXXX)
	chmod 755 "$PLACE"
	cp "$BUILD/perch" "$WORKLOADS/tasks" "$PLACE"
	chmod a+rx "$PLACE"/*
	export PLACE PATH=$PLACE:$PATH
}

teardown_file() {
	rm -rf "$PLACE"
}

setup() {
	AS=() STARTED=()
	enter "$(mktemp -d -p "$PLACE")"
	need_live
}

teardown() {
	stop_started
}

stop_started() {
	for pid in "${STARTED[@]}"; do
		kill -KILL "$pid" 2>/dev/null || true
		wait "$pid" 2>/dev/null || true
	done
	STARTED=()
}

paranoia() {
	cat /proc/sys/kernel/perf_event_paranoid
}

need_root() {
	((EUID == 0)) || skip "needs root"
}

need_namespaces() {
	unshare -mpf true 2>/dev/null || skip "needs the right to make namespaces"
}

# From here on, "${AS[@]}" runs a command as an ordinary user, in a fresh folder.
become_ordinary() {
	enter "$(mktemp -d -p "$PLACE")"
	((EUID == 0)) || return 0
	chown 65534:65534 .
	AS=(setpriv --reuid=65534 --regid=65534 --clear-groups)
}

need_ordinary() {
	(($(paranoia) <= 2)) || skip "ordinary users have no perf events here"
	become_ordinary
}

# as_each_user FUNCTION: runs it as the current user, and if that is root, as an ordinary one too.
as_each_user() {
	"$1"
	stop_started
	((EUID == 0 && $(paranoia) <= 2)) || return 0
	echo "as an ordinary user:"
	become_ordinary
	"$1"
}

perch() {
	"${AS[@]}" "$PLACE/perch" "$@"
}

# limited 'ULIMIT OPTIONS' PERCH_ARGUMENTS...
limited() {
	"${AS[@]}" bash -c "ulimit $1"' && exec perch "$@"' - "${@:2}"
}

# background COMMAND...: sets PID. Teardown ends it.
background() {
	"${AS[@]}" env "$@" 3>&- &
	PID=$!
	STARTED+=("$PID")
}

eventually() {
	for _ in {1..1500}; do
		"$@" && return
		sleep 0.02
	done
	fail "never happened: $*"
}

# start_target COMMAND...: sets TARGET, once the workload says that it is ready.
start_target() {
	rm -f ready
	background "$@"
	TARGET=$PID
	eventually test -e ready
}

# rows KEYS [REPORT OPTIONS]: lines of the sample count and the keys.
rows() {
	perch report --stdio -q -n -t '|' --no-children -g none --sort "$@" |
		awk -F' *[|] *' '/^ *[0-9]/ { $1 = ""; sub(/^ +/, ""); print }'
}

# samples_in SYMBOL [REPORT OPTIONS]
samples_in() {
	rows sym "${@:2}" | awk -v name="$1" '$NF == name { sum += $1 } END { print sum + 0 }'
}

has_samples_in() {
	[[ -e perf.data ]] && (($(samples_in "$1" 2>/dev/null) >= ${2:-1}))
}

# Both versions of perf must count as many samples in the symbol as perch does.
perf_agrees() {
	need perf perf-latest
	local ours theirs
	ours=$(samples_in "$1")
	at_least "$ours" 1
	for peer in perf perf-latest; do
		theirs=$("$peer" report -f --stdio -q -n --no-children -g none --sort sym --symbols "$1" |
			awk -v name="$1" '$4 == name { sum += $2 } END { print sum + 0 }')
		[[ $ours == "$theirs" ]] || fail "$peer has $theirs samples in $1, perch $ours"
	done
}

# "${WITH_TRACEFS[@]}" COMMAND...
# shellcheck disable=SC2016
WITH_TRACEFS=(unshare -m sh -c 'mountpoint -q $0 || mount -t tracefs none $0; exec "$@"' /sys/kernel/tracing)

# Samples of page faults are exact, where those of a timer are not.
FAULTS=(-e page-faults:u -c 1)
