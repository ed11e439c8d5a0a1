# shellcheck disable=SC2016
load common

FORMATS=$(perch export -h | sed -n 's/^ *--format //p' | tr '|' ' ')
SCRIPTS=$ROOT/tests/export
export PYTHONPATH=$SCRIPTS PYTHONDONTWRITEBYTECODE=1

# `plain` and `hostile` are one program, with its own names and with patched ones.
setup_file() {
	mkdir "$BATS_FILE_TMPDIR/shared"
	enter "$BATS_FILE_TMPDIR/shared"
	cp "$WORKLOADS/exported" plain
	python3 "$SCRIPTS/names.py" plain hostile
	for program in plain hostile; do
		perch mem record -q -N --source timer -g -o $program.data -- ./$program || true
	done
	perch record -q -N -e cpu-clock -e page-faults -o events.data -- ./plain || true
}

setup() {
	enter "$BATS_TEST_TMPDIR"
	need python3
	need_live
	cp "$BATS_FILE_TMPDIR"/shared/* .
}

# weight REGEX: the sum of the folded stacks that match.
weight() {
	{ grep -E -- "$1" || true; } | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

# share REGEX FILE
share() {
	echo $((100 * $(weight "$1" <"$2") / $(weight . <"$2")))
}

total() {
	perch report --json -i "$1" | jq ".tables[${3:-0}].events[0].$2"
}

pprof() {
	go tool pprof -symbolize=none "$@"
}

@test "folded is what folding perf script's output gives" {
	need perf
	perf record -q -N -e cpu-clock:u -g -o fp.data -- "$WORKLOADS/calls" 200
	perf script -i fp.data --no-inline -F comm,period,ip,sym,dso | python3 "$SCRIPTS/fold.py" >theirs
	perch export --format folded -i fp.data --no-inline >ours
	# The two may choose different aliases of libc's functions.
	diff <(grep -F ';main;' theirs | sed 's/;.*;main;/;/' | sort) <(grep -F ';main;' ours | sed 's/;.*;main;/;/' | sort)
	at_least "$(share ';main;' ours)" 80
	[[ $(weight . <ours) == "$(weight . <theirs)" ]]
}

@test "folded agrees with perf on stacks from another machine" {
	need perf
	need_shared corpus/format/callgraph-3.8.data
	file=$SHARED/corpus/format/callgraph-3.8.data
	perf script -f -i "$file" --kallsyms /dev/null -F comm,period,ip,sym,dso | python3 "$SCRIPTS/fold.py" | sort >theirs
	perch export --format folded -f -i "$file" --kallsyms /dev/null | sort >ours
	at_least "$(wc -l <ours)" 100
	diff theirs ours
}

@test "folded has inlined calls, counts, filters, and one event" {
	perch export -i plain.data -o all.folded
	at_least "$(share '^plain;.*;main;placeholder_for_a_caller;placeholder_for_the_name_of_a_hot_function;add_many ' all.folded)" 55
	[[ $(weight . <all.folded) == "$(total plain.data period)" ]]
	[[ -z $(sed 's/ [0-9]*$//' all.folded | sort | uniq -d) ]]
	[[ $(perch export -i plain.data --format folded -n | weight .) == "$(total plain.data samples)" ]]
	run -0 perch export -i plain.data --format folded --no-inline --max-stack 2 -S placeholder_for_a_formula
	matches '^plain;main;placeholder_for_a_formula [0-9]+$'
	lacks hot_function
	run -0 perch export -i events.data --format folded
	has "choose another event, such as 'page-faults"
	matches '^plain;placeholder_for_a_formula [0-9]+$'
	[[ $(perch export -i events.data --format folded -e page-faults | weight .) == "$(total events.data period 1)" ]]
}

@test "Google's pprof reads functions, lines, inlines, build ids and labels, and merges" {
	need go readelf
	perch export -i plain.data -o a.pb.gz
	gzip -t a.pb.gz
	samples=$(total plain.data samples)
	run -0 pprof -top -lines -sample_index=samples a.pb.gz
	has "File: plain"
	has "Build ID: $(readelf -n plain | awk '/Build ID/ { print $3 }')"
	has "Total samples = $samples "
	matches "add_many .*/exported.c:1[78] \(inline\)"
	matches "placeholder_for_a_formula .*/exported.c:$(grep -n 'totals.second' "$ROOT/tests/workloads/exported.c" | cut -d: -f1)$"
	own=$(perch export -i plain.data --format folded -n | weight ';placeholder_for_a_caller[; ]')
	pprof -top -sample_index=samples a.pb.gz | grep -E " $own +[0-9.]+%  placeholder_for_a_caller"
	run -0 pprof -tags a.pb.gz
	matches ': plain$'
	matches ': struct placeholder_for_the_name_of_a_type$'
	matches ': struct placeholder_for_the_name_of_a_type.second$'
	has "tid: Total"
	run -0 pprof -top -tagfocus='field=second$' a.pb.gz
	has placeholder_for_a_formula
	lacks placeholder_for_a_caller

	perch export -i events.data -e cpu-clock -o b.pb.gz
	run -0 pprof -top -sample_index=samples a.pb.gz b.pb.gz
	has "Total samples = $((samples + $(total events.data samples))) "
	[[ $(pprof -raw a.pb.gz b.pb.gz | grep -c '^[0-9]*: 0x.*/plain ') == 1 ]]
	perch export -i events.data -o both.pb.gz
	run -0 pprof -top -sample_index=2 both.pb.gz
	matches "Type: page-faults.*_samples"
	has "Total samples = $(total events.data samples 1) "
}

