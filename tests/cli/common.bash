# Loaded by every command test. Each test runs in a folder of its own, which is also its HOME.
bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
BUILD=${BUILD:-$ROOT/build}
SHARED=${SHARED:-$ROOT/../shared}
WORKLOADS=$BUILD/tests/workloads
TOOLS=$BUILD/tests/tools
PATH=$BUILD:$PATH
export ROOT BUILD SHARED WORKLOADS TOOLS PATH
unset DEBUGINFOD_URLS

# Gives perch and perf an empty build-id cache in the folder, and goes there.
enter() {
	cd "$1" || return
	export HOME=$PWD
}

setup() {
	enter "$BATS_TEST_TMPDIR"
}

# Skips the test, except in CI, which must have everything.
lacking() {
	[[ -z ${CI-} ]] || fail "missing in CI: $*"
	skip "$*"
}

fail() {
	echo "$*" >&2
	return 1
}

# need PROGRAM...: outside tools. The latest perf is perf-latest.
need() {
	for program; do
		command -v "$program" >/dev/null || lacking "needs $program"
	done
}

# need_shared PATH: test data that is kept beside the checkout.
need_shared() {
	[[ -e $SHARED/$1 ]] || skip "needs ../shared/$1"
}

# The kernel must allow perf events.
need_live() {
	local reason
	reason=$(perch record -q -N -o "$BATS_RUN_TMPDIR/live.data" -- true 2>&1) || lacking "$reason"
}

# allowed LEVEL: whether this user may do what kernel.perf_event_paranoid allows everyone at that
# level, which is 1 for observing the kernel, and 0 for whole CPUs.
allowed() {
	((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= $1))
}

need_allowed() {
	allowed "$1" || lacking "needs root, or kernel.perf_event_paranoid=$1"
}

# has TEXT, lacks TEXT, matches REGEX: checks on the $output of the last `run`.
# shellcheck disable=SC2154
has() {
	[[ $output == *"$1"* ]] || fail "expected '$1'"
}

lacks() {
	[[ $output != *"$1"* ]] || fail "did not expect '$1'"
}

matches() {
	grep -qE -- "$1" <<<"$output" || fail "expected a line like /$1/"
}

# at_least NUMBER BOUND, for numbers with a fraction or a percent sign.
at_least() {
	awk -v n="${1%\%}" -v bound="$2" 'BEGIN { exit !(n != "" && n + 0 >= bound) }' ||
		fail "expected at least $2, got '$1'"
}
