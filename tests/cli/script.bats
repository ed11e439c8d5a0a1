#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031,SC2154 # bats sets $stderr and $lines
load common
load reading

# Runs a command where tracefs is mounted.
with_tracefs() {
	unshare -m sh -c '[ -d /sys/kernel/tracing/events ] || mount -t tracefs none /sys/kernel/tracing && "$@"' - "$@"
}

@test "the text of public recordings is perf's" {
	need_shared corpus/format
	need perf-latest
	# Names are left out, since perf takes them from this machine's kernel.
	for name in arm64-fib-4.0 arm64-jit-inject-6.1 group-4.14 hybrid-5.15 i686-multievent-3.4 \
		lost-samples-4.4 pebs-ldlat-wstruct-5.17 pipe-group-6.8 tracepoint-userevents-6.6; do
		same_as perf-latest script -i "$CORPUS/format/$name.data" -F -sym,-symoff,-dso
	done
	same_as perf-latest script -i "$CORPUS/format/branch-4.14.data" -F pid,tid,misc,ip,brstack
	same_as perf-latest script -i "$CORPUS/format/compressed2-6.16.data" -F tod,time --ns
	same_as perf-latest script -i "$CORPUS/format/namespaces-switch-4.14.data" -F comm,tid,time \
		--show-task-events --show-mmap-events --show-switch-events --show-namespace-events
	same_as perf-latest script -i "$CORPUS/format/sp-lost-records.data" -F tid,time --show-lost-events
	grep -q 'PERF_RECORD_LOST lost' ours
}

@test "symbols, offsets, instructions and fault addresses are perf's" {
	need perf-latest cc
	need_live
	cat >program.c <<-EOF
		char table[1 << 20] = { 1 };
		__attribute__((noinline)) void spin(void) { for (volatile int i = 0; i < 30000000; i++); }
		int main(void) { spin(); for (int i = 0; i < 1 << 20; i += 4096) table[i]++; }
	EOF
	cc -O1 -g -o program program.c
	perf-latest record -q -N -e cpu-clock:u,page-faults:u -c 20000 -d -o perf.data ./program
	same_as perf-latest script -i perf.data --dsos program
	grep -q 'spin+0x' ours
	same_as perf-latest script -i perf.data -S spin -F +dsoff,+insn,+insnlen
	perch script -i perf.data -S spin -F ip,srcline | grep -q '^  program.c:2$'
	perf-latest record -q -N -e page-faults:u -c 1 -d -o perf.data ./program
	perch script -i perf.data -S main -F ip,sym,addr | grep -qE '^ +[0-9a-f]+ table +[0-9a-f]+ main$'
}

@test "every way to choose fields and times gives perf's text" {
	need perf-latest
	made perf.data rich
	while read -ra words; do
		same_as perf-latest script -i perf.data "${words[@]}"
	done <<-EOF
		-G
		--ns --max-stack 1
		-F comm,pid,tid,cpu,time,event,ip,sym,dso,trace
		-F +pid,-period -F +misc
		-F hw:tid,ip -G
		-F period,addr,data_src,weight,phys_addr,data_page_size
		-G -F ip,brstack,dso
		-G -F ip,brstacksym
		-G -F ip,brstackoff
		-G --reltime
		-G --deltatime --ns
		-G --time 5.000010,5.000020
		-G --cpu 1
		-G --pid 100,102
		-G --tid 101
		-G --comms task1
		-G --dsos lib1.so
	EOF
}

@test 'lists of fields are taken as people type them' {
	made perf.data
	perch script -i perf.data -F comm,tid,time >expected
	perch script -i perf.data -F ' Comm, TID ,time,' | cmp - expected
	perch script -i perf.data -F comm,tid,+time | cmp - expected
	run -2 perch script -i perf.data -F comm,tme
	has "did you mean 'time'"
	run -2 perch script -i perf.data -F ipc
	has "perf's field 'ipc'"
	run -2 perch script -i perf.data -F cache:ip
	has 'use hw, sw, trace'
	run -1 perch script -i perf.data -F +addr
	has 'record with -d'
}

