// Contended cache lines: which thread touches which bytes, and the fix.

const OPEN_LINES = 3;
const VERDICTS = {
	"false-sharing": "False sharing",
	"true-sharing": "True sharing",
	"both": "False and true sharing",
	"unknown": "Contended",
};

const dataName = access => access.field ?? access.object?.name ?? access.type ?? "";
const threadName = access => `${access.comm ?? "thread"} ${access.tid}`;
const sourceName = ({ function: name, file, line, binary, binary_offset: offset }) =>
	(name ?? `${binary ?? "?"}+${offset}`) + (file ? ` ${file.split("/").at(-1)}:${line}` : "");

function threadMap(line) {
	const lineSize = data.sharing.cacheline_size, threads = new Map();
	// Writes are drawn over reads.
	const accesses = line.accesses.filter(access => access.in_worst_line).sort((a, b) => a.writes - b.writes);
	for (const access of accesses) {
		const element = bytes(access.line_offset, access.size ?? 1, lineSize, dataName(access));
		element.classList.toggle("reads", !access.writes);
		element.style.setProperty("--heat", 0.75);
		element.title = `${access.kind} ${dataName(access)} in ${sourceName(access)}`;
		if (!threads.has(access.tid))
			threads.set(access.tid, [threadName(access), []]);
		threads.get(access.tid)[1].push(element);
	}
	return byteMap(lineSize, [...threads.values()]);
}

function lineContents(line) {
	const { advice, edits, caveat } = line.fix;
	const declarations = edits.map(edit => edit.declaration).filter(Boolean).join("\n");
	return [
		threadMap(line),
		table([["share", "Cost"], ["number", "Offset"], ["short", "Data"], ["number", "Access"], ["short", "Thread"], ["", "Code"]],
			line.accesses.map(access => make("tr", "", shareCell(access.percent),
				cell("number", access.offset), cell("short mono", dataName(access)), cell("number", access.kind),
				cell("short", threadName(access)), cell("mono", sourceName(access))))),
		advice && make("div", "hint", make("strong", "", "Fix: "), ...withCode(`${advice}.`),
			declarations && make("pre", "", declarations), caveat && make("p", "muted", ...withCode(sentence(caveat)))),
	];
}

function showLines() {
	const { sharing } = data;
	if (!sharing)
		return fill("lines", hint(sentence(data.no_sharing)));
	const timer = sharing.source === "timer";
	fill("lines",
		Object.keys(data.about.filters).length && hint("These lines are of all samples: filters by name do not apply."),
		!sharing.lines.length && make("p", "", sharing.headline),
		...sharing.lines.map((line, i) => item(i < OPEN_LINES, [
			make("span", `badge ${line.verdict}`, VERDICTS[line.verdict]), make("b", "", line.subject),
			make("span", "muted", [lineCost(line), line.distance].filter(Boolean).join(" · ")),
		], () => lineContents(line))),
		sharing.unresolved.length && make("p", "", "These accesses are hot and have no address, so they may hide more:"),
		sharing.unresolved.length && table([["share", timer ? "Time" : "Cost"], ["", "Data"], ["", "Code"]],
			sharing.unresolved.map(access => make("tr", "", shareCell(access.percent),
				cell("mono", dataName(access)), cell("mono", sourceName(access))))),
		make("p", "muted", sharing.basis));
}

// An atomic is slow even alone, so a timer's cost is only a bound on what a fix saves.
function lineCost(line) {
	return data.sharing.source === "timer" ? `up to ${percent(line.percent)} of the time` :
		`${percent(line.percent)} of the load latency`;
}
