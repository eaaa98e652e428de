"""The features that gain least over llvm-profdata. Most of them write far more than they read."""
from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from .counters import indexed, make_runs
from .measure import Bench, Task
from .samples import merged, profiles_of


def own_task(name: str, rewrite: Task, *arguments: str | Path) -> Task:
    """A feature that the peer lacks is measured against the peer's REWRITE of the same file."""
    return Task(name, rewrite.inputs, [*arguments, *rewrite.inputs], rewrite.peer, agrees=None)


def of_samples(bench: Bench) -> None:
    def shared(name: str, command: str, *arguments: str) -> Task:
        return bench.profdata_task(name, [whole], command, "--sample", *arguments, whole)

    profiles = profiles_of(bench)
    whole = merged(bench, "all.afdo", *profiles)
    limit = merged(bench, "zlib.afdo", "--compress-all-sections", whole).stat().st_size * 3 // 4
    rewrite = shared("rewrite", "merge")
    bench.compare([
        rewrite, shared("llvm-show", "show"), shared("llvm-json", "show", "--json"),
        shared("flat", "merge", "--convert-sample-profile-layout=flat"),
        own_task("json", rewrite, "show", "--detail", "--format=json"),
        own_task("yaml", rewrite, "show", "--detail", "--format=yaml"),
        own_task("demangled", rewrite, "show", "--detail", "--demangle"),
        own_task("diff-json", rewrite, "diff", "--detail", "--format=json", profiles[0]),
        own_task("cut-inlinees", rewrite, "filter", "--require-match=false", '--no-function=" @ [^ ]*(size|[Gg]et)[^ ]*$"'),
        own_task("gcc", rewrite, "merge", "--gcc", "--allow-loss=all"),
        replace(shared("zlib-limit", "merge", "--compress-all-sections", f"--output-size-limit={limit}"), agrees=None),
    ], copies_output=True)


def same_functions(*orders: Path) -> bool:
    """The orders themselves differ, and so do the comments."""
    ours, theirs = ({line for line in path.read_bytes().splitlines() if not line.startswith(b"#")} for path in orders)
    return ours == theirs


def of_counters(bench: Bench) -> None:
    def shared(name: str, *arguments: str | Path) -> Task:
        return bench.profdata_task(name, [new], *arguments, new)

    runs = bench.files or make_runs(bench, "run", range(bench.scaled(2000)), 0, "--runs=2", "--busy=0.67", "--share=0.6")
    old, new = indexed(bench, "old.profdata", runs[0]), indexed(bench, "new.profdata", *runs)
    rewrite = shared("rewrite", "merge")
    tasks = [rewrite, shared("llvm-show", "show", "--all-functions", "--counts"), shared("overlap", "overlap", old),
             shared("regex", "merge", "--function=[Pp]arse|1[0-9]unit"),
             own_task("detail", rewrite, "show", "--detail"),
             own_task("json", rewrite, "show", "--format=json"),
             own_task("diff", rewrite, "diff", old),
             own_task("diff-json", rewrite, "diff", "--detail", "--format=json", old)]
    if not bench.files and bench.wants("order"):
        traces = indexed(bench, "traces.profdata", *make_runs(bench, "trace", range(bench.scaled(100)), 0, "--temporal",
                                                              "--runs=100", "--busy=0.3"))
        tasks.append(Task("order", [traces], ["llvm-profdata", "order", traces],
                          [bench.llvm("llvm-profdata"), "order", traces], same_functions))
    bench.compare(tasks, copies_output=True)
