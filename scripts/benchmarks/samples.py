"""Sample profiles, against llvm-profdata."""
from __future__ import annotations

import random
import re
import shutil
import sys
from pathlib import Path

from .measure import SCRIPTS, Bench, Task, run

HOSTS = 32

# Real profiles of several years differ in their discriminators, and the peer adds them up anyway.
MERGE = ("merge", "--allow-loss=fs-mix")


def random_profile(bench: Bench, name: str, program: int, seed: int, functions: int, *arguments: str) -> Path:
    path = bench.scratch / name
    run([sys.executable, SCRIPTS / "random-profile", f"--program={program}", f"--seed={bench.options.seed + seed}",
         f"--functions={bench.scaled(functions)}", *arguments], path)
    return path


def merged(bench: Bench, name: str, *arguments: str | Path) -> Path:
    run([bench.profkit, *MERGE, *arguments, "-o", bench.scratch / name])
    return bench.scratch / name


def profiles_of(bench: Bench) -> list[Path]:
    """The folder's, or two runs of each of four made-up programs. The largest comes first."""
    profiles = bench.files or [merged(bench, f"made{i}.afdo", random_profile(bench, "made.txt", i // 2, i, 5000))
                               for i in range(8)]
    return sorted(profiles, key=lambda path: -path.stat().st_size)


def functions_in(text: Path) -> list[bytes]:
    return [function for function in re.split(rb"(?m)^(?=\S)", text.read_bytes()) if function]


def name_of(function: bytes) -> str:
    return function.split(b"\n", 1)[0].rsplit(b":", 2)[0].decode(errors="surrogateescape")


def make_fleet(bench: Bench, profiles: list[Path]) -> list[Path]:
    """Each host saw 70% of the functions of one of the four largest profiles."""
    rng, text = random.Random(bench.options.seed), bench.scratch / "host.txt"
    releases = [functions_in(merged(bench, text.name, profile)) for profile in profiles[:4]]
    hosts = []
    for host in range(HOSTS):
        hottest, *others = releases[host % len(releases)]
        text.write_bytes(hottest + b"".join(function for function in others if rng.random() < 0.7))
        hosts.append(merged(bench, f"host{host}.afdo", f"--weighted-input={1 + host % 5},{text}"))
    return hosts


def compare(bench: Bench) -> None:
    def merge(name: str, inputs: list[Path], *arguments: str) -> Task:
        return bench.profdata_task(name, inputs, "merge", "--sample", *arguments, *inputs)

    profiles = profiles_of(bench)
    whole, text = merged(bench, "all.afdo", *profiles), merged(bench, "all.txt", *profiles)
    hottest = name_of(functions_in(text)[0])
    pair = [profiles[0], profiles[min(1, len(profiles) - 1)]]
    tasks = [merge("fleet", make_fleet(bench, profiles) if bench.wants("fleet") else []),
             merge("history", profiles),
             merge("from-text", [text]),
             merge("to-text", [whole], "--text"),
             merge("md5-zlib", [whole], "--use-md5", "--compress-all-sections")]
    if not bench.files and bench.wants("contexts"):
        tasks.append(merge("contexts", [random_profile(bench, f"contexts{i}.txt", i // 2, i, 8000, "--contexts",
                                                       "--probes") for i in range(4)]))
    if not hottest.startswith("["):
        tasks += [merge("filter", [whole], "--function=^" + re.escape(hottest[:8])),
                  bench.profdata_task("show-one", [whole], "show", "--sample", f"--function={hottest}", whole)]
    bench.compare([*tasks, bench.profdata_task("overlap", pair, "overlap", "--sample", *pair),
                   Task("diff", pair, ["diff", *pair]),
                   Task("export", pair[:1], ["export", "--format=html", pair[0]])])


def renamed_copies(bench: Bench, text: Path) -> Path:
    copies, original = bench.scratch / "copies.txt", text.read_bytes()
    with copies.open("wb") as file:
        for copy in range(10):
            file.write(original.replace(b"_ZN", b"_ZN5copy%d" % copy))
    profile = merged(bench, "copies.afdo", copies)
    copies.unlink()
    return profile


def scale_up(bench: Bench) -> None:
    def merge(name: str, inputs: list[Path], *arguments: str) -> Task:
        return Task(name, inputs, [*MERGE, *arguments, *inputs])

    profiles = profiles_of(bench)
    whole, text = merged(bench, "all.afdo", *profiles), merged(bench, "all.txt", *profiles)
    names = [name_of(function) for function in functions_in(text)][:bench.scaled(100000):2]
    names += [f"absent{i}" for i in range(bench.scaled(100000) - len(names))]
    patterns = bench.scratch / "patterns"
    patterns.write_text("".join(f"{name}\n" for name in names), errors="surrogateescape")
    fleet = [Path(shutil.copy(host, host.with_suffix(f".{copy}.afdo")))
             for host in (make_fleet(bench, profiles) if bench.wants("fleet-320") else []) for copy in range(10)]
    tasks = [merge("fleet-320", fleet), merge("rewrite", [whole]),
             merge("patterns", [whole], "--require-match=false", f"--no-functions-from={patterns}"),
             merge("ten-copies", [renamed_copies(bench, text)] if bench.wants("ten-copies") else [])]
    if not bench.files and (bench.wants("contexts-text") or bench.wants("contexts-binary")):
        contexts = random_profile(bench, "contexts.txt", 1, 0, 280000, "--contexts", "--probes")
        tasks += [merge("contexts-text", [contexts]),
                  merge("contexts-binary", [merged(bench, "contexts.afdo", contexts)])]
    bench.compare(tasks)
