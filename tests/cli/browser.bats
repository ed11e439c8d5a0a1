# The browser, as a user sees it in tmux.
# shellcheck disable=SC2016
load common
load screen

# recorded NAME RECORD_ARGUMENTS...: NAME.data is made once, and copied to perf.data.
recorded() {
	need_live
	local file=$BATS_FILE_TMPDIR/$1.data
	[[ -e $file ]] || perch record -q -N -e cpu-clock:u -o "$file" "${@:2}"
	cp "$file" perf.data
}

calls() {
	recorded calls -g -- "$WORKLOADS/calls" 500
}

made_up() {
	"$TOOLS/make_recording" perf.data "$@"
}

rows() {
	grep -E '^[+ -] +[0-9.]+%' | cut -c 2- | tr -s ' ' | sed 's/ $//'
}

@test "a terminal gets the browser, with the text report's rows" {
	calls
	open 'perch report --sort sym'
	shows 'q quit'
	diff <(rows <<<"$output" | head -n 5) <(perch report --sort sym -g none | rows | head -n 5)
	has "[.] leaf"
	press '?'
	shows 'annotate the function'
	press q
	shows 'Children'
	press q
	shows '^status 0 restored'
}

@test "text is printed where a browser would be wrong" {
	made_up samples=10 mappings=1 processes=1
	for command in 'perch report --stdio' 'TERM=dumb perch report' 'perch report | cat' \
		'perch report -t ,' '"$TOOLS/make_recording" /dev/stdout pipe samples=3 | perch report'; do
		open "$command"
		shows '^status 0'
		has "0x0000"
	done
	run -2 perch report --tui --json
	has "--tui and --json exclude each other"
	run -1 setsid -w perch report --tui
	has "needs a terminal"
	open 'TERM=nonesuch perch report --tui'
	shows '^status 1 restored'
	has "terminal of type 'nonesuch'"
}

@test "--tui browses a pipe, and can sort it again" {
	made_up pipe samples=100
	open 'cat perf.data | perch report --tui -i -'
	shows ' 66 samples'
	press s Enter C-u cpu,dso Enter
	shows 'CPU +Shared Object'
	has " 66 samples"
	quits_cleanly
}

@test "callees and callers open and close" {
	calls
	open 'perch report --sort sym'
	shows 'q quit'
	press / '] right' Enter e
	shows '^ +- +[0-9.]+% recurse'
	press c
	hides recurse
	press o Enter
	shows 'callers'
	shows '^ +main'
	lacks recurse
	press C
	hides main
	go_back
	shows '\] left'
	press E
	shows '^-.*\] '
	quits_cleanly
}

@test "an open row stays open when the samples are read again" {
	calls
	open 'perch report --sort sym'
	shows 'q quit'
	press / '] right' Enter e
	shows '^ +- +[0-9.]+% recurse'
	# The question of L shows that F has been served.
	press F L
	shows 'Hide rows'
	matches '^ +- +[0-9.]+% recurse'
	press 0 Enter
	quits_cleanly
}

