// The flame graph, with callers on top. A box has a depth, and a range of the event's period.

const ROW_HEIGHT = 20;
const NARROWEST_BOX = 1 / 1000; // of the graph's width
const flame = { event: null, boxes: [], root: null, zoom: null, drawn: new WeakMap() };

function frameOf(label) {
	const [name, dso, kind] = label.split("\t");
	let hash = 0;
	for (const letter of name)
		hash = (hash * 31 + letter.codePointAt(0)) % 65521;
	return { name, dso, kind, tint: hash % 19 - 9, matches: false };
}

function showFlame(event) {
	flame.event = event;
	flame.frames = event.flame.labels.map(frameOf);
	flame.root = { depth: 0, frame: frameOf("all\t\tcommand"), start: 0, period: event.flame.period, samples: event.flame.samples };
	flame.zoom = flame.root;
	flame.boxes = event.flame.boxes.map(([depth, label, start, period, samples]) =>
		({ depth, frame: flame.frames[label], start, period, samples }));
	flame.boxes.push(flame.root);
	flame.boxes.sort((a, b) => a.start - b.start || a.depth - b.depth);
	searchFlame();
}

function describeBox({ frame, period, samples }) {
	const cost = [percent(100 * period / (flame.event.period || 1)), plural(samples, "sample")];
	if (flame.event.is_time)
		cost.push(duration(period));
	return `${cost.join(" · ")} · ${frame.name}${frame.dso ? ` in ${frame.dso}` : ""}`;
}

const holds = (outer, inner) => outer.depth <= inner.depth && outer.start <= inner.start &&
	inner.start + inner.period <= outer.start + outer.period;

function drawFlame() {
	const { zoom } = flame, fragment = document.createDocumentFragment();
	let deepest = 0;
	for (const box of flame.boxes) {
		const above = box !== zoom && holds(box, zoom);
		if (!above && !(holds(zoom, box) && box.period >= zoom.period * NARROWEST_BOX))
			continue;
		const width = above ? 1 : box.period / zoom.period;
		const element = make("div", `box ${box.frame.kind}`, width > 0.02 && box.frame.name);
		element.classList.toggle("above", above);
		element.classList.toggle("match", box.frame.matches);
		element.style.left = `${above ? 0 : 100 * (box.start - zoom.start) / zoom.period}%`;
		element.style.width = `${100 * width}%`;
		element.style.top = `${box.depth * ROW_HEIGHT}px`;
		element.style.setProperty("--tint", box.frame.tint);
		flame.drawn.set(element, box);
		fragment.append(element);
		deepest = Math.max(deepest, box.depth);
	}
	byId("boxes").style.height = `${(deepest + 1) * ROW_HEIGHT}px`;
	byId("boxes").replaceChildren(fragment);
	byId("detail").textContent = describeBox(zoom);
}

// Names are full of brackets, so the words are tried as text too. Capitals make case matter.
function matcher(words) {
	const exact = words !== words.toLowerCase();
	let pattern = null;
	try {
		pattern = new RegExp(words, exact ? "" : "i");
	} catch {
		// It is only text.
	}
	const asText = name => (exact ? name : name.toLowerCase()).includes(words);
	return flame.frames.some(frame => asText(frame.name)) ? asText : name => pattern?.test(name) ?? false;
}

function searchFlame() {
	const words = byId("search").value.trim(), test = matcher(words);
	for (const frame of flame.frames)
		frame.matches = words !== "" && test(frame.name);
	// A match inside a match counts once.
	let period = 0, end = 0;
	for (const box of flame.boxes) {
		if (box.frame.matches && box.start >= end) {
			period += box.period;
			end = box.start + box.period;
		}
	}
	const bound = flame.event.flame.pruned ? "at least " : "";
	byId("matched").textContent = !words ? "" :
		period ? `matches ${bound}${percent(100 * period / flame.event.period)}` : "no frame matches";
	drawFlame();
}

function findInFlame(words) {
	byId("search").value = words;
	flame.zoom = flame.root;
	searchFlame();
}

function listenToFlame() {
	byId("boxes").addEventListener("click", ({ target }) => {
		flame.zoom = flame.drawn.get(target) ?? flame.zoom;
		drawFlame();
	});
	byId("boxes").addEventListener("mouseover", ({ target }) => {
		target.title = byId("detail").textContent = describeBox(flame.drawn.get(target) ?? flame.zoom);
	});
	byId("search").addEventListener("input", searchFlame);
	byId("reset").addEventListener("click", () => findInFlame(""));
	document.addEventListener("keydown", event => {
		if (event.key === "Escape") {
			findInFlame("");
			byId("search").blur();
		} else if (event.key === "/" && event.target !== byId("search")) {
			event.preventDefault();
			byId("search").select();
		}
	});
}