@test "trace-json: slices nest, and last as long as their samples" {
	perch export -i plain.data -o plain.json
	python3 "$SCRIPTS/slices.py" <plain.json >slices
	at_least "$(share 'main;placeholder_for_a_caller;placeholder_for_the_name_of_a_hot_function;add_many ' slices)" 55
	ratio=$((100 * $(weight . <slices) / $(total plain.data period)))
	((ratio >= 80 && ratio <= 150))
	jq -e '[.traceEvents[] | select(.ph == "M") | [.name, .args.name]] ==
		[["process_name", "plain"], ["thread_name", "plain"]]' plain.json
	perch export -i events.data --format trace-json |
		jq -e "[.traceEvents[] | select(.ph == \"i\")] | length == $(total events.data samples 1)"
}

@test "Arm NN's spans lie above their samples, with its counters" {
	unshare -n true 2>/dev/null || lacking "needs a network namespace"
	unshare -n perch record -q -N -g --armnn -- "$TOOLS/armnn_client" swapped
	perch export -o nn.json
	python3 "$SCRIPTS/slices.py" <nn.json | grep heavy_work >slices
	at_least "$(share '^inference;heavy;.*heavy_work' slices)" 99
	for kind in X:'inference|layer' C:counter; do
		count=$(perch script | grep -cE " armnn:(${kind#*:}) ")
		jq -e "[.traceEvents[] | select(.ph == \"${kind%%:*}\")] | length == $count" nn.json
	done
	perch export --format csv | grep -q ',heavy_work.*,heavy.$'
	perch export --format pprof | gunzip | grep -aq layer
}

@test "csv has perf script's samples, in its order" {
	need perf
	perch export -i events.data -o rows.csv
	perf script -i events.data --ns -F tid,time,period,ip | tr -d '.:' | awk '{ print $1, $2, $3, $4 }' >theirs
	python3 -c 'import csv
for row in csv.DictReader(open("rows.csv", newline=""), strict=True):
    assert None not in row and None not in row.values()
    print(row["tid"], row["time_ns"], row["period"], row["ip"][2:])' | diff - theirs
	[[ $(grep -c $'\r$' rows.csv) == "$(wc -l <rows.csv)" ]]
}

@test "csv: SQLite finds the report's numbers in the memory and SPE columns" {
	need sqlite3
	query() {
		perch export -i "$1" -o rows.csv && sqlite3 -bail :memory: '.import --csv rows.csv t' "$2" 2>&1
	}
	expected=$(perch report -i plain.data --json --no-children -s typeoff |
		jq '.tables[0].rows[] | select(.keys.typeoff | endswith("(second)")).samples')
	[[ $(query plain.data "select count(*), type_offset, count(distinct nullif(addr, '')) from t where field = 'second'") == "$expected|8|1" ]]

	printf '%s\n' '30 100 100 0 0x10000000 l1 7' '20 100 101 1 0x10000008 hitm 90' | "$TOOLS/sharing_make" pebs pebs.data
	[[ $(query pebs.data "select count(*), addr, weight, access from t where snoop = 'HitM'") == '20|0x10000008|90|LOAD' ]]

	[[ -e $WORKLOADS/arm64_specimen ]] || lacking "needs an arm64 compiler"
	"$TOOLS/spe_make" -n 3000 -o spe.data "$WORKLOADS/arm64_specimen"
	perch script -i spe.data --json | jq -r '[.ip, .op, .op_events, .weight, .issue_lat, .xlat_lat, .veclen, .simd,
		(.addr, .phys_addr | if . == "0x0" then null else . end)] | join("|")' >theirs
	[[ $(wc -l <theirs) == 3000 ]]
	query spe.data 'select ip, op, op_events, total_lat, issue_lat, xlat_lat, veclen, simd, addr, phys_addr from t' | diff - theirs
}

@test "hostile names stay text" {
	for format in $FORMATS; do
		perch export -i hostile.data --format "$format" -o packed
		gzip -cdf packed >"$format"
		[[ $format == pprof ]] || ! LC_ALL=C grep -q $'[\e\xff]' "$format" || fail "raw bytes in $format"
	done
	[[ $(grep -aoi '</script\|<!--\|<img' html | wc -l) == 2 ]]
	grep -aqF '\x1b[2J\x0a\xff' pprof
	grep -qF 'main;\x1b[2J\x0a\xff<!--_7;</script><img src=x onerror=alert(1)>;add_many ' folded
	grep -qF 'main;=cmd("a,b"):@x;add_many ' folded
	python3 - <<-'END'
		import csv, json
		from names import *
		assert {HOT, FORMULA, CALLER} <= {event.get("name") for event in json.load(open("trace-json"))["traceEvents"]}
		cells = {cell for row in csv.reader(open("csv", newline=""), strict=True) for cell in row}
		assert {HOT, TYPE, "'" + FIELD, "'=cmd(\"a,b\");'@x"} <= cells
		assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
	END
}

