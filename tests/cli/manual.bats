# The manual against the program.
load common

commands() {
	perch -h | sed -n 's/^  \([a-z0-9]\+\( [a-z]\+\)\?\)  .*/\1/p'
}

page_of() {
	echo "$ROOT/Documentation/perch-${1%% *}.md"
}

options_of() {
	# shellcheck disable=SC2086
	perch $1 -h | grep -oE '^ +(-[A-Za-z0-9])?(, )?(--[a-z0-9-]+)?' | grep -oE -- '-[A-Za-z0-9-]+' || true
}

# The options that a page's Options section names in code.
documented() {
	# shellcheck disable=SC2016
	sed -n '/^## Options/,/^## Examples/p' "$1" | grep -oE '`-[^`]*`' | grep -oE -- '(`| )--?[A-Za-z][A-Za-z0-9-]*' | cut -c 2- || true
}

@test "every option of every command is on its page, or on a page that it points to" {
	while read -r command; do
		page=$(page_of "$command")
		[[ -f $page ]] || fail "$command has no page"
		known=$(documented "$page"
			sed -n '/^## Options/,/^## Examples/p' "$page" | grep -oE 'perch-[a-z0-9]+\.md' | while read -r other; do
				documented "$ROOT/Documentation/$other"
			done)
		missing=$(options_of "$command" | grep -vxFf <(echo "$known") | xargs) || true
		[[ -z $missing ]] || echo "$command: $missing"
	done < <(commands) >missing.txt
	[[ ! -s missing.txt ]] || fail "undocumented: $(cat missing.txt)"
}

@test "every option in a page's table is one that its commands take" {
	for page in "$ROOT"/Documentation/perch-*.md; do
		name=$(basename "$page" .md)
		known=$(commands | grep -E "^${name#perch-}( |$)" | while read -r command; do options_of "$command"; done)
		# The first column of the table. A flag can be listed by its opposite.
		sed -n '/^## Options/,/^## Examples/p' "$page" | sed 's/\\|//g' | cut -s -d '|' -f 2 | sed '1i ## Options' >column.md
		documented column.md | while read -r option; do
			grep -qxF -e "$option" -e "${option/#--no-/--}" <<<"$known" || echo "$name: $option"
		done
	done >unknown.txt
	[[ ! -s unknown.txt ]] || fail "not in -h: $(cat unknown.txt)"
}

@test "the examples of every command run" {
	need_live
	for page in "$ROOT"/Documentation/perch*.md; do
		mkdir "$(basename "$page")" && cd "$(basename "$page")"
		ln -s "$WORKLOADS/example" program
		# shellcheck disable=SC2016
		sed -n '/^## Examples/,$p' "$page" | sed -n '/^```sh$/,/^```$/{/^```/!p}' >examples.sh
		[[ -s examples.sh ]] || fail "$page has no examples"
		timeout 60 bash -e examples.sh </dev/null >out.txt 2>&1 ||
			{ ! allowed 0 && tail -n 1 out.txt | grep -q 'forbids observing whole CPUs'; } ||
			fail "$page: $(tail -n 3 out.txt)"
		cd ..
	done
	allowed 0 || lacking "all ran but those of whole CPUs, which need root"
}

@test "every link leads to a page, and the README lists every page" {
	cd "$ROOT"
	for page in README.md Documentation/*.md; do
		while read -r target; do
			[[ -e $(dirname "$page")/$target ]] || fail "$page: no '$target'"
		done < <(grep -oE '\]\([^):#]+' "$page" | cut -c 3-)
		[[ $page == README.md ]] || grep -qF "($page)" README.md || fail "the README lacks $page"
	done
}

@test "the architecture page names every folder of the source" {
	cd "$ROOT"
	for folder in cmd/ util/*/ arch/*/; do
		grep -qF "\`$folder\`" Documentation/architecture.md || fail "no word of $folder"
	done
}
