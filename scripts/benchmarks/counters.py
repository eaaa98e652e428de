"""Instrumentation profiles, against llvm-profdata."""
from __future__ import annotations

import random
import sys
from pathlib import Path
from typing import Sequence

from .measure import SCRIPTS, Bench, Task, run

WEIGHTS = (1, 2, 5, 10)


def make_runs(bench: Bench, name: str, units: Sequence[int], seed: int, *arguments: str) -> list[Path]:
    run([sys.executable, SCRIPTS / "random-runs", "--unit-size=200", "--units=" + ",".join(map(str, units)),
         f"--seed={bench.options.seed + seed}", *arguments, bench.scratch / f"{name}-"])
    return sorted(bench.scratch.glob(f"{name}-*.profraw"))


def indexed(bench: Bench, name: str, *arguments: str | Path) -> Path:
    run([bench.profkit, "llvm-profdata", "merge", *arguments, "-o", bench.scratch / name])
    return bench.scratch / name


def conversions(bench: Bench, inputs: Sequence[Path]) -> list[Task]:
    whole = indexed(bench, "all.profdata", *inputs)
    return [bench.profdata_task("to-text", [whole], "merge", "--text", whole),
            bench.profdata_task("show-topn", [whole], "show", "--topn=20", whole)]


def made_up_tasks(bench: Bench) -> list[Task]:
    """A test suite under coverage, tools that share a library, and the training of a browser."""
    def units(count: int, first: int = 0) -> range:
        return range(first, first + bench.scaled(count))

    rng, library = random.Random(bench.options.seed), units(250)
    tests = make_runs(bench, "test", library, 0, "--front-end", "--runs=200", "--busy=0.15", "--share=0.2")
    tools = [make_runs(bench, f"tool{i}", [*units(20, 1000 + 100 * i), *rng.sample(library, len(library) * 7 // 10)],
                       i, "--busy=0.67", "--share=0.45")[0] for i in range(48 if bench.wants("binaries") else 0)]
    large = make_runs(bench, "large", units(4000), 0, f"--runs={len(WEIGHTS)}", "--busy=0.67", "--share=0.6")
    scenarios = [indexed(bench, f"{raw.stem}.profdata", "--sparse", raw) for raw in large]
    return [bench.profdata_task("coverage", tests, "merge", "--sparse", *tests),
            bench.profdata_task("binaries", tools, "merge", *tools),
            bench.profdata_task("weighted", scenarios, "merge",
                                *(f"--weighted-input={weight},{path}" for weight, path in zip(WEIGHTS, scenarios))),
            bench.profdata_task("one-raw", large[:1], "merge", large[0]),
            *conversions(bench, large[:1])]


def compare(bench: Bench) -> None:
    bench.compare([bench.profdata_task("merge", bench.files, "merge", *bench.files), *conversions(bench, bench.files)]
                  if bench.files else made_up_tasks(bench))
