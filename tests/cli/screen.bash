# A terminal of 80x24 in a tmux server of the test's own.

term() {
	tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

# A sanitizer's report fails the test, also where nothing looks at the program's status.
close() {
	term kill-server 2>/dev/null || true
	local reports
	reports=$(cat "$BATS_TEST_TMPDIR"/sanitizer.* 2>/dev/null) || true
	[[ -z $reports ]] || fail "$reports"
}

teardown() {
	close
}

# open SHELL_TEXT: afterwards the screen says "status N", and whether the terminal's modes are back.
open() {
	need tmux
	close
	rm -f "$BATS_TEST_TMPDIR/tmux"
	# ncurses's handler of Ctrl-Z does not restore errno.
	echo signal:libncursesw >excused
	cat >session.sh <<-END
		trap : INT
		export {A,T,UB}SAN_OPTIONS=log_path=$BATS_TEST_TMPDIR/sanitizer
		TSAN_OPTIONS+=:suppressions=$PWD/excused
		echo the old screen
		modes=\$(stty -g)
		$1
		echo "status \$? \$([ "\$modes" = "\$(stty -g)" ] && echo restored)"
		exec cat
	END
	term new-session -d -x 80 -y 24 'bash session.sh' 3>&-
}

# shows REGEX: waits for such a line, and leaves the screen in $output. hides is the opposite.
shows() {
	await 0 "$1"
}

hides() {
	await 1 "$1"
}

await() {
	for _ in {1..600}; do
		output=$(term capture-pane -p)
		[[ $(grep -qE -- "$2" <<<"$output"; echo $?) != "$1" ]] || return 0
		sleep 0.03
	done
	fail "waited in vain for /$2/ to $([[ $1 == 0 ]] && echo come || echo go):"$'\n'"$output"
}

press() {
	term send-keys "$@"
}

# Left stands in for Escape, which would join up with a key that came straight after it.
go_back() {
	press Left
}

quits_cleanly() {
	press Q
	shows '^status 0 restored'
	has "the old screen"
}
