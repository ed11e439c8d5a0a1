#!/usr/bin/env python3
"""compare-objdump.py DECODE ARCH < objdump -dw output

Works out from objdump's text alone what each instruction does, and checks that perch's decoder
says the same. x86 must be in Intel syntax. Prints the disagreements, then a count.
"""
import collections
import re
import subprocess
import sys

Insn = collections.namedtuple(
    "Insn", "length flags size base index scale extend displacement origin writes flow target text")
LOAD, STORE, ATOMIC, VECTOR, STACK, PREFETCH, SCATTERED, REPEATED = (1 << i for i in range(8))
NEXT, JUMP, BRANCH, CALL, RETURN = range(5)
NO_REG, ORIGIN_PC, ORIGIN_THREAD = 255, 1, 2


def signed(value):
    return (value + 2**63) % 2**64 - 2**63


X86_REGS = {name: number for number, name in enumerate("ax bx cx dx si di bp sp".split())}
X86_SIZES = dict(BYTE=1, WORD=2, DWORD=4, FWORD=6, QWORD=8, TBYTE=10, XMMWORD=16, OWORD=16,
                 YMMWORD=32, ZMMWORD=64)
X86_PREFIX = re.compile(r"^((lock|rep\w*|notrack|bnd|cs|ds|data16|addr32|rex\S*|\{\w+\}) +)+")
X86_MEMORY = re.compile(r"(?:(\w+) (?:PTR|BCST) )?(?:(\w\w):)?(?:\[([^]]*)\]|(?<=:)(0x\w+))")
X86_READS_FIRST = re.compile(
    r"cmp$|cmps|test|bt$|push|call|jmp|i?div$|i?mul$|f(?!n?st|ist|xsave)|v?ldmxcsr|.?xrstor|clflush|"
    r"xlat")
X86_UPDATES_FIRST = re.compile(
    r"(add|sub|adc|sbb|and|x?or|inc|dec|neg|not|xadd|xchg|s[ah][lr]d?|ro[lr]|bt[src]|cmpxchg.*)$")


def x86_reg(name):
    if re.fullmatch(r"r\d+[dwb]?", name):
        return 8 + int(name.strip("rdwb"))
    name = re.sub(r"^[re](?=..$)|(?<=..)l$", "", name)
    return X86_REGS.get(re.sub(r"(?<=^[a-d])[lh]$", "x", name), NO_REG)


def x86_address(expression, end):
    want = dict(base=NO_REG, index=NO_REG, displacement=0, origin=0)
    for term in re.findall(r"[+-]?[^+-]+", expression):
        name, _, scale = term.lstrip("+").partition("*")
        if "0x" in name:
            want["displacement"] += signed(int(name, 16))
        elif name == "rip":
            want.update(displacement=end, origin=ORIGIN_PC)
        elif not scale:
            want["base"] = x86_reg(name)
        elif x86_reg(name) != NO_REG:
            want.update(index=x86_reg(name), scale=int(scale))
    return want


def expect_x86(address, length, text):
    name, _, rest = X86_PREFIX.sub("", text).partition(" ")
    operands = rest.strip().split(",")
    want = dict(length=length, kind=0)
    want["flow"] = (dict(jmp=JUMP, call=CALL, ret=RETURN).get(name) or
                    (BRANCH if re.match("j|loop|xbegin", name) else NEXT))
    if want["flow"] != NEXT and re.fullmatch("[0-9a-f]+", operands[0]):
        want["target"] = int(operands[0], 16)
    if x86_reg(operands[0]) != NO_REG and not X86_READS_FIRST.match(name) and text != "xchg ax,ax":
        want["must_write"] = 1 << x86_reg(operands[0])
    memory = X86_MEMORY.search(rest)
    if memory and name not in ("lea", "nop"):
        want.update(x86_address(memory[3] or memory[4], address + length))
        if memory[2] == "fs":
            want["origin"] = ORIGIN_THREAD
        if memory[1]:
            want["size"] = X86_SIZES[memory[1]]
        is_first = "," not in rest[:memory.start()]
        want["kind"] = (PREFETCH if name.startswith("prefetch") else
                        LOAD | STORE if is_first and X86_UPDATES_FIRST.match(name) else
                        STORE if is_first and not X86_READS_FIRST.match(name) else LOAD)
        if name == "xchg" or text.startswith("lock"):
            want["kind"] |= ATOMIC
        if name.startswith("xsave"):  # it reads the area's header too
            del want["kind"]
    elif re.match("push|call|pop(f|$)|ret|leave", name):
        want.update(kind=STORE if re.match("push|call", name) else LOAD, size=8)
    return want