@test "the page works in Chromium: numbers, zoom, search, heat maps, contention and hints" {
	need chromium
	perch export -i hostile.data -o hostile.html
	perch report -i hostile.data --json -g none >report.json
	printf '%s\n' '300 100 100 0 0x10000000 hitm 90' '300 100 100 0 0x10000000 store 0' \
		'300 100 101 1 0x10000008 hitm 90' '300 100 101 1 0x10000008 store 0' | "$TOOLS/sharing_make" pebs pebs.data
	perch export -i pebs.data -o contended.html
	printf '1 100 %s\n' '101 0 10000040 '{'miss 100','store 0'} '102 1 10000048 '{'miss 100','store 0'} |
		"$TOOLS/sharing_make" pebs thin.data
	perch export -i thin.data -o unjudged.html
	perch export -i events.data -o events.html
	perch export -i events.data -c nobody -o empty.html
	python3 "$SCRIPTS/page.py"
}

@test "the output is the same for any number of threads, and from a pipe" {
	"$TOOLS/make_recording" made.data rich hostile samples=20000 processes=20
	"$TOOLS/make_recording" piped.data rich hostile samples=20000 processes=20 pipe
	for format in $FORMATS; do
		for file in made.data plain.data; do
			PERCH_THREADS=1 perch export -i $file --format "$format" >one
			PERCH_THREADS=5 perch export -i $file --format "$format" | cmp - one
		done
		perch export -i <(cat piped.data) --format "$format" >piped
		[[ $format == html || $format == pprof ]] || perch export -i made.data --format "$format" | cmp - piped
	done
}

@test "the file is private, and a failure destroys nothing" {
	umask 0
	echo old >target
	ln -s target out.csv
	perch export -i plain.data -o out.csv
	[[ $(stat -c %a out.csv) == 600 && $(<target) == old ]]

	cp plain.data before.data
	ln plain.data link.data
	for output in plain.data link.data; do
		run -2 perch export -i plain.data --format csv -o $output
		has "would change the recording"
	done
	run -2 sh -c 'perch export -i - --format csv -o plain.data <plain.data'
	cmp plain.data before.data

	for format in $FORMATS; do
		run -1 bash -c 'trap "" XFSZ; ulimit -f 0; exec "$@" 2>&1' - perch export -i plain.data --format "$format" -o target
		has "File too large"
		run -1 sh -c 'exec "$@" >/dev/full' - perch export -i plain.data --format "$format"
		[[ ${#lines[@]} == 1 ]]
	done
	run -1 perch export -i missing.data --format csv -o target
	[[ $(<target) == old && -z $(find . -name '.perch-*') ]]
}

@test "every format has its section in the manual" {
	[[ $FORMATS == "html "*csv* ]]
	for format in $FORMATS; do
		grep -qx "### $format" "$ROOT/Documentation/perch-export.md" || fail "no section on $format"
	done
}

@test "mistakes name their cure" {
	run -2 perch export -i plain.data --format svg
	has "the formats are html, folded, pprof, trace-json, csv"
	run -2 perch export -i plain.data -o out.txt
	has "give --format"
	run -2 perch export -i plain.data -e cycles
	has "it has cpu-clock"
	run -2 perch export -i plain.data --format csv --no-inline
	run -2 perch export -i plain.data --format pprof -n
	run -1 perch export -i plain.data -o nowhere/out.csv
	has "cannot create"
}

@test "on a terminal, a document goes to a file" {
	need script
	run -0 script -qec 'perch export -i plain.data' /dev/null
	has "wrote 'perch.html'"
	grep -q '<!DOCTYPE' perch.html
	run -2 script -qec 'perch export -i plain.data --format pprof -o -' /dev/null
	has "to a terminal"
}

@test "a killed export leaves nothing behind" {
	python3 -c 'import os; os.open(".", os.O_TMPFILE | os.O_RDWR)' || skip "needs O_TMPFILE"
	mkdir out
	echo old >out/rows.csv
	run -153 bash -c 'ulimit -c 0 -f 1; exec "$@"' - perch export -i plain.data -o out/rows.csv
	[[ $(ls -A out) == rows.csv && $(<out/rows.csv) == old ]]
}

@test "pprof disassembles the program" {
	need go
	perch export -i plain.data -o a.pb.gz
	run -0 pprof -sample_index=samples -disasm placeholder_for_a_formula a.pb.gz
	matches '^ +[0-9]+ +[0-9]+ +[0-9a-f]+: [A-Z]+'
}

@test "filters that keep nothing are named" {
	for format in $FORMATS; do
		run -0 perch export -i plain.data --format "$format" -o out -S misspelt
		[[ $(grep -c 'no sample passes' <<<"$output") == 1 ]]
		run -0 perch export -i plain.data --format "$format" -o out -S placeholder_for_a_formula
		lacks 'no sample passes'
	done
}
