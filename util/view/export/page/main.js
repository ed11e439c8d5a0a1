// The top of the page, and the choice of an event.

function answer(section, question, name, detail) {
	const element = make(section ? "a" : "div", "answer", make("small", "", question),
		make("strong", "cut", name), make("div", "cut muted", detail));
	element.title = name;
	if (section)
		element.href = `#${section}`;
	return element;
}

function showAnswers(event) {
	const [hottest] = event.functions, [line] = data.sharing?.lines ?? [];
	const type = heatOf(event)?.types.find(({ fields }) => fields.length);
	const [field] = flatten(type?.fields ?? []).filter(({ fields }) => !fields.length).sort((a, b) => b.share - a.share);
	const doubt = data.sharing?.doubt, noLine = !data.sharing ? "not measured" : doubt ? "inconclusive" : "none found";
	byId("answers").replaceChildren(
		answer(null, event.name, plural(event.samples, "sample"),
			event.is_time ? `${duration(event.period)} of CPU time` : plural(event.period, "event")),
		answer("functions", "Hottest function", hottest.symbol, `${percent(hottest.self)} in ${hottest.dso}`),
		answer("types", "Hottest struct", type?.name ?? "none found",
			type ? percent(type.share) + (field.samples ? `, most in ${field.path}` : "") : "see below"),
		answer("lines", "Worst cache line", line ? VERDICTS[line.verdict] : noLine,
			line ? lineCost(line) : doubt || "see below"));
}

function showEvent(event) {
	showAnswers(event);
	showFlame(event);
	showFunctions(event);
	showTypes(event);
}

function showAbout({ command, file, filters, cpu, kernel, duration: elapsed, version }) {
	const program = command.includes("--") ? command.slice(command.indexOf("--") + 1).join(" ") : "";
	byId("title").textContent = program || file;
	document.title = `${program || file} · perch`;
	const kept = Object.entries(filters).map(([key, names]) => `Only ${key} ${names.join(", ")}; shares are of all samples.`);
	const facts = [file, elapsed && duration(elapsed), cpu, kernel && `Linux ${kernel}`, `perch ${version}`];
	byId("notes").append(...[...kept, ...data.notes, facts.filter(Boolean).join(" · ")].map(note => make("p", "", note)));
}

showAbout(data.about);
showLines();
if (data.events.length) {
	const choice = byId("event");
	choice.append(...data.events.map(event => make("option", "", event.name)));
	choice.hidden = data.events.length < 2;
	choice.addEventListener("change", () => showEvent(data.events[choice.selectedIndex]));
	if (!data.has_stacks) {
		byId("flame-hint").append(hint("There are no call stacks, so this shows only the sampled functions. Record with ",
			code("perch record -g"), "."));
	}
	listenToFlame();
	showEvent(data.events[0]);
} else {
	byId("answers").append(hint("There are no samples. Record for longer, or leave out the filters."));
	for (const section of ["flame", "functions", "types"])
		byId(section).hidden = true;
}
