"""usage: names.py PROGRAM COPY    gives the functions and the type of tests/workloads/exported.c hostile names."""
import pathlib
import sys

HOT = "</script><img src=x onerror=alert(1)>"
FORMULA = '=cmd("a,b");@x'
CALLER = r"\x1b[2J\x0a\xff<!-- 7"  # as perch prints it
TYPE = "struct <script>alert(2)</script>"
FIELD = "+1<b>"

PATCHES = {
    b"placeholder_for_the_name_of_a_hot_function": HOT.encode(),
    b"placeholder_for_a_formula": FORMULA.encode(),
    b"placeholder_for_a_caller": b"\x1b[2J\n\xff<!-- 7",
    b"placeholder_for_the_name_of_a_type": TYPE.removeprefix("struct ").encode(),
    b"placeholder_for_a_field": FIELD.encode(),
}

if __name__ == "__main__":
    program = pathlib.Path(sys.argv[1]).read_bytes()
    for old, new in PATCHES.items():
        assert old in program and len(new) <= len(old)
        program = program.replace(old, new.ljust(len(old), b"\0"))
    pathlib.Path(sys.argv[2]).write_bytes(program)
    pathlib.Path(sys.argv[2]).chmod(0o755)
