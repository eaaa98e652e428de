"""Coverage reports, against llvm-cov."""
from __future__ import annotations

import os
import random
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Sequence

from .measure import Bench, Command, Task, run

FUNCTIONS, TEMPLATES = 150, 12  # in a unit
TYPES = ("unsigned", "unsigned long", "unsigned short", "unsigned char")
COMMON = """#pragma once
#include <stdlib.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define CHECK(condition) do { if (!(condition)) return 0; } while (0)
inline unsigned mix(unsigned x) { return x = (x ^ x >> 15) * 2246822519u, x ^ x >> 13; }
"""


def statement(rng: random.Random, calls: Sequence[str], depth: int) -> list[str]:
    def block() -> list[str]:
        return ["    " + line for _ in range(rng.randint(1, 2)) for line in statement(rng, calls, depth + 1)]

    condition = f"x % {rng.randint(2, 9)}" + rng.choice(("", "", "", " && y > 40", " || y & 4"))
    roll = rng.random() * (1 + 2 * depth)
    if roll < 0.25:
        return [f"if ({condition}) {{", *block(), *(["} else {", *block()] if roll < 0.08 else []), "}"]
    if roll < 0.33:
        return [f"for (unsigned i{depth} = x % 4; i{depth}; i{depth}--) {{", *block(), "}"]
    if roll < 0.48:
        return rng.choice(([f"CHECK({condition});"], ["y = MIN(y, 99u);"], ["", "// A comment.", "x = mix(x);"]))
    return [f"y += {rng.choice(calls)}(x + y);" if calls and rng.random() < 0.2 else f"y ^= x >> {rng.randrange(24)};"]


def function(head: str, rng: random.Random, calls: Sequence[str] = ()) -> str:
    body = [line for _ in range(min(25, int(1.5 * rng.paretovariate(1.4)))) for line in statement(rng, calls, 0)]
    return "\n    ".join([f"{head} {{", "unsigned y = x % 251;", *body, "return y;"]) + "\n}\n"


def write_unit(folder: Path, rng: random.Random, number: int) -> Path:
    """Its entry runs about PERCENT of its functions, and never a fifth of them."""
    (folder / f"unit{number}.h").write_text("".join(
        function(f"template <class T> unsigned convert{number}_{i}(T x)", rng) for i in range(TEMPLATES)))
    calls = [f"convert{number}_{i}<{name}>" for i in range(TEMPLATES) for name in TYPES]
    names = [f"handle{number}_{i}" for i in range(FUNCTIONS)]
    path = folder / f"unit{number}.cpp"
    path.write_text(f'#include "common.h"\n#include "unit{number}.h"\n'
                    + "".join(function(f"unsigned {name}(unsigned x)", rng, calls) for name in names)
                    + f"""void enter{number}(unsigned seed, unsigned percent) {{
    static unsigned (*const table[])(unsigned) = {{{", ".join(names)}}};
    for (unsigned i = 0; i < {FUNCTIONS}; i++)
        if (i % 5 && mix(seed * 7919 + i + {number * FUNCTIONS}) % 100 < percent)
            table[i](mix(seed + i));
}}\n""")
    return path


def write_test(path: Path, percents: dict[int, int]) -> Path:
    path.write_text("".join(['#include "common.h"\nint main(int, char **argv) {\n', *(
        f"    void enter{unit}(unsigned, unsigned);\n    enter{unit}(atoi(argv[1]), {percent});\n"
        for unit, percent in percents.items()), "}\n"]))
    return path


def run_all(commands: Sequence[Command]) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(run, commands))


def make_runs(program: Path, count: int) -> list[Path]:
    paths = [Path(f"{program}.{seed}.profraw") for seed in range(count)]
    run_all([["env", f"LLVM_PROFILE_FILE={path}", program, str(seed)] for seed, path in enumerate(paths)])
    return paths


def make_programs(bench: Bench) -> list[Path]:
    """Twenty tests, each of which links most of a library, and then a fuzzer of a tenth of it."""
    rng, folder, count = random.Random(bench.options.seed), bench.scratch, bench.scaled(100)
    (folder / "common.h").write_text(COMMON)
    units = [write_unit(folder, rng, number) for number in range(count)]
    mains = [write_test(folder / f"test{number}.cpp", {
        unit: rng.choice((0, 0, 2, 10, 20)) for unit in rng.sample(range(count), count - count // 5)})
        for number in range(bench.scaled(20))]
    mains.append(write_test(folder / "fuzzer.cpp", dict.fromkeys(range(count // 10 + 1), 20)))
    clang = [bench.llvm("clang++"), "-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc", "-w"]
    run_all([[*clang, "-c", unit, "-o", unit.with_suffix(".o")] for unit in units])
    run(["ar", "rcs", folder / "library.a", *(unit.with_suffix(".o") for unit in units)])
    run_all([[*clang, main, folder / "library.a", "-o", main.with_suffix("")] for main in mains])
    return [main.with_suffix("") for main in mains]


def redirected(command: Command, before: str = "") -> Command:
    """Makes COMMAND, which has no -o, take one. BEFORE is a command for the shell to run first."""
    return ["bash", "-ec", before + '\nexec "${@:1:$#-2}" >"${!#}"', "-", *command]


def reports(bench: Bench, binaries: Sequence[Path], raws: Sequence[Path]) -> list[Task]:
    profile, listing = bench.scratch / "all.profdata", bench.scratch / "raws"
    listing.write_text("".join(f"{path}\n" for path in raws))
    merge = [bench.llvm("llvm-profdata"), "merge", f"--input-files={listing}", "-o", str(profile)]
    run(merge)
    inputs = [f"-instr-profile={profile}", *(f"-object={path}" for path in binaries)]

    def stand_in(name: str, *command: str) -> Task:
        return Task(name, [profile, *binaries], ["llvm-cov", *command, *inputs],
                    redirected([bench.llvm("llvm-cov"), *command, *inputs]))

    return [Task("raw-lcov", [*raws, *binaries], ["export", *(f"--binary={path}" for path in binaries), *raws],
                 redirected([bench.llvm("llvm-cov"), "export", "-format=lcov", *inputs], shlex.join(merge))),
            stand_in("lcov", "export", "-format=lcov"), stand_in("json", "export"), stand_in("report", "report")]


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def compare(bench: Bench) -> None:
    if bench.files:
        bench.compare(reports(bench, [path for path in bench.files if is_elf(path)],
                              [path for path in bench.files if not is_elf(path)]))
        return
    *tests, fuzzer = make_programs(bench)
    raws = [raw for test in tests for raw in make_runs(test, 5)]
    corpus = make_runs(fuzzer, bench.scaled(5000)) if bench.wants("cover-set") or bench.wants("merge") else []
    bench.compare([*reports(bench, tests, raws),
                   Task("cover-set", corpus, ["export", "--format=cover-set", f"--binary={fuzzer}", *corpus]),
                   Task("merge", corpus, ["merge", *corpus])])
