// The table of functions.

const FIRST_FUNCTIONS = 12;
const MOST_FUNCTIONS = 250; // the export has this many by each order

function functionRow(entry) {
	const row = make("tr", "", shareCell(entry.self), data.has_stacks && shareCell(entry.total),
		cell("number", count(entry.samples)), cell("mono", entry.symbol),
		cell("short muted", entry.dso), cell("short muted", entry.comm));
	const find = () => {
		const name = entry.symbol.replace(/ \(inlined\)$/, "");
		const label = /^0x[0-9a-f]+$/.test(name) ? `[${entry.dso.replace(/^\[|\]$/g, "")}]` : name;
		findInFlame(`^${label.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`);
		byId("flame").scrollIntoView();
	};
	row.tabIndex = 0;
	row.addEventListener("click", find);
	row.addEventListener("keydown", ({ key }) => key === "Enter" && find());
	return row;
}

function button(label, action) {
	const element = make("button", "", label);
	element.addEventListener("click", action);
	return element;
}

function showFunctions(event, order = "self", limit = FIRST_FUNCTIONS) {
	const entries = event.functions.filter(entry => entry[order] > 0)
		.sort((a, b) => b[order] - a[order]).slice(0, MOST_FUNCTIONS);
	const orders = data.has_stacks ? ["self", "total"] : ["self"];
	const headings = { self: "Self", total: "With callees" };
	const list = table([
		...orders.map(key => ["share", button(headings[key], () => showFunctions(event, key, limit))]),
		["number", "Samples"], ["", "Function"], ["short", "Binary"], ["short", "Command"],
	], entries.slice(0, limit).map(functionRow));
	list.querySelectorAll("th")[orders.indexOf(order)].ariaSort = "descending";
	fill("functions", list, entries.length > limit &&
		button(`Show the top ${entries.length}`, () => showFunctions(event, order, MOST_FUNCTIONS)));
}
