#!/usr/bin/env python3
"""usage: by-the-page.py PAGE FILE. Parses a recording or a bundle by the page's tables, into JSON.

Every offset, size and bit comes from the page. A structure that does not fill its place is an error.
"""
import json
import re
import sys

PAGE = open(sys.argv[1]).read()
FILE = open(sys.argv[2], "rb").read()


def table(heading):
    body = re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", PAGE, re.M | re.S | re.I)[1]
    lines = [line for line in body.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines[2:]]


def stated(pattern):
    return int(re.search(pattern, PAGE)[1], 0)


def linked(cell):
    return re.match(r"\[(.*)\]", cell)[1]


class Reader:
    def __init__(self, data):
        self.data, self.at = data, 0

    def left(self):
        return len(self.data) - self.at

    def take(self, size):
        if not 0 <= size <= self.left():
            raise EOFError("a field runs past its structure's end")
        self.at += size
        return self.data[self.at - size : self.at]

    def value(self, kind, scope):
        if kind == "text to a NUL":
            return self.take(self.data.index(0, self.at) + 1 - self.at)[:-1].decode()
        if kind.startswith("u"):
            return int.from_bytes(self.take(int(kind[1:]) // 8), "little")
        fields = self.structure(linked(kind), scope)
        if linked(kind) != "string":
            return fields
        assert fields["length"] % stated(r"`length` \| u32 \| a multiple of (\d+)") == 0
        return fields["text"][: fields["text"].index(0)].decode()

    def structure(self, heading, outer=None):
        fields, scope = {}, dict(outer or {})
        for name, kind, _, rule in table_of(heading):
            count, condition = re.fullmatch(r"(?:`(.*?)`)? ?(?:if `(.*)`)?", rule).groups()
            if condition and not eval(condition, {}, scope):
                continue
            if not count:
                value = self.value(kind, scope)
            elif kind == "u8":
                value = self.take(eval(count, {}, scope))
            else:
                value = [self.value(kind, scope) for _ in range(eval(count, {}, scope))]
            fields[name.strip("`")] = scope[name.strip("`")] = value
        return fields

    def all(self, heading):
        while self.left():
            yield self.structure(heading)


def table_of(heading, tables={}):
    if heading not in tables:
        tables[heading] = table(heading)
    return tables[heading]


def body(section):
    assert section["offset"] + section["size"] <= len(FILE)
    return FILE[section["offset"] :][: section["size"]]


def feature(layout, data, known):
    for counted in (False, True):
        reader = Reader(data)
        try:
            fields = reader.structure(layout, {**known, "counted": counted})
        except (EOFError, AssertionError, ValueError):
            continue
        if not reader.left():
            return fields
    sys.exit(f"'{layout}' does not fill its section")


def features(header):
    words, data = header["features"], header["data"]
    reader = Reader(FILE[data["offset"] + data["size"] :])
    bits = [bit for bit in range(64 * len(words)) if words[bit // 64] >> bit % 64 & 1]
    sections = {bit: reader.structure("section") for bit in bits}
    parsed = {}
    for bit, name, layout in table("features"):
        if int(bit) in sections:
            parsed[name] = feature(linked(layout), body(sections[int(bit)]), parsed.get("NRCPUS", {}))
    late = [bit for bit in bits if sections[bit]["offset"] > data["offset"]]
    return {**parsed, "bits_after_data": late}


def samples(header):
    attrs = list(Reader(body(header["attrs"])).all("attr entry"))
    assert len(attrs) * header["attr_size"] == header["attrs"]["size"]
    by_id = {body(a["ids"])[at:][:8]: a for a in attrs for at in range(0, a["ids"]["size"], 8)}
    for record in Reader(body(header["data"])).all("record"):
        if record["type"] == stated(r"(\d+) for a \[sample\]"):
            attr = by_id[record["body"][:8]] if len(attrs) > 1 else attrs[0]
            yield attr, Reader(record["body"]).structure("sample", attr)


def cut(chain):
    marker = stated(r"PERF_CONTEXT_USER \(`(\w+)`\)")
    count = next((n for n, word in enumerate(reversed(chain)) if word != marker), 0)
    return {int(row[0]): row[1].strip("`") for row in table_of("stacks")}.get(count, "whole")


def note(attr, sample):
    assert attr["type"] == stated(r"type (\d+)\s\(software\)")
    assert attr["config"] == stated(r"config (\d+) \(dummy\)")
    assert attr["sample_type"] == stated(r"`sample_type` `(\w+)`") and not sample["time"]
    reader = Reader(sample["raw"])
    fields = reader.structure("note")
    assert reader.left() < 8 and not any(reader.take(reader.left()))
    return fields


def bundle():
    probe = Reader(FILE)
    probe.structure("trailer")
    trailer = Reader(FILE[-probe.at :]).structure("trailer")
    if f"`{trailer['magic'].decode('latin-1')}`" != table("trailer")[-1][2]:
        return None
    index = list(Reader(FILE[trailer["index_offset"] : -probe.at]).all("index entry"))
    return {**trailer, "index": index}


def main():
    reader = Reader(FILE)
    header = reader.structure("header")
    assert header["size"] == reader.at and header["magic"].to_bytes(8, "little") == b"PERFILE2"
    found = list(samples(header))
    note_id = stated(r"the one id `(\w+)`")
    result = {
        **features(header),
        "samples": len(found),
        "cuts": [cut(sample["chain"]) for _, sample in found if "chain" in sample],
        "notes": [note(attr, sample) for attr, sample in found if sample.get("identifier") == note_id],
        "bundle": bundle(),
    }
    json.dump(result, sys.stdout, default=bytes.hex)


main()
