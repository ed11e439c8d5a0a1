# perf records a known program, and both tools report on it.
load common

setup_file() {
	enter "$BATS_FILE_TMPDIR"
	command -v perf >/dev/null || return 0
	perf record -q -e cpu-clock -F 8000 --sample-cpu -g -o calls.data -- \
		sh -c "$WORKLOADS/calls 1500 & dd if=/dev/zero of=/dev/null bs=1 count=300000; wait" \
		2>/dev/null || rm -f calls.data
}

setup() {
	enter "$BATS_FILE_TMPDIR"
	need perf
	[[ -e calls.data ]] || lacking "perf cannot record here"
}

# The lines of a report without comments and padding. Equal shares may come in any order.
rows() {
	"$1" report --stdio -i calls.data "${@:2}" 2>/dev/null | grep -v -e '^#' -e '^$' | tr -s ' ' |
		sed 's/ *$//' | sort
}

same_as_perf() {
	rows perf "$@" >"$BATS_TEST_TMPDIR/perf.txt"
	[[ -s $BATS_TEST_TMPDIR/perf.txt ]]
	rows perch "$@" | diff "$BATS_TEST_TMPDIR/perf.txt" -
}

@test "flat tables equal perf's" {
	for keys in comm,dso pid cpu,comm; do
		same_as_perf --no-children -g none -n --sort "$keys"
	done
	same_as_perf --no-children -g none --dsos calls,libc.so.6 --comms calls,sh --percent-limit 1
	same_as_perf --no-children -g none --symbols leaf,left -t , --sort sym -n
	same_as_perf --no-children -g none --comms calls --percentage relative --sort comm,dso
	same_as_perf --no-children -g none --show-cpu-utilization --show-total-period --sort comm
	same_as_perf --no-children -g none -F period,comm,overhead
}

@test "kernel functions are named as perf names them" {
	grep -q '^0*[1-9a-f].* _text$' /proc/kallsyms || skip "the kernel hides its addresses"
	same_as_perf --no-children -g none -n --sort sym --dsos '[kernel.kallsyms]' --percent-limit 0.3
}

@test "time, CPU and thread filters equal perf's" {
	local pid
	pid=$(perch report --stdio -i calls.data -q -g none --no-children --sort pid | grep -o '[0-9]*:calls')
	for filter in '--time 20%-60%' '--time 25%/2' '--cpu 0' "--pid ${pid%:*}" "--tid ${pid%:*}"; do
		# shellcheck disable=SC2086
		[[ -n $(rows perf $filter) ]] || continue
		# shellcheck disable=SC2086
		same_as_perf --no-children -g none -n --sort pid,dso $filter
	done
}

# The call graphs of the known program, with their indents. Rails go with the order of equal shares.
graphs() {
	"$1" report --stdio -i calls.data --no-inline --comms calls --percent-limit 3 "${@:2}" 2>/dev/null |
		grep -v '^#' | tr '|' ' ' | sed 's/ *$//; s/\([^ ]\)  */\1 /g; /^$/d'
}

@test "call graphs equal perf's" {
	for style in '--children' '--children -g callee' '--no-children' '--no-children -g caller' \
		'--no-children -g flat' '--no-children -g folded,count' '--no-children --max-stack 3' \
		'--no-children --sort sym,comm'; do
		# shellcheck disable=SC2086
		diff <(graphs perf $style | sort) <(graphs perch $style | sort)
	done
	run -0 perch report -i calls.data --symbols main
	# A sample in main itself makes main a branch, which indents its callees further.
	matches '^( {15}| {23})\|--[0-9.]+%--(left|right)$'
	matches '^( {15}| {23})\| {10}[|a-z]'
}

# One field of each row, in the order of the report.
column() {
	"$1" report --stdio -i calls.data -q -g none "${@:3}" 2>/dev/null | awk -v n="$2" 'NF { print $n }'
}

@test "--fields and a --sort with overhead give the order" {
	for order in '-F overhead,sym' '--sort overhead,sym -F overhead' '-F sample,sym'; do
		# shellcheck disable=SC2086
		column perch 1 $order | LC_ALL=C sort -crn
	done
	diff <(column perf 2 --no-children --sort dso,overhead,sym) <(column perch 2 --no-children --sort dso,overhead,sym)
	column perch 1 -F time,overhead,sym | LC_ALL=C sort -cn
	column perch 1 -F symbol_size,overhead | grep -v unknown | sort -cn
}

@test "a filter that leaves nothing says so" {
	run -0 perch report -i calls.data --symbols lea
	has "# Unmatched: no sample has the symbol 'lea'"
	run -0 perch report -i calls.data --symbols lea,leaf --time 0%-100%
	lacks "Unmatched"
	lacks "warning"
	for command in report script; do
		run -0 perch "$command" -i calls.data --time 0.1,0.2
		has "warning: no sample of 'calls.data' passes --time"
	done
}

