// Keeps Node.js busy with objects, JSON, regular expressions and compression until it is ended.
const zlib = require('zlib');

for (let round = 0; ; round++) {
	const orders = Array.from({ length: 5000 }, (_, i) => ({ id: i, name: `item ${(i * round) % 977}` }));
	orders.sort((a, b) => a.name.localeCompare(b.name));
	const text = JSON.stringify(orders);
	const counts = new Map();
	for (const [word] of text.matchAll(/\d+/g)) counts.set(word, (counts.get(word) ?? 0) + 1);
	JSON.parse(zlib.gunzipSync(zlib.gzipSync(text)));
}