@test "zooms narrow the rows, survive a new sort, and undo" {
	made_up samples=600 processes=3 mappings=2
	open 'perch report'
	shows 'q quit'
	all=${output##*/}
	read -r _ comm dso _ < <(rows <<<"$output")
	press t
	shows "comm: $comm"
	press d
	shows "dso: $dso"
	press s Enter C-u cpu Enter
	shows 'Overhead +CPU'
	diff <(rows <<<"$output") <(perch report --sort cpu --comms "$comm" --dsos "$dso" | rows)
	press F
	shows relative
	diff <(rows <<<"$output") <(perch report --sort cpu --comms "$comm" --dsos "$dso" --percentage relative | rows)
	go_back
	hides dso:
	go_back
	hides comm:
	press s Down Down Enter
	shows " 1/$all\$"
	quits_cleanly
}

@test "a bad sort is explained, and the table stays" {
	made_up
	open 'perch report'
	shows 'q quit'
	press s Enter C-u symbl Enter
	shows "did you mean 'symbol'"
	press s Enter C-u Enter
	shows "no sort key"
	press L 200 Enter
	shows "give a number from 0 to 100"
	press / nothing-has-this Enter a d t m Enter e End
	shows ' 0/0$'
	has "Command"
	quits_cleanly
}

@test "Tab moves between events" {
	recorded events -e task-clock:u -- "$WORKLOADS/calls" 100
	open 'perch report'
	shows '^\[1/2\].*cpu-clock'
	press Tab
	shows '^\[2/2\].*task-clock'
	press BTab
	shows '^\[1/2\]'
}

@test "a annotates, with source and the text's hottest instruction" {
	calls
	hottest=$(perch annotate --stdio leaf | grep -E '^ +[0-9.]+ +[0-9a-f]+:' | sort -srn -k 1,1 | awk '{ print $1 " .*" $2; exit }')
	open 'perch report --no-children'
	shows 'q quit'
	press / leaf Enter a
	shows "$hottest"
	press / 'SPIN(rounds)' Enter
	shows 'SPIN\(rounds\)'
	press s
	hides SPIN
	quits_cleanly
	open 'perch annotate'
	shows '^Functions'
	press / leaf Enter Enter
	shows "$hottest"
}

@test "a type leads to its fields, and those to instructions" {
	recorded example -- "$WORKLOADS/example"
	open 'perch report --sort typeoff'
	shows 'struct tally'
	press / "(right" Enter Enter
	shows ' 8 +8 .* right;'
	matches ' 0 +8 .* left;'
	press Enter
	shows 'count_right\+0x[0-9a-f]+ +example.c:12'
	lacks main+
	press Enter
	shows 'tally.right\+\+'
	quits_cleanly
	open 'perch annotate --data-type=tally'
	shows 'right;'
}

@test "a contended line is a map of bytes by thread" {
	printf '%s\n' '300 100 101 0 10000040 hitm 100' '300 100 101 0 10000040 store 0' \
		'100 100 102 1 10000050 remote 500' '100 100 102 1 10000050 store 0' \
		'100 100 103 2 10000078 hitm 90' | "$TOOLS/sharing_make" pebs perf.data
	open 'perch c2c report'
	shows 'FALSE SHARING'
	shows '^ +101 w+\.+$'
	matches '^ +102 \.{16}w+\.+$'
	matches '^ +103 \.{56}r'
	press Tab Tab Enter
	shows '^Thread 102'
	quits_cleanly

	open 'perch mem report'
	shows 'Latency +Memory access'
	press Down Enter
	shows 'mem_level: .*'
	has Symbol
	press x
	shows 'FALSE SHARING'
	quits_cleanly
}

@test "wide characters keep the columns, and escape codes stay text" {
	cp "$WORKLOADS/calls" 計算する
	cp "$WORKLOADS/calls" $'e\033[2J\001'
	recorded names -- sh -c './計算する 100; ./e* 100'
	open 'perch report --sort comm,sym'
	shows 'e\\x1b\[2J\\x01  \[\.\] leaf'
	matches '計算する      \[\.\] leaf'
	press / 計算 Enter
	hides x1b
	shows '計算する'
	term resize-window -x 15 -y 24
	shows '%  計$'
}

@test "any size of window works, and a resize fills it" {
	made_up hostile samples=3000 mappings=100
	open 'perch report'
	shows 'q quit'
	has 'a\x1b[2J'
	term resize-window -x 2 -y 1
	press End PPage m Down Enter / a BSpace Enter Right Left i '?' q q
	term resize-window -x 120 -y 40
	shows '^.{110,}/[0-9]+$'
	[[ $(rows <<<"$output" | wc -l) == 37 ]]
	quits_cleanly
}

@test "NO_COLOR turns colour off" {
	calls
	open 'unset NO_COLOR; perch report'
	shows 'q quit'
	term capture-pane -pe | grep -q $'\033\\[31m'
	open 'NO_COLOR=1 perch report'
	shows 'q quit'
	run -0 term capture-pane -pe
	has $'7m'
	run -1 grep -E $'\033\\[[34][0-8]' <<<"$output"
}

@test "signals restore the terminal, and keep their status" {
	made_up
	for signal in TERM HUP QUIT ABRT; do
		open 'ulimit -c 0; sh -c "echo \$\$ >pid; exec perch report"'
		shows 'q quit'
		kill -"$signal" "$(<pid)"
		shows "^status $((128 + $(kill -l $signal))) restored"
		has "the old screen"
	done
	open 'perch report'
	shows 'q quit'
	press C-c
	shows 'status 130 restored'
}

@test "Ctrl-Z gives the terminal back, and fg takes it again" {
	made_up
	open 'PS1=prompt: bash --norc -i'
	press 'perch report' Enter
	shows 'q quit'
	press C-z
	shows Stopped
	has "the old screen"
	press fg Enter
	shows 'q quit'
	press s
	shows 'Sort by'
	press Escape
	shows Overhead
}

@test "a browser that loses its terminal ends, also if it ignores SIGHUP" {
	made_up
	# The hang-up's SIGCONT can deadlock the leak checker, which stops the process as it exits.
	open 'ASAN_OPTIONS+=:detect_leaks=0 sh -c "trap \"\" HUP; echo \$\$ >pid; exec perch report"'
	shows 'q quit'
	term kill-server
	timeout 10 sh -c 'while grep -qs "^State:.[RS]" /proc/$0/status; do sleep 0.05; done' "$(<pid)"
}

@test "warnings wait for the end, and do not cross the screen" {
	recorded kernel -e cpu-clock -- dd if=/dev/zero of=/dev/null count=100000 status=none
	perch report --sort dso | grep -q kernel || skip "the kernel cannot be sampled"
	echo junk >junk
	open 'perch report --sort comm --vmlinux junk'
	shows 'q quit'
	press s Down Enter
	shows 'Overhead +Symbol'
	[[ $(grep -n "ignoring 'junk'" <<<"$output") == 24:* ]]
	press '!'
	shows '^Notes'
	has "ignoring 'junk'"
	quits_cleanly
	has "perch: ignoring 'junk'"
}

@test "an Arm NN layer is a column like any other" {
	need_live
	unshare -n true 2>/dev/null || lacking "needs a network namespace"
	g++ -std=c++17 -w -o network "$ROOT/tests/armnn/network.cc" -larmnn 2>/dev/null ||
		lacking "needs libarmnn-dev and g++"
	unshare -n perch record -q -N --armnn -- ./network 50
	open 'perch report --sort layer,sym'
	shows '% +convolve +\[\.\] '
	press / 'convolve' Enter m Down Enter
	shows 'layer: '
	press s Enter C-u layer,typecln Enter
	shows 'Overhead +Data Type Cacheline'
	quits_cleanly
}
