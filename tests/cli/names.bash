# shellcheck shell=bash
# For the tests of names, lines and bundles.
SOURCES=$ROOT/tests/names
# rustup finds its compilers there.
REAL_HOME=$HOME
export SOURCES REAL_HOME

# build OUTPUT [FLAGS...]: the names workload, by $COMPILER or gcc.
build() {
	"${COMPILER:-gcc}" -O2 -g -Wl,--build-id -o "$1" "$ROOT/tests/workloads/names.c" "${@:2}"
}

# profile [OPTIONS...] -- COMMAND...
profile() {
	perch record -q -e cpu-clock:u "$@"
}

report() {
	run -0 perch report --stdio "$@"
}

has_workload_names() {
	matches '\[\.\] rx$'
	matches '\[\.\] h$'
	matches '\[\.\] i$'
}

build_id() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# address FILE SYMBOL
address() {
	nm "$1" | awk -v name="$2" '$3 == name { sub(/^0+/, "", $1); print $1 }'
}