ARM_EXTENDS = dict(uxtb=1, uxth=2, uxtw=3, sxtb=4, sxth=5, sxtw=6, lsl=0, sxtx=0)
ARM_SIZES = dict(b=1, h=2, w=4, s=4, x=8, d=8, q=16)
ARM_UPDATE = re.compile(r"(cas|swp|(ld|st)(add|clr|eor|set|[su]m(ax|in)))")
ARM_NO_RESULT = re.compile(
    r"(st|cc?m[pn]$|tst|[ct]bn?z|bl?r|ret|msr|sys$|[di]c$|at$|tlbi|rmif|setf|cterm|wf|cmpp|[cd][fvp]p$)")
ARM_TAGS = re.compile(r"(ldg|st2?g|stzgm|[ls][dt]gm)$")


def arm_reg(name):
    if re.fullmatch(r"[xw]\d+", name):
        return int(name[1:])
    return 31 if name in ("sp", "wsp") else NO_REG


def arm_bits(*names):
    return sum({1 << arm_reg(name) for name in names if arm_reg(name) != NO_REG})


def arm_size(name, data):
    lanes = re.match(r"\{v(\d+)\.(\d*)(\w)(?:-v(\d+))?", data)
    if lanes:
        count = (int(lanes[4]) - int(lanes[1])) % 32 + 1 if lanes[4] else data.count("v")
        return count * ARM_SIZES[lanes[3]] * (1 if name.endswith("r") else int(lanes[2] or 1))
    if re.match(r"\{?[zp]", data):
        replica = re.match(r"ld1r(q|o|s?(\w))", name)
        return (dict(q=16, o=32).get(replica[1]) or ARM_SIZES[replica[2]]) if replica else 0
    if "64b" in name or name.startswith("stz"):
        return dict(stzg=16, stz2g=32).get(name, 64)
    last = data.split(", ")[-1]
    each = 4 if name.endswith("sw") else 8 if name == "ldrab" else ARM_SIZES[
        name[-1] if name[-1] in "bh" else last[0]]
    return each * (2 if re.match(r"casp|(ld|st)(n|a?x|lx|g)?p(sw)?$", name) else 1)


def arm_address(inside):
    base, *parts = inside.split(", ")
    if re.search(r"\bz\d|mul vl", inside):
        return dict(scattered=True)
    want = dict(base=arm_reg(base), index=NO_REG, displacement=0, scattered=False)
    if parts and parts[0].startswith("#"):
        want["displacement"] = int(parts[0][1:], 0)
    elif parts and arm_reg(parts[0]) != NO_REG:
        extend, _, shift = (parts[1] if len(parts) > 1 else "lsl").partition(" #")
        want.update(index=arm_reg(parts[0]), extend=ARM_EXTENDS[extend], scale=1 << int(shift or 0))
    return want


