#!/usr/bin/env python3
"""usage: generate.py SEED FUNCTIONS c|c++

Writes a program in which each line that touches memory says, in a comment, what it touches:

    // =FIELD LINK...

FIELD is the one that the line is about, and each LINK is a pointer or an index that is read on the
way to it. No two fields share a name, and the structs overlap in their offsets, so that an answer
with the wrong struct or the wrong offset has the wrong name. Built with -DLIBRARY, the same text
gives the definitions that the program only declares.
"""
import itertools
import random
import sys

SCALARS = ["char", "short", "int", "long", "long", "unsigned", "double"]
STRUCTS = 6


class Struct:
    def __init__(self, name):
        self.name = name
        self.spelled = "struct " + name
        self.leaves = []  # (path, name in an answer); the path may use i and j
        self.links = []  # (field, struct)
        self.tables = []  # (field, struct): arrays of pointers
        self.parts = []  # (field, struct): members of struct type
        self.tail = None
        self.text = ""


class Program:
    def __init__(self, seed, is_cxx):
        self.random = random.Random(seed)
        self.is_cxx = is_cxx
        self.numbers = itertools.count(1)
        self.lines = []
        self.smalls = [self.small_struct() for _ in range(3)]
        self.structs = [Struct(self.name("s")) for _ in range(STRUCTS)]
        for struct in self.structs:
            self.fill(struct)

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def pick(self, items):
        return self.random.choice(items)

    def scalar(self, struct, shape="", index=""):
        name = self.name("f")
        struct.leaves.append((name + index, name))
        return f"{self.pick(SCALARS)} {name}{shape};"

    def small_struct(self):
        struct = Struct(self.name("n"))
        members = [self.scalar(struct) for _ in range(self.random.randint(2, 5))]
        struct.text = f"{struct.spelled} {{ {' '.join(members)} }};"
        return struct

    def link(self, struct, shape=""):
        name, target = self.name("l"), self.pick(self.structs)
        (struct.tables if shape else struct.links).append((name, target))
        # Being volatile, its load stays on its own line.
        return f"{target.spelled} *volatile {name}{shape};"

    def part(self, struct, shape="", index=""):
        name, inner = self.name("m"), self.pick(self.smalls)
        struct.leaves += [(f"{name}{index}.{path}", f"{name}.{leaf}") for path, leaf in inner.leaves]
        if not shape:
            struct.parts.append((name, inner))
        return f"{inner.spelled} {name}{shape};"

    def bit_fields(self, struct):
        names = [self.name("b") for _ in range(3)]
        struct.leaves += [(name, name) for name in names]
        fields = ", ".join(f"{name}:{self.random.randint(2, 10)}" for name in names)
        return f"long {self.name('pad')}; unsigned {fields}; long {self.name('pad')};"

    def fill(self, struct):
        makers = [
            lambda: self.scalar(struct),
            lambda: self.scalar(struct, "[8]", "[i]"),
            lambda: self.scalar(struct, "[3][5]", "[i][j]"),
            lambda: self.part(struct, "[4]", "[i]"),
            lambda: self.bit_fields(struct),
            lambda: f"struct {{ {self.scalar(struct)} {self.scalar(struct)} }};",
            lambda: f"union {{ {self.scalar(struct)} {self.scalar(struct)} }};",
        ]
        members = [self.pick(makers)() for _ in range(6)] + [self.scalar(struct), self.part(struct)]
        members += [self.link(struct), self.link(struct), self.link(struct, "[4]")]
        self.random.shuffle(members)
        bases = self.random.sample(self.smalls, self.random.randint(0, 2)) if self.is_cxx else []
        for base in bases:
            struct.leaves += base.leaves
        heading = struct.spelled + (" : " if bases else "") + ", ".join(b.name for b in bases)
        struct.text = heading + " {\n" + "".join(f"\t{member}\n" for member in members) + "};"
        struct.tail = self.name("f")
        struct.text += f"\nstruct {struct.name}_open {{ int n; {struct.spelled} *l; long {struct.tail}[]; }};"

    def emit(self, *lines):
        self.lines += lines

    def touch(self, prefix, struct, *links):
        """A statement on one field of the object that `prefix` leads to."""
        path, name = self.pick(struct.leaves)
        place, number = prefix + path, next(self.numbers) % 3 + 1
        # The barrier keeps a line's access from merging with another line's.
        forms = [f"{place} = j + {number};", f"{place} += j + {number};", f"USE({place});"]
        self.emit(f"\t{self.pick(forms)} BARRIER; // ={' '.join((name,) + links)}")

    # Each route has `p`, which points to a `struct`, and the numbers i, j and n.

    def route_direct(self, struct):
        self.touch("p->", struct)

    def route_chain(self, struct):
        links = []
        for _ in range(self.random.randint(1, 3)):
            link, struct = self.pick(struct.links)
            links.append(link)
        self.touch("p->" + "".join(link + "->" for link in links), struct, *links)

    def route_variable(self, struct):
        (link, target), variable = self.pick(struct.links), self.name("v")
        self.emit(f"\t{target.spelled} *{variable} = p->{link}; // ={link}", "\topaque();")
        self.touch(variable + "->", target, link)

    def route_table(self, struct):
        table, target = self.pick(struct.tables)
        self.touch(f"p->{table}[j]->", target, table)

    def route_element(self, struct):
        self.touch(self.pick(["p[n].", "(p + n)->", "p[n - 1]."]), struct)

    def route_loop(self, struct):
        self.emit("\tfor (long k = 0; k < n; k++) {")
        self.touch("p[k].", struct)
        self.emit("\t}")

    def route_walk(self, struct):
        self.emit(f"\tfor ({struct.spelled} *q = p; q != p + n; q++) {{")
        self.touch("q->", struct)
        self.touch("q->", struct)
        self.emit("\t}")

    def route_index_loop(self, struct):
        self.emit("\tfor (long i = 0; i < n; i++) {")
        self.touch("p->", struct)
        self.emit("\t}")

    def route_call(self, struct):
        self.touch(f"{self.pick(['get', 'local'])}_{struct.name}()->", struct, "pointer_" + struct.name)

    def route_function_pointer(self, struct):
        self.touch(f"getter_{struct.name}()->", struct, "getter_" + struct.name)

    def route_global(self, struct):
        self.touch(self.pick(["own_%s.", "static_%s.", "other_%s.", "array_%s[n]."]) % struct.name, struct)

    def route_global_pointer(self, struct):
        self.touch(f"pointer_{struct.name}->", struct, "pointer_" + struct.name)

    def route_thread(self, struct):
        self.touch(self.pick(["thread_%s.", "static_thread_%s.", "other_thread_%s."]) % struct.name, struct)

    def route_stack(self, struct):
        variable = self.name("v")
        self.emit(f"\t{struct.spelled} {variable};", f"\tescape(&{variable});")
        self.touch(variable + ".", struct)
        link, target = self.pick(struct.links)
        self.touch(f"{variable}.{link}->", target, link)
        self.emit(f"\tescape(&{variable});")

    def route_spill(self, struct):
        held = [(self.name("v"),) + self.pick(struct.links) for _ in range(12)]
        for variable, link, target in held:
            self.emit(f"\t{target.spelled} *{variable} = p->{link}; opaque(); // ={link}")
        for variable, link, target in held:
            self.touch(variable + "->", target, link)

    def route_choice(self, struct):
        link, target = self.pick(struct.links)
        self.touch(f"(n > 3 ? p->{link} : &own_{target.name})->", target, link)

    def route_cast(self, struct):
        other, variable = self.pick(self.structs), self.name("v")
        self.emit(f"\t{other.spelled} *{variable} = ({other.spelled} *)allocate();")
        self.touch(variable + "->", other)

    def route_inlined(self, struct):
        link, target = self.pick(struct.links)
        variable = self.name("v")
        self.emit(f"\tvoid *{variable} = p->{link}; BARRIER; // ={link}",
                  f"\tinlined_{target.name}(({target.spelled} *){variable}, i, j);")

    def route_part(self, struct):
        (member, inner), variable = self.pick(struct.parts), self.name("v")
        self.emit(f"\t{inner.spelled} *{variable} = &p->{member};")
        self.touch(variable + "->", inner)

    def route_container(self, struct):
        (member, inner), variable = self.pick(struct.parts), self.name("v")
        self.emit(f"\t{inner.spelled} *{variable}_part = ({inner.spelled} *)allocate();",
                  f"\t{struct.spelled} *{variable} = ({struct.spelled} *)((char *){variable}_part - "
                  f"__builtin_offsetof({struct.spelled}, {member}));")
        self.touch(variable + "->", struct)

    def route_flexible(self, struct):
        self.emit(f"\topen_{struct.name}()->{struct.tail}[n] = j; BARRIER; // ={struct.tail}")

    def route_switch(self, struct):
        self.emit("\tswitch (n) {")
        for case in range(6):
            self.emit(f"\tcase {case}:")
            self.route_chain(struct)
            self.emit(f'\t\t__asm__ volatile("/* {next(self.numbers)} */");', "\t\tbreak;")
        self.emit("\t}")

    def route_branch(self, struct):
        self.emit("\tif (n & 4) {")
        self.route_chain(struct)
        self.emit('\t__asm__ volatile("/* then */");', "\t} else {")
        self.route_table(struct)
        self.emit('\t__asm__ volatile("/* else */");', "\t}")

    def route_reference(self, struct):
        if not self.is_cxx:
            return self.route_direct(struct)
        (link, target), variable = self.pick(struct.links), self.name("v")
        self.emit(f"\tBox<{target.name}> {variable}{{ *p->{link} }}; // ={link}", "\topaque();")
        self.touch(f"{variable}.held.", target, "held")

    def declare(self, struct):
        name, spelled = struct.name, struct.spelled
        self.emit(f"OTHER {spelled} other_{name};", f"OTHER __thread {spelled} other_thread_{name};",
                  f"OTHER {spelled} *(*getter_{name})(void);",
                  f"{spelled} *get_{name}(void) BODY(return 0;)",
                  f"{spelled}_open *open_{name}(void) BODY(return 0;)")

    def define(self, struct):
        name, spelled = struct.name, struct.spelled
        self.emit(f"{spelled} own_{name}, array_{name}[5], *pointer_{name};",
                  f"static {spelled} static_{name};", f"__thread {spelled} thread_{name};",
                  f"static __thread {spelled} static_thread_{name};",
                  f"void leak_{name}(void) {{ escape(&static_{name}); escape(&static_thread_{name}); }}",
                  f"__attribute__((noinline)) {spelled} *local_{name}(void) {{ return pointer_{name}; }}",
                  f"static inline void inlined_{name}({spelled} *p, long i, int j) {{")
        self.touch("p->", struct)
        self.emit("}")

    def write(self, functions):
        self.emit("#ifdef LIBRARY", "#define OTHER", "#define BODY(body) { body }", "#else",
                  "#define OTHER extern", "#define BODY(body) ;", "#endif",
                  '#define BARRIER __asm__ volatile("" ::: "memory")',
                  '#define USE(value) __asm__ volatile("" :: "r"((long)(value)) : "memory")',
                  "void opaque(void) BODY()", "void escape(void *p) BODY()",
                  "void *allocate(void) BODY(return 0;)")
        if self.is_cxx:
            self.emit("template <class T> struct Box { T &held; };")
        self.emit(*(struct.spelled + ";" for struct in self.structs))
        self.emit(*"\n".join(struct.text for struct in self.smalls + self.structs).split("\n"))
        for struct in self.structs:
            self.declare(struct)
        self.emit("#ifndef LIBRARY")
        for struct in self.structs:
            self.define(struct)
        routes = [getattr(self, name) for name in dir(self) if name.startswith("route_")]
        for number in range(functions):
            struct = self.pick(self.structs)
            self.emit(f"void {self.name('function')}({struct.spelled} *p, long i, int j, long n) {{")
            for route in [routes[number % len(routes)]] + self.random.sample(routes, 3):
                self.emit("\t// " + route.__name__)
                route(struct)
            self.emit("}")
        self.emit("#endif")
        print("\n".join(self.lines))


if __name__ == "__main__":
    Program(int(sys.argv[1]), sys.argv[3] == "c++").write(int(sys.argv[2]))
