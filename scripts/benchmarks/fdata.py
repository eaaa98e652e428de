"""BOLT's profiles, against merge-fdata."""
from __future__ import annotations

import random
from pathlib import Path

from .measure import Bench, Task, same_lines

WORDS = "llvm clang Sema Parser DenseMap SmallVector iterator Instruction Value visit lookup insert".split()


def made_up_runs(bench: Bench) -> list[Path]:
    """Four runs of a compiler-sized program. Each saw 90% of its branches, and lists them in its own order."""
    rng = random.Random(bench.options.seed)
    names = ["_ZN" + "".join(f"{len(word)}{word}" for word in rng.choices(WORDS, k=rng.randint(3, 18))) + f"{i}Ev"
             for i in range(bench.scaled(15000))]

    def branch(name: str, size: int) -> str:
        target = f"{rng.choice(names)} 0" if rng.random() < 0.3 else f"{name} {rng.randrange(size):x}"
        return f"1 {name} {rng.randrange(size):x} 1 {target}"

    counts = [min(1500, int(12 * rng.paretovariate(1.5))) - 2 for _ in names]
    functions = [sorted({branch(name, 24 * count) for _ in range(count)}) for name, count in zip(names, counts)]
    paths = [bench.scratch / f"run{i}.fdata" for i in range(4)]
    for path in paths:
        with path.open("w") as file:
            for branches in rng.sample(functions, len(functions)):
                for line in rng.sample(branches, len(branches) * 9 // 10):
                    count = 1 + rng.getrandbits(rng.randint(1, 14))
                    file.write(f"{line} {count // rng.choice((8, 100, 100000))} {count}\n")
    return paths


def compare(bench: Bench) -> None:
    inputs = bench.files or made_up_runs(bench)
    bench.compare([Task("merge", inputs, ["merge", *inputs], [bench.llvm("merge-fdata"), *inputs], same_lines)])