@test 'lines come in time order, whatever the number of threads' {
	for kind in '' directory; do
		made "perf$kind" samples=100000 processes=7 $kind
		PERCH_THREADS=1 perch script -i "perf$kind" -F time,tid,ip --ns >one
		[[ $(wc -l <one) == 100000 ]]
		sort -c -u -k2,2 one
		PERCH_THREADS=5 perch script -i "perf$kind" -F time,tid,ip --ns | cmp - one
	done
}

@test '--stop-bt ends a stack whether or not its functions are shown' {
	need cc
	need_live
	cat >program.c <<-EOF
		void inner(void) { for (volatile int i = 0; i < 30000000; i++); }
		void outer(void) { inner(); }
		int main(void) { outer(); }
	EOF
	cc -o program program.c
	perch record -q -e cpu-clock:u --call-graph fp ./program
	perch script -i perf.data -S inner --stop-bt outer -F ip,sym >named
	grep -q outer named
	run ! grep main named
	diff <(awk '{ print $1 }' named) <(perch script -i perf.data -S inner --stop-bt outer -F ip | tr -d ' \t')
}

@test 'JSON has one object a line, with the values of the text' {
	need jq
	made perf.data rich
	perch script -i perf.data --json -F +brstack,+uregs --show-mmap-events >out.json
	[[ $(wc -l <out.json) == 66 && $(jq -s length out.json) == 66 ]]
	diff <(jq -r 'select(.type == "sample") | "\(.comm) \(.pid)/\(.tid) \(.period) \(.addr[2:]) \(.weight)"' out.json) \
		<(perch script -i perf.data -F comm,pid,tid,period,addr,weight | awk '{ $1 = $1; print }')
	run -0 jq -c 'select(.time == 5.000001) | [.stack, .brstack[0].cycles, .brstack[0].kind]' out.json
	[[ $output == '[[{"ip":"0x410101","dso":"/made-up/lib1.so"},{"ip":"0x400020","dso":"/made-up/lib0.so"}],301,"CALL"]' ]]
	[[ $(jq -r 'select(.type == "MMAP2" and .pid == 101) | .path' out.json | tail -n 1) == /made-up/lib1.so ]]
}

@test 'names from the recording stay text' {
	need jq
	made perf.data rich hostile
	for options in '--header --show-task-events --show-mmap-events' -D '--json --show-mmap-events'; do
		# shellcheck disable=SC2086
		perch script -i perf.data $options >out
		grep -q 'x1b' out
		run -1 env LC_ALL=C grep -c '[^[:print:]	]' out
	done
	[[ $(jq -r .comm out | sort -u) == 'a\x1b[2J"\\x0a\xff' ]]
}

@test 'a closed or full output ends the command' {
	made perf.data samples=100000
	run -1 sh -c 'perch script -i perf.data >/dev/full'
	has 'cannot write the output: No space left'
	[[ $(perch script -i perf.data | head -n 1 | wc -l) == 1 ]]
}

@test 'tracepoints have their fields in JSON, and as sort keys' {
	need_shared corpus/format
	need jq
	file=$CORPUS/format/tracepoint-userevents-6.6.data
	expected=$(perch script -i "$file" | grep -c 'next_comm=swapper/1 ')
	((expected > 0))
	[[ $(perch script -i "$file" --json | jq -s 'map(select(.fields.next_comm == "swapper/1")) | length') == "$expected" ]]
	for key in next_comm sched_switch.next_comm sched:sched_switch.next_comm; do
		run -0 perch report -i "$file" --stdio -n --sort $key
		matches "% +$expected +swapper/1 *$"
	done
	run -0 perch report -i "$file" --stdio --sort prev_state
	matches '% +S *$'
	made perf.data
	run -1 perch report -i perf.data --sort trace
	has 'no tracepoints'
}

@test "live tracepoints, with stacks and kernel names, give perf's text and table" {
	need perf-latest
	with_tracefs true 2>/dev/null || skip 'needs tracefs'
	with_tracefs perf-latest record -q -N -e sched:sched_switch,kmem:kfree,sched:sched_process_exec \
		-o perf.data -- sh -c 'sleep 0.01; sleep 0.01' || skip 'needs access to tracepoints'
	same_as perf-latest script -i perf.data
	grep -qE 'call_site=[a-z_]+.*\+0x' ours
	rows() {
		"$1" report -i perf.data --stdio -n --sort trace "${@:2}" 2>/dev/null | awk '/filename=|prev_comm=/ { $1 = $1; print }' | sort
	}
	[[ -n $(rows perch) ]]
	diff <(rows perf-latest -w 0,0,300) <(rows perch)
	with_tracefs perf-latest record -q -N -g -e sched:sched_process_exec -o - -- true >pipe.data
	run -0 perch script -i pipe.data
	matches 'sched:sched_process_exec: filename=.*true'
	matches $'^\t *ffff[0-9a-f]+ '
}

