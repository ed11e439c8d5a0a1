# No option of the commands that show a recording is accepted and then ignored.
# shellcheck disable=SC2086
load common

setup_file() {
	enter "$BATS_FILE_TMPDIR"
	printf '%s\n' '30 100 101 0 0x10000008 l1 4' '10 100 102 1 0x10000010 store 0' | "$TOOLS/sharing_make" pebs perf.data
}

setup() {
	enter "$BATS_FILE_TMPDIR"
}

# refuses TEXT ARGUMENTS...: with one line that has the text.
refuses() {
	run -2 perch "${@:2}"
	[[ ${#lines[@]} == 1 ]]
	has "$1"
}

perf_options() {
	perf-latest $1 -h 2>&1 | grep -oE '^ +(-., )?--[a-zA-Z0-9_-]+|^ +-[a-zA-Z] ' | tr -d ,
}

@test "every option of perf's works, or is refused by name" {
	need perf-latest
	for command in annotate diff top 'mem report' 'c2c report'; do
		options=$(perf_options "$command")
		[[ $options == *--verbose* ]]
		# perf mem report hands what it does not know to perf report.
		[[ $command != mem* ]] || options+=" $(perf_options report)"
		for option in $options; do
			# Whether or not the option takes the first -h as its value, nothing runs.
			perch $command "$option" -h -h 2>&1 </dev/null | grep 'unknown option' || true
		done
	done >"$BATS_TEST_TMPDIR/unknown"
	diff /dev/null "$BATS_TEST_TMPDIR/unknown"
}

@test "JSON refuses the options that shape text" {
	for option in -q '-t ,'; do
		refuses 'does not apply to --json' diff perf.data perf.data --json $option
	done
	for option in -q '-x ,' -H '-w 9' --stdio-color; do
		refuses 'does not apply to --json' mem report --json $option
	done
	for option in --full-symbols --no-source; do
		refuses 'does not apply to --json' c2c report --json $option
		refuses 'does not apply to --stats' c2c report --stats $option
	done
	refuses 'does not apply to --json' annotate --json -q
}

@test "options that undo each other are refused" {
	refuses 'leave out --children' report -H --children
	refuses 'is -g caller' report -G -g callee
	refuses 'needs --data-type' annotate --type-stat --skip-empty
	refuses 'no rows' annotate --type-stat --percent-limit 5
	refuses '--no-source' annotate --no-source --prefix /src
	refuses 'only keys' diff perf.data perf.data --sort sym,period
	refuses 'no sort key' report -H --sort period
	refuses 'no sort key' report --sort ,
	refuses 'does not apply to --stats' c2c report --stats --show-all
	refuses 'has no stacks' export --format csv --inline
}

@test "an option for something that is not shown is refused" {
	refuses 'no field depends on it' script --cacheline-size 128
	refuses 'has no cache lines' export --format folded --cacheline-size 128
	refuses 'needs --data-type' annotate --cacheline-size 128
	for command in report 'mem report' 'mem report -s sym' 'diff perf.data perf.data'; do
		refuses 'needs --sort typecln' $command --cacheline-size 128
	done
	refuses 'needs --sort srcline' report -s sym --full-source-path
	refuses 'that -g none hides' report -g none -G
	refuses 'does not apply to -g none' report -g none --no-children --max-stack 1
	refuses 'does not apply to --hide-call-graph' script -G --no-inline
	refuses '-F without ip' script -F comm --max-stack 1
	refuses '-F without ip' script -F -ip --stop-bt main
	refuses '-F without time' script -F comm --reltime
	refuses '+srcline' script --full-source-path
	refuses 'its own call-graph' record -e cpu-clock/call-graph=fp/ --call-graph dwarf true
	run -0 perch script -F comm,time,ip,srcline --reltime --max-stack 1 --full-source-path
}

@test "an option that merely finds nothing in the recording is taken, as in perf" {
	for option in --children --no-children --inline --max-stack=3 '-g none'; do
		diff <(perch report -q) <(perch report -q $option)
	done
}

@test "call graphs are not dropped from a table of branches without a word" {
	need_shared corpus/format/raw-callgraph-branch-3.4.data
	local file=$SHARED/corpus/format/raw-callgraph-branch-3.4.data
	refuses --no-branch-stack report -f -i "$file" -g caller
	run -0 perch report -f -i "$file" -g caller --no-branch-stack
	has '|--'
}

@test "mem report has perf's -x and -U, and does not mistake -t load for a separator" {
	run -0 perch mem report --sort op -x , -q
	matches '^ *[0-9.]+%, *30 *,LOAD'
	run -0 perch mem report --sort op -U -q
	lacks LOAD
	refuses op=LOAD mem report -t load
	run -0 perch mem report --sort op --filter op=LOAD
	has LOAD
	lacks STORE
}

@test "top refuses options about stacks without -g" {
	need_live
	for option in --max-stack=3 --children --inline --inverted; do
		refuses 'add -g' top -e cpu-clock:u -p $$ -d 0.1 --iterations 1 $option
		run -0 perch top -p $$ -d 0.1 --iterations 1 $option -g
	done
	run -0 perch top -p $$ -d 0.1 --iterations 1 --no-children
}

@test "every sort key is in the manual" {
	run -2 perch report --sort '???????????'
	keys=${output#*the keys are }
	[[ $keys == comm,*layer* ]]
	for key in ${keys//,/}; do
		grep -qF "\`$key\`" "$ROOT"/Documentation/*.md || fail "no word of $key"
	done
}