@test "script takes names as report does" {
	echo leaf >"$BATS_TEST_TMPDIR/names"
	run -0 perch script -i calls.data -G -F ip,sym -S "operator<,file://$BATS_TEST_TMPDIR/names" --dsos "$WORKLOADS/calls"
	[[ $(awk '{ print $2 }' <<<"$output" | sort -u) == leaf ]]
	: >"$BATS_TEST_TMPDIR/names"
	run -2 perch report -i calls.data -S "file://$BATS_TEST_TMPDIR/names"
	has "has no names"
}

@test "a hierarchy equals perf's, with its indents" {
	for style in '--sort comm,dso -n' '--percent-limit 2'; do
		for tool in perf perch; do
			# shellcheck disable=SC2086
			$tool report --stdio -i calls.data --hierarchy -g none $style 2>/dev/null |
				grep -v -e '^#' -e '^$' -e 'no entry >=' | sed 's/ *$//' | sort >"$BATS_TEST_TMPDIR/$tool"
		done
		[[ -s $BATS_TEST_TMPDIR/perf ]]
		diff "$BATS_TEST_TMPDIR"/{perf,perch}
	done
	run -0 perch report -i calls.data -H --sort comm,sym -q
	[[ ${lines[0]} =~ ^\ +[0-9.]+%\ +(calls|dd)$ && ${lines[1]} == *'] '* ]]
	matches '^ +(\|)?-+([0-9.]+%--)?(left|right|recurse)$'
}

@test "-U, --symbol-filter, --time-quantum and --full-source-path equal perf's" {
	same_as_perf --no-children -g none -n -U --sort comm,dso
	same_as_perf --no-children -g none -n --comms calls,sh --symbol-filter lef --sort comm,sym
	same_as_perf --no-children -g none -n --sort time --time-quantum 20ms
	same_as_perf --no-children -g none --sort period
	run -0 perch report -i calls.data -g none --sort srcfile --full-source-path
	matches '/tests/workloads/calls.c$'
}

@test "-w cuts names, and --stdio-color marks the large shares" {
	run -0 perch report -i calls.data -q -g none --no-children --sort comm,sym -S leaf,left -w 10,3,7
	[[ ${lines[0]} =~ ^[\ 0-9.]{11}%\ \ cal\ \ \[.\]\ le[af]$ ]]
	lacks $'\e'
	diff <(perch report -i calls.data -g none -w 1,1) <(perch report -i calls.data -g none)
	run -0 perch report -i calls.data -q -g none --stdio-color
	[[ ${lines[0]} == $'  \e[31m'*$'%\e[m'* && ${lines[-1]} != *$'\e'* ]]
}

@test "an option that would be ignored is refused" {
	for line in 'report --stats --comms x' 'report --header-only --sort sym' 'report -D -n' \
		'report --armnn --pid 1' 'report --stats --no-children' 'report --json -H' \
		'report --stats --tui' 'script -D -S leaf' 'script --header-only -F ip' 'script --json -I' \
		'script -G --max-stack 2' 'report --json -g graph,0.5,1'; do
		# shellcheck disable=SC2086
		run -2 perch $line -i calls.data
		has "does not apply to"
	done
	run -2 perch report --time-quantum 1ms -i calls.data
	has "add --sort time"
	run -0 perch report --stats --stdio --header --pid 1 -i calls.data
	"$TOOLS/make_recording" "$BATS_TEST_TMPDIR/flat.data"
	run -1 perch report -g caller -i "$BATS_TEST_TMPDIR/flat.data"
	has "record with -g"
}

@test "every option of perf's report and script works, or is refused by name" {
	need perf-latest
	for command in report script; do
		options=$(perf-latest "$command" -h 2>&1 | grep -oE '^ +(-., )?--[a-zA-Z0-9-]+' | tr -d ,)
		[[ $options == *--max-stack* ]]
		for option in $options; do
			perch "$command" -i nothing.data "$option" 2>&1 | grep 'unknown option' || true
		done
	done >"$BATS_TEST_TMPDIR/unknown"
	diff /dev/null "$BATS_TEST_TMPDIR/unknown"
}

@test "a recursive function is counted once" {
	run -0 perch report -i calls.data --json --comms calls --percentage relative --sort sym
	jq -e '.tables[0].rows | map({(.keys.symbol): .}) | add |
		.recurse.children > .recurse.overhead and .recurse.children < .right.children and
		.main.children > 90 and .main.children <= 100 and .main.calls[0].name == "main"' <<<"$output"
}

