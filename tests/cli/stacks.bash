# What the tests of stacks share.

STACKS=$WORKLOADS/stacks
# From a whole stack's start to main(), as fold_stacks prints it.
MAIN='^whole;_start;.*;main'
export STACKS MAIN

# fold FILE: writes its stacks to ./folded.
fold() {
	"$TOOLS/fold_stacks" "$1" >folded
}

# mostly PERCENT WHICH EXPECTED: that share of the stacks that match WHICH also match EXPECTED.
mostly() {
	local all good
	all=$(grep -cE -- "$2" folded) || true
	good=$(grep -E -- "$2" folded | grep -cE -- "$3") || true
	((all && good * 100 >= all * $1)) ||
		fail "$good of $all stacks with /$2/ are like /$3/:" \
			"$(grep -E -- "$2" folded | sort | uniq -c | sort -rn | head -5 | cut -c -400)"
}

# every WHICH EXPECTED
every() {
	mostly 100 "$@"
}

# How a thread's stack begins. Only the C library's debug file names its first two functions.
thread_start() {
	local id
	id=$(readelf -n "$(cc -print-file-name=libc.so.6)" | sed -n 's/.*Build ID: //p')
	[[ -n ${CI-} || -e /usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug ]] ||
		printf '%s' 'libc\.so\.6;libc\.so\.6;in_thread;|'
	echo '[^;]*(clone|thread_start)'
}

# The shapes of tests/workloads/stacks.c that are the same on any architecture.
check_shapes() {
	every ';main;spin;leaf$' "$MAIN;spin;leaf$"
	every ';big_frame;spin' "$MAIN;big_frame;spin"
	every ';realigned;spin' "$MAIN;realigned;spin"
	every ';clobbers_base;spin' "$MAIN;odd_base;odd_base_call;clobbers_base;spin"
	every ';outer_handler;.*;spin' "$MAIN;signals;.*;outer_handler;.*;inner_handler;spin"
	every ';descend;spin' "$MAIN;deep(;descend){301};spin"
	every ';stubs(;|$)' "$MAIN;stubs(;|$)"
	every ';run_generated;.*;spin' "$MAIN;jit;run_generated;\[jit\];spin"
	every '^[a-z-]+;\[jit\];spin' '^cut-rule;'
	every ';huge_frame;spin' '^cut-copy;(main;)?huge_frame;spin'
	# No stack skips a frame, or is called whole before its start.
	every ';leaf$' ';spin;leaf$'
	every '^whole;.*;leaf$' "^whole;(_start|$(thread_start))"
}
