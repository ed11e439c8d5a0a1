// Struct heat maps: a type's bytes by cache line, then its fields.

const OPEN_TYPES = 2;
const MOST_LINES = 16; // of one map; a larger type shows its hottest

const heatOf = event => data.heat.events.find(({ name }) => name === event.name);

// Each field with its depth and its dotted name, members after what holds them.
function flatten(fields, depth = 0, prefix = "") {
	return fields.flatMap(field => {
		const path = [prefix, field.name].filter(Boolean).join(".");
		return [{ ...field, depth, path }, ...flatten(field.fields, depth + 1, path)];
	});
}

// An array's members are those of its first element, so the map keeps the array whole.
function mappedFields(fields, prefix = "") {
	return fields.flatMap(field => {
		const path = [prefix, field.name].filter(Boolean).join(".");
		const opens = field.fields.length && !/\];$/.test(field.declaration);
		return opens ? mappedFields(field.fields, path) : [{ ...field, path }];
	});
}

function heatMap(type) {
	const lineSize = data.heat.cacheline_size;
	// Where fields overlap, as in a union, the hottest is drawn last.
	const fields = mappedFields(type.fields).sort((a, b) => a.share - b.share);
	const hottest = fields.at(-1).share || 1, all = Math.ceil(type.size / lineSize);
	const lines = all <= MOST_LINES ? Array.from({ length: all }, (_, line) => line) :
		[...new Set(fields.filter(field => field.samples).map(field => field.cacheline).reverse())]
			.slice(0, MOST_LINES).sort((a, b) => a - b);
	return byteMap(lineSize, lines.map(line => {
		const start = line * lineSize;
		const inside = fields.filter(({ offset, size }) => offset < start + lineSize && offset + size > start);
		return [`line ${line}`, inside.map(field => {
			const element = bytes(field.offset - start, field.size, lineSize, field.path);
			element.style.setProperty("--heat", field.samples ? 0.1 + 0.65 * field.share / hottest : 0);
			element.title = `${field.declaration} ${percent(field.share)}`;
			return element;
		})];
	}));
}

function fieldTable(type) {
	const fields = flatten(type.fields), small = fields.length <= 24;
	const shown = fields.filter(field => small || field.samples);
	return table([
		["share", "Of this type"], ["number", "Offset"], ["number", "Size"], ["", "Field"],
		["number", "Reads"], ["number", "Writes"], ["short", "Hottest instruction"],
	], shown.map((field, i) => {
		const notes = [field.hole && `${field.hole}-byte hole after it`, field.shared && "or what overlaps it"].filter(Boolean);
		const name = cell("mono", field.declaration + (notes.length ? ` /* ${notes.join("; ")} */` : ""));
		name.style.textIndent = `${field.depth * 2}ch`;
		const row = make("tr", field.samples ? "" : "cold", shareCell(field.share),
			cell("number", field.offset), cell("number", field.size), name,
			cell("number", field.reads ? count(field.reads) : ""),
			cell("number", field.writes ? count(field.writes) : ""),
			cell("short mono muted", field.instructions[0]?.place ?? ""));
		row.classList.toggle("new-line", i > 0 && field.cacheline !== shown[i - 1].cacheline);
		return row;
	}));
}

function typeContents(type) {
	if (!type.fields.length) {
		return [table([["share", "Of this type"], ["", "Instruction"]], type.instructions.slice(0, 8)
			.map(site => make("tr", "", shareCell(site.share), cell("mono", site.place))))];
	}
	const { advice } = type;
	return [
		heatMap(type), fieldTable(type),
		!type.starts_cacheline && type.size > data.heat.cacheline_size &&
			make("p", "muted", "Lines are counted from the start of the object, which may not be aligned to one."),
		advice && item(false, [`Reordered, its hot fields take ${plural(advice.hot_lines_after, "cache line")} and not ${advice.hot_lines_before}`],
			() => [make("pre", "", advice.definition)]),
	];
}

function showTypes(event) {
	const { types = [], untyped = [] } = heatOf(event) ?? {};
	const opened = types.filter(type => type.fields.length).slice(0, OPEN_TYPES);
	const labels = new Map();
	for (const { label, share } of untyped)
		labels.set(label, (labels.get(label) ?? 0) + share);
	const rest = [...labels].map(([label, share]) => `${percent(share)} ${label}`).join(", ");
	const items = types.map(type => item(opened.includes(type), [
		make("span", "badge", percent(type.share)), make("b", "", type.name),
		make("span", "muted", `${plural(type.size, "byte")} · ${plural(type.samples, "sample")} · ${type.dso}`),
	], () => typeContents(type)));
	const more = button(`Show all ${items.length}`, () => more.replaceWith(...items.slice(8)));
	fill("types",
		data.about.filters.comm && hint("These types are of every command: --comms does not apply."),
		!types.length && hint("No data type has enough samples. Build the program with ", code("-g"),
			" or install its debug symbols, then record it with ", code("perch mem record"), "."),
		...items.slice(0, 8), items.length > 8 && more,
		rest && make("p", "muted", `Without a type: ${rest}.`));
}