def expect_arm_access(name, data, inside, after):
    regs = data.split(", ")
    if name.startswith("prf"):
        return dict(arm_address(inside), kind=PREFETCH, writes=0)
    want = dict(arm_address(inside), size=arm_size(name, data), writes=0)
    if ARM_UPDATE.match(name):
        results = regs[:len(regs) // 2] if name.startswith("cas") else regs[1:]
        want.update(kind=LOAD | STORE | ATOMIC, writes=arm_bits(*results))
    elif name.startswith("ld"):
        want.update(kind=LOAD | (ATOMIC if re.match("lda?x", name) else 0), writes=arm_bits(*regs))
    else:
        want["kind"] = STORE | (ATOMIC if re.match("stl?x", name) else 0)
        if re.match("stl?x|st64bv", name):
            want["writes"] = arm_bits(regs[0])
    if after:
        want["writes"] |= arm_bits(inside.split(",")[0])
    if name == "ld64b":
        want["must_write"] = want.pop("writes")
    return want


def expect_arm(address, length, text):
    name, _, rest = text.partition(" ")
    operands = rest.split(", ")
    memory = re.fullmatch(r"(.*), \[((?:x\d|sp|z\d)[^]]*)\](.*)", rest)
    if re.match(r"cpy\w|set(g?[pme])", name):
        return dict(kind=STORE, must_write=arm_bits(*re.findall(r"(x\d+)\]?!", rest)))
    if ARM_TAGS.match(name):
        return dict(kind=0)
    if memory and name != "adr":
        return expect_arm_access(name, *memory.groups())
    if re.match("ldr|prfm", name):
        return dict(kind=LOAD if name[0] == "l" else PREFETCH, origin=ORIGIN_PC,
                    displacement=signed(int(operands[-1], 16)), writes=arm_bits(operands[0]))
    flow = (CALL if re.match("bl($|r)", name) else JUMP if re.match("b($|r$|ra)", name) else
            BRANCH if re.match(r"bc?\.|[ct]bn?z", name) else
            RETURN if re.match("e?ret|drps", name) else NEXT)
    want = dict(kind=STORE if text.startswith("dc zva") else 0, flow=flow)
    want["writes"] = 0 if ARM_NO_RESULT.match(name) else arm_bits(operands[0])
    if flow == CALL or re.fullmatch("(pac|aut)i[ab](sp|z)|xpaclri", name):
        want["writes"] = 1 << 30
    if name in ("svc", "hvc", "smc") or name.endswith("1716"):
        want["writes"] = 1 << (17 if name.endswith("1716") else 0)
    if flow != NEXT and re.fullmatch("(0x)?[0-9a-f]+", operands[-1]):
        want["target"] = int(operands[-1], 16)
    return want


def observed(insn, key, wanted):
    if key == "kind":
        return insn.flags & (LOAD | STORE | ATOMIC | PREFETCH)
    if key == "must_write":
        return insn.writes & wanted
    if key == "scattered":
        return bool(insn.flags & SCATTERED)
    if key == "flow":
        return insn.flow if insn.flow <= RETURN else NEXT
    return getattr(insn, key)


def main(decode, arch):
    lines = {}
    for line in sys.stdin:
        fields = line.rstrip().split("\t", 2)
        if len(fields) == 3 and not re.search(r"\(bad\)|\.inst|\.byte|\.word|undefined", fields[2]):
            code = bytes.fromhex(fields[1])[::-1 if arch == "arm64" else 1]
            lines.setdefault(code, (int(fields[0].strip(" :"), 16), fields[2]))
    asked = "".join(f"{address:x} {code.hex()}\n" for code, (address, _) in lines.items())
    answers = subprocess.run([decode, arch], input=asked, stdout=subprocess.PIPE, text=True,
                             check=True).stdout.splitlines()
    assert len(answers) == len(lines)
    wrong = accesses = 0
    for (code, (address, text)), answer in zip(lines.items(), answers):
        *numbers, ours = answer.split("\t")
        insn = Insn(*map(int, numbers), ours)
        text = " ".join(re.sub(r" <.*|\s+(//|# ).*", "", text).split())
        want = (expect_arm if arch == "arm64" else expect_x86)(address, len(code), text)
        accesses += want.get("kind", 0) != 0
        if arch == "arm64" and re.match(ARM_UPDATE.pattern + r"|ldap|stlur|while[lgh]\w p\d|"
                                        r"(ld|st)\w+ \{?[zp]\d|prf[bhwd]", text):
            want["text"] = text
        faults = [f"{key} {observed(insn, key, value)}, not {value}"
                  for key, value in want.items() if observed(insn, key, value) != value]
        if faults:
            wrong += 1
            print(f"{address:x}: {code.hex()}: {text}: {'; '.join(faults)}")
    print(f"{len(lines)} distinct instructions, {accesses} accesses, {wrong} wrong")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