@test "fractal shares are of the parent" {
	run -0 perch report --stdio -i calls.data --no-children -g fractal,0,callee --symbols leaf
	sum=$(sed -n 's/^ \{15\}[| ]--\([0-9.]*\)%--.*/\1/p' <<<"$output" | awk '{ s += $1 } END { print s }')
	at_least "$sum" 99.9
	at_least 100.1 "$sum"
}

@test "the output is the same for any number of threads" {
	PERCH_THREADS=1 run -0 perch report --stdio -i calls.data -g graph,0
	has "--recurse"
	for threads in 2 7; do
		[[ $(PERCH_THREADS=$threads perch report --stdio -i calls.data -g graph,0) == "$output" ]]
	done
}

@test "several recordings add up" {
	one=$(perch report -i calls.data --json --no-children -g none | jq -c '[.tables[].rows[0] | .samples * 2, .overhead]')
	two=$(perch report -i calls.data -i calls.data --json --no-children -g none | jq -c '[.tables[].rows[0] | .samples, .overhead]')
	[[ $one == "$two" && $one == '['[1-9]* ]]
}

@test "names can come from a file, as any editor saves it" {
	printf '\xef\xbb\xbfleaf\r\n\r\n left , \r\n' >"$BATS_TEST_TMPDIR/names"
	diff <(rows perch -g none --symbols "file://$BATS_TEST_TMPDIR/names") <(rows perch -g none --symbols leaf,left)
	[[ $(rows perch -g none --symbols "file://$BATS_TEST_TMPDIR/names" | wc -l) == 2 ]]
	printf 'leaf\rleft\r' >"$BATS_TEST_TMPDIR/names"
	[[ $(rows perch -g none --symbols "file://$BATS_TEST_TMPDIR/names" | wc -l) == 2 ]]
}

@test "a path for names that cannot be used is one error" {
	for option in --symfs --vmlinux --kallsyms; do
		run -1 perch report -i calls.data $option absent
		[[ $output == "perch: $option: cannot use 'absent': No such file or directory" ]]
	done
	run -1 perch report -i calls.data --symfs calls.data
	has 'Not a directory'
	run -1 perch script -i calls.data --kallsyms .
	has 'Is a directory'
}

@test "--json refuses -q" {
	run -2 perch report -i calls.data --json -q
	has quiet
}

@test "mistakes name their cure" {
	run -2 perch report -i calls.data --sort comm,symbl
	has "did you mean 'symbol'"
	run -2 perch report -i calls.data --sort parent
	has "does not have perf's sort key"
	run -2 perch report -i calls.data --time yesterday
	has "START,STOP"
	run -2 perch report -i calls.data -g sideways
	has "unknown word 'sideways'"
	run -1 perch report -i calls.data --sort symbol_from
	has "record with -b"
	run -2 perch report -i calls.data --json -g folded
	has "perch export"
	run -1 perch report < <(echo something else)
	has "no -i names a file"
	run -1 perch report -i nothing.data
	has "nothing.data"
}

@test "the footer gives the unnamed share and its cause" {
	cd "$BATS_TEST_TMPDIR"
	strip -o bare "$WORKLOADS/calls"
	objcopy -R .note.gnu.build-id bare
	perf record -q -e cpu-clock -o bare.data -- ./bare 300
	run -0 perch report --stdio -i bare.data
	matches '^# Unnamed: [0-9.]+% .* in bare: .+'
	run -0 perch report --stdio -i bare.data --sort dso
	lacks "Unnamed"
	[[ $(perch report --stdio -i bare.data --sort cpu) == *'# No CPU: '*--sample-cpu* ]]
	has " bare"
	run -0 perch report --stdio -i bare.data --sort dso -U -q
	lacks " bare"
}

@test "escape codes in a name stay text" {
	cd "$BATS_TEST_TMPDIR"
	cp "$WORKLOADS/calls" $'\e[2Jx'
	perf record -q -e cpu-clock -o odd.data -- $'./\e[2Jx' 200
	for form in --stdio --json; do
		run -0 perch report "$form" -i odd.data
		has 'x1b[2Jx'
		lacks $'\e'
	done
}

@test "a long analysis shows progress on a terminal" {
	need script
	perf record -q -e cpu-clock -o - -- "$WORKLOADS/calls" 300 >"$BATS_TEST_TMPDIR/piped"
	run -0 script -qec "(head -c -8 $BATS_TEST_TMPDIR/piped; sleep 1.6; tail -c 8 $BATS_TEST_TMPDIR/piped) | perch report --stdio -i -" /dev/null
	has "reading samples, 1 s"
}
