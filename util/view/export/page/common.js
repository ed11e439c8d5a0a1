// What every section needs. Names reach the page only as text nodes, never as markup.
"use strict";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Children that are null or false are left out.
function make(tag, className, ...children) {
	const element = document.createElement(tag);
	if (className)
		element.className = className;
	element.append(...children.filter(child => child !== null && child !== false));
	return element;
}

function fill(section, ...children) {
	byId(section).querySelector(".body").replaceChildren(...children.filter(Boolean));
}

const percent = share => `${share.toFixed(2)}%`;
const count = number => number.toLocaleString("en-US");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const hint = (...parts) => make("p", "hint", ...parts);
const code = text => make("code", "", text);
const withCode = text => text.split("`").map((part, i) => i % 2 ? code(part) : part);
const sentence = text => `${text[0].toUpperCase()}${text.slice(1)}.`;

function duration(nanoseconds) {
	const [size, unit] = [[1e9, "s"], [1e6, "ms"]].find(([least]) => nanoseconds >= least) ?? [1e3, "µs"];
	return `${(nanoseconds / size).toFixed(2)} ${unit}`;
}

function cell(className, text) {
	const element = make("td", className, text);
	element.title = text;
	return element;
}

function shareCell(share) {
	const element = make("td", "share", share ? percent(share) : "");
	element.style.setProperty("--share", `${share}%`);
	return element;
}

// Each column is a class and a heading.
function table(columns, rows) {
	const headings = columns.map(([className, heading]) => make("th", className, heading));
	const body = make("tbody");
	rows.forEach(row => body.append(row));
	return make("table", "", make("thead", "", make("tr", "", ...headings)), body);
}

// Its contents are made when it is first opened.
function item(open, summary, contents) {
	const details = make("details", "item", make("summary", "", ...summary));
	const complete = () => details.children.length > 1 || details.append(...contents().filter(Boolean));
	details.addEventListener("toggle", complete);
	details.open = open;
	if (open)
		complete();
	return details;
}

// Some bytes of a cache line. What lies outside the line is cut off.
function bytes(offset, size, lineSize, label) {
	const first = Math.max(offset, 0), end = Math.min(offset + size, lineSize);
	const element = make("span", "cut", label);
	element.style.left = `${100 * first / lineSize}%`;
	element.style.width = `${100 * (end - first) / lineSize}%`;
	return element;
}

// Each row is a label and its bytes.
function byteMap(lineSize, rows) {
	const step = lineSize / 8;
	const ticks = Array.from({ length: 8 }, (_, i) => bytes(i * step, step, lineSize, i * step));
	const map = make("div", "map", make("span"), make("div", "strip ruler", ...ticks));
	for (const [label, parts] of rows)
		map.append(make("span", "cut muted", label), make("div", "strip", ...parts));
	return map;
}
