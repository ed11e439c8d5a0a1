#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr
# Which files are read, their headers, and damage.
load common
load reading

table() {
	"$@" --stdio --sort comm,dso -n -g none --no-children 2>/dev/null |
		awk '!/^#/ && NF { $1 = $1; print }' | sort
}

@test 'every public recording has the number of samples that its manifest gives' {
	need_shared corpus/MANIFEST.tsv
	checked=0
	while IFS=$'\t' read -r file samples _; do
		[[ $file == *.data && $samples != - ]] || continue
		[[ $(sample_count "$CORPUS/$file") == "$samples" ]] || fail "$file: not $samples samples"
		checked=$((checked + 1))
	done <"$CORPUS/MANIFEST.tsv"
	((checked >= 38))
}

@test 'every public recording gives the table of a perf that can read it' {
	need_shared corpus/format
	need perf perf-latest
	for file in "$CORPUS"/format/*.data; do
		ours=$(table perch report -i "$file")
		[[ -n $ours ]] || fail "$file: no rows"
		[[ $ours == "$(table perf-latest report -w 0,0,16,40 -i "$file")" ]] ||
			[[ $ours == "$(table perf report -w 0,0,16,40 -i "$file")" ]] || fail "$file: the tables differ"
	done
}

@test 'a pipe, a file sent through a pipe, and redirected input read alike' {
	made file.data samples=30000
	made pipe.data samples=30000 pipe
	perch script -i file.data >expected
	[[ $(wc -l <expected) == 30000 ]]
	perch script -i - <file.data | cmp - expected
	perch script -i pipe.data | cmp - expected
	dd if=file.data status=none | perch script -i - | cmp - expected
	dd if=pipe.data bs=997 status=none | perch script | cmp - expected
}

@test 'big-endian files, 32-bit or not, read as little-endian ones do' {
	fields=(-F '+addr,+data_src,+weight,+uregs,+brstack,+phys_addr,+data_page_size')
	made little.data rich
	perch script -i little.data "${fields[@]}" --show-mmap-events --show-task-events >expected
	for kind in '' 32-bit pipe directory; do
		made "big$kind" rich big-endian $kind
		perch script -i "big$kind" "${fields[@]}" --show-mmap-events --show-task-events | cmp - expected
		run -0 perch report -i "big$kind" --header-only
		has 'total memory : 123456 kB'
	done
}

@test 'perf agrees on made-up big-endian, directory, deferred and leader-sampled files' {
	need perf-latest
	for kind in big-endian 'big-endian 32-bit' 'big-endian leader' directory deferred leader; do
		# shellcheck disable=SC2086
		made "$kind.data" $kind
		same_as perf-latest script -i "$kind.data"
	done
	made rich.data rich big-endian
	same_as perf-latest script -i rich.data -F +addr,+data_src,+weight,+uregs,+brstack,+phys_addr
}

@test "perf's own compressed, piped, threaded and leader-sampled recordings" {
	need perf perf-latest
	need_live
	busy=(sh -c 'head -c 150M /dev/zero | cksum >/dev/null')
	perf record -q -N -e cpu-clock -F 20000 -z -m 8 -g -o old-zstd.data -- "${busy[@]}"
	perf-latest record -q -N -e cpu-clock -F 20000 -z -m 8 -g -o - -- "${busy[@]}" >zstd-pipe.data
	perf-latest record -q -N -e cpu-clock -F 20000 -z --threads -o threads.data -- "${busy[@]}"
	perf-latest record -q -N -e '{cpu-clock,page-faults}:S' -o leader.data -- "${busy[@]}"
	for file in *.data; do
		perf-latest script -i "$file" -G -F tid,time,period,event,ip --ns 2>/dev/null | sort >theirs
		perch script -i "$file" -G -F tid,time,period,event,ip --ns | sort >ours
		[[ -s ours ]]
		cmp ours theirs
	done
}

@test "the header has every line that perf's has" {
	need_shared corpus/format
	need perf-latest
	for name in plain-6.16 compressed2-6.16 group-4.14 numa-3.3 arm64-jit-inject-6.1 i686-multievent-3.4; do
		for long in '' -I; do
			perf-latest report -i "$CORPUS/format/$name.data" --header-only $long >theirs
			perch report -i "$CORPUS/format/$name.data" --header-only $long >ours
			(($(wc -l <theirs) > 15))
			run -1 grep -Fvxf ours theirs
		done
	done
}

@test 'CPU domains: both layouts, versions 15 to 17, with an offline CPU' {
	for version in 15 16 17; do
		for layout in '' counted 'counted big-endian' 'counted pipe'; do
			# shellcheck disable=SC2086
			made perf.data schedstat=$version $layout
			run -0 perch report --header-only -I
			matches "schedstat version.: $version"
			[[ $(awk '$2 == "cpu" { printf "%s ", $4 }' <<<"$output") == '0 2 3 ' ]]
			[[ $(grep -c 'Domain cpu list' <<<"$output") == 3 ]]
			has 'Domain cpu list  : 0,2-3'
			if ((version == 17)); then has 'Domain name      : PKG'; else lacks 'Domain name'; fi
		done
	done
}

@test 'CPU domains are printed as perf prints them' {
	need perf-latest
	made perf.data schedstat=17
	diff <(perf-latest report --header-only -I | sed -n '/schedstat/,/^# cpu.*3/p') \
		<(perch report --header-only -I | sed -n '/schedstat/,/^# cpu.*3/p')
	perch report --header-only -I | grep -q schedstat
}

@test 'a malformed feature, and an unknown one, hide no other' {
	made perf.data bad-feature
	run -0 perch report --header-only
	has 'OSRELEASE is malformed'
	has 'unknown feature 60'
	has 'total memory : 123456 kB'
	[[ $(sample_count perf.data) == 60 ]]
}

@test 'unknown records are skipped' {
	made perf.data pipe
	made second.data pipe samples=1
	printf '\xc8\0\0\0\0\0\x10\0abcdefgh' >>perf.data
	tail -c 64 second.data >>perf.data
	run -0 --separate-stderr perch script -i perf.data
	[[ ${#lines[@]} == 61 && -z $stderr ]]
}

@test 'a file that is cut short gives the samples before the cut, and says where' {
	made perf.data
	end=$(($(word_at perf.data 40) + $(word_at perf.data 48)))
	truncate -s $((end - 8 - 10 * 56 + 20)) perf.data
	run -0 --separate-stderr perch script -i perf.data
	[[ ${#lines[@]} == 50 ]]
	[[ $stderr == *"offset $((end - 8 - 10 * 56)) "*'20 bytes left'* ]]
}

@test 'a header whose data size is still 0 gives every sample' {
	made perf.data
	truncate -s $(($(word_at perf.data 40) + $(word_at perf.data 48))) perf.data
	poke perf.data 48 '\0\0\0\0\0\0\0\0'
	run -0 --separate-stderr perch script -i perf.data
	[[ ${#lines[@]} == 60 && $stderr == *'0 bytes left'*'did not finish'* ]]
}

@test "text after a pipe's records is reported with its size" {
	made perf.data pipe
	run -0 --separate-stderr bash -c '{ cat perf.data; echo "[ perf record: Woken up ]"; } | perch script'
	[[ ${#lines[@]} == 60 && $stderr == *'26 bytes left'* ]]
}

@test 'damage in one file of a directory leaves the others whole' {
	made perf.data directory
	truncate -s 60 perf.data/data.0
	run -0 --separate-stderr perch script -i perf.data
	[[ ${#lines[@]} == 31 && $stderr == *'4 bytes left'* ]]
}

@test 'records with no sample get a warning, and status 0' {
	made perf.data samples=0
	for command in script report; do
		run -0 --separate-stderr perch $command -i perf.data
		[[ $stderr == *'has no samples'* ]]
	done
}

@test 'what cannot be read gets its cause in one line, and status 1' {
	made whole.data
	: >empty
	seq 1000 >text
	head -c 60 whole.data >header
	head -c "$(word_at whole.data 40)" whole.data >no-records
	cp whole.data garbage && poke garbage "$(word_at whole.data 40)" 'garbage!'
	cp whole.data huge && poke huge 32 '\xff\xff\xff\xff\xff\xff\xff\x7f'
	cp whole.data future && poke future $((120 + 24 + 5)) '\x01'
	mkdir folder
	made threads directory
	while read -r file cause; do
		run -1 perch script -i "$file"
		[[ ${#lines[@]} == 1 ]]
		has "$cause"
	done <<-EOF
		empty is empty
		text not a perf.data
		header header is cut short
		no-records no readable record
		garbage no readable record
		huge list of events
		future unknown fields
		folder no recording in it
		threads/data name the directory
		missing No such file
	EOF
}

@test 'hardware traces that are not decoded give their ordinary samples' {
	need_shared corpus/hardware-trace
	for name in intel-pt-4.14:15 intel-pt-pipe-4.14:11 coresight-etm:0; do
		run -0 --separate-stderr perch script -i "$CORPUS/hardware-trace/${name%:*}.data"
		[[ ${#lines[@]} == "${name#*:}" && $(grep -c 'not decode' <<<"$stderr") == 1 ]]
	done
}

@test "the raw dump has perf's lines for the kernel's records" {
	need_shared corpus/format
	need perf-latest
	pick() {
		"$@" | grep -E 'PERF_RECORD_(SAMPLE|MMAP2?|COMM|FORK|EXIT)\b|^\.  [0-9a-f]{4}:|^\.\.\. weight| data_src|cycles [MP ]{4}' |
			sed 's/addr: 0x0$/addr: 0/' | sort
	}
	for name in plain-6.16 branch-4.14; do
		pick perf-latest report -D -i "$CORPUS/format/$name.data" >theirs
		pick perch report -D -i "$CORPUS/format/$name.data" >ours
		grep -q SAMPLE ours
		diff theirs ours
	done
}

@test 'the raw dump is filtered' {
	made perf.data
	[[ $(perch report -D -i perf.data | grep -c RECORD_SAMPLE) == 60 ]]
	[[ $(perch report -D -i perf.data --pid 101 --cpu 1 | grep -c RECORD_SAMPLE) == 10 ]]
}

@test 'a gap in the numbers of a directory hides no later file' {
	"$TOOLS/make_recording" perf.data directory samples=1000
	mv perf.data/data.1 perf.data/data.12
	echo 'not a part' >perf.data/data.12.txt
	run -0 perch report --stats
	matches '^ +SAMPLE events: +1000 '
	lacks warning
}