# with_print_format TEXT: prints a public recording, with TEXT as the print format of sched_switch.
with_print_format() {
	cp --no-preserve=mode "$CORPUS/format/tracepoint-userevents-6.6.data" perf.data
	local old
	old=$(grep -abo '"prev_comm=%s prev_pid.*' perf.data)
	poke perf.data "${old%%:*}" "$(printf '%*s' "$(cut -d: -f2- <<<"$old" | wc -L)" "$1")"
	run -0 perch script -i perf.data
	[[ ${#lines[@]} == 539 ]]
	has 'eventheader_flags=7 version=0'
}

@test 'a format that crashes libtraceevent leaves its fields readable' {
	need_shared corpus/format
	with_print_format '"pid=%d", sizeof('
	matches '] prev_comm=perf prev_pid=2384 prev_prio=120'
}

@test 'a value that libtraceevent cannot print with costs only its own line' {
	need_shared corpus/format
	local bad='(REC->prev_pid == 2384)'
	while read -r format; do
		with_print_format "$format"
		matches 'unusable] prev_comm=perf prev_pid=2384 prev_prio=120'
		matches ': fine '
		[[ $(grep unusable <<<"$output" | grep -vc ' prev_pid=2384 ') == 0 ]]
	done <<-END
		"fine %d", 1 / (int)(REC->prev_pid - 2384)
		"fine %d", 1 % (int)(REC->prev_pid - 2384)
		"fine %s", __print_hex(REC->prev_comm, $bad << 30)
		"fine %s", __print_array(REC->prev_comm, $bad << 28, 4)
		"fine %d", $bad ? REC->prev_comm[REC->prev_pid] : 0
		"fine 1%% %d %*s", 1, $bad << 31, REC->prev_comm
		"fine %s", $bad ? __print_hex(1 + 1, 1) : "x"
		"fine %s", $bad ? __get_cpumask(nothing) : "x"
	END
	with_print_format "\"fine %d\", (REC->prev_pid != 2384) ? 1 / (int)(REC->prev_pid - 2384) : 0"
	lacks unusable
}

@test "the kernel's strings are printed, and a damaged list of them is harmless" {
	need perf
	with_tracefs perf record -q -a -e rcu:rcu_utilization -o perf.data -- sleep 0.1 ||
		skip 'needs access to tracepoints'
	run -0 perch script -i perf.data -F trace
	matches '^ *(Start|End) '
	at=$(grep -abo '0x[0-9a-f]* : "' perf.data | sed -n '1s/:.*//p')
	for damage in 'no colon\0' '1:\0' '1 : "\0' '1 : ""\0'; do
		printf '%b' "$damage" | dd of=perf.data bs=1 seek="$at" conv=notrunc status=none
		run -0 perch script -i perf.data -F trace
		lacks Start
	done
}

# With dsoff, each address is looked up alone; without it, one text serves a range of them.
@test "a symbol inside another, and a gap between two, get their own text" {
	need x86_64-linux-gnu-gcc strip
	cat >nested.s <<-'END'
		.macro loads
		.rept 9; mov (%rdi), %rax; .endr
		.endm
		.macro function name, count
		.type \name, @function; .size \name, \count * 27; \name: loads
		.endm
		function all, 7; function outer, 4; function inner, 1; loads; loads; loads; function last, 1
	END
	x86_64-linux-gnu-gcc -g -shared -nostdlib -o nested nested.s
	"$TOOLS/accesses" precise "$PWD/nested" perf.data all:2
	strip -N all nested
	run -0 perch script -F ip,sym,symoff,dso
	has " inner+0x18 "
	has " outer+0x36 "
	has " [unknown] "
	diff <(echo "$output") <(perch script -F ip,sym,symoff,dso,dsoff | sed 's/+0x[0-9a-f]*)$/)/')
}
