load common

# The tests have built everything, so this make only copies.
in_tree() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$ROOT" -o "$BUILD/perch" BUILD="$BUILD" "$@"
}

@test "install puts a working perch with its pages under DESTDIR, and uninstall removes all of it" {
	need lowdown man
	in_tree install DESTDIR="$PWD/a root" PREFIX=/opt/p
	run -0 "a root/opt/p/bin/perch" --version
	matches '^perch version [0-9]+\.[0-9]+\.[0-9]+$'
	MANWIDTH=100 run -0 man -M "$PWD/a root/opt/p/share/man" perch-report
	has "perch-report - show which functions"
	has "--percent-limit"
	run -0 man -M "$PWD/a root/opt/p/share/man" perch-architecture
	in_tree uninstall DESTDIR="$PWD/a root" PREFIX=/opt/p
	[[ -z $(find "a root" -type f) ]]
}

@test "the package depends on the libraries that perch links" {
	need lowdown dpkg-shlibdeps
	in_tree deb
	run -0 dpkg-deb --field "$BUILD"/perch_*.deb Depends
	has libdw1
	has libncursesw6
	run -0 dpkg-deb --contents "$BUILD"/perch_*.deb
	has ./usr/share/man/man1/perch.1.gz
	has ./usr/share/zsh/vendor-completions/_perch
}

completed() {
	COMP_WORDS=(perch "$@") COMP_CWORD=$# COMPREPLY=()
	_perch
	echo "${COMPREPLY[*]}"
}

@test "bash completes commands, options and sort keys" {
	eval "$(perch completion bash)"
	[[ $(completed re) == "record report" ]]
	[[ $(completed c2c rep) == report ]]
	[[ $(completed c2c report --fail) == --fail-above ]]
	[[ $(completed report --no-ch) == --no-children ]]
	[[ $(completed report --sort comm,typec) == comm,typecln ]]
	[[ $(completed report --percentage r) == relative ]]
	[[ $(completed completion z) == zsh ]]
	[[ $(completed --vers) == --version ]]
	[[ $(completed record --call-graph dw) == dwarf ]]
	[[ -z $(completed report -i '') ]]
}

@test "zsh completes them too" {
	need zsh tmux
	mkdir functions
	perch completion zsh >functions/_perch
	tmux -S tmux new-session -d -x 200 'zsh -f'
	tmux -S tmux send-keys "fpath+=$PWD/functions; autoload compinit; compinit -u" Enter \
		'perch me' Tab rep Tab --percent-l Tab '1 --sort comm,typec' Tab
	for _ in {1..100}; do
		output=$(tmux -S tmux capture-pane -p)
		[[ $output != *typecln* ]] || break
		sleep 0.1
	done
	tmux -S tmux kill-server
	has "perch mem report --percent-limit=1 --sort comm,typecln"
}
