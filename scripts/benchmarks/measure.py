"""Times commands in turn, and prints a table of their medians."""
from __future__ import annotations

import argparse
import filecmp
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, NamedTuple, Sequence, Union

SCRIPTS = Path(__file__).resolve().parent.parent
Command = Sequence[Union[str, Path]]
Agreement = Callable[[Path, Path], bool]


def same_bytes(ours: Path, theirs: Path) -> bool:
    return filecmp.cmp(ours, theirs, shallow=False)


def same_lines(ours: Path, theirs: Path) -> bool:
    return sorted(ours.read_bytes().splitlines()) == sorted(theirs.read_bytes().splitlines())


@dataclass
class Task:
    """Both commands get "-o FILE" added."""
    name: str
    inputs: Sequence[Path]
    arguments: Command  # profkit's
    peer: Command = ()
    agrees: Agreement | None = same_bytes  # None if the results are not meant to agree


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def run(command: Command, output: Path | None = None) -> str:
    """Returns the command's messages. Its standard output goes to OUTPUT, or nowhere."""
    with open(output or os.devnull, "wb") as file:
        done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, check=False)
    messages = done.stderr.decode(errors="replace")
    if done.returncode:
        sys.exit(f"bench: {' '.join(map(str, command))[:300]} failed:\n{messages}")
    return messages


def find_program(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    sys.exit(f"bench: {names[-1]} is not installed")


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.profkit = find_program(options.profkit)
        self.files: list[Path] = sorted(path.resolve() for path in options.folder.iterdir()
                                        if path.is_file()) if options.folder else []

    def llvm(self, name: str) -> str:
        return find_program(f"{name}-{self.options.llvm_version}", name)

    def scaled(self, count: int) -> int:
        return max(1, round(count * float(self.options.scale)))

    def wants(self, task: str) -> bool:
        return not self.options.only or task in self.options.only

    def profdata_task(self, name: str, inputs: Sequence[Path], *arguments: str | Path) -> Task:
        """Both tools get the same command line, profkit through its stand-in."""
        return Task(name, inputs, ["llvm-profdata", *arguments], [self.llvm("llvm-profdata"), *arguments],
                    lambda ours, theirs: self.same_profile(ours, theirs, "--sample" in arguments))

    def same_profile(self, ours: Path, theirs: Path, is_sample: bool) -> bool:
        """Deflate streams and the order of metadata may differ, so LLVM's reading of both decides."""
        if same_bytes(ours, theirs):
            return True
        texts = ours.with_suffix(".txt"), theirs.with_suffix(".txt")
        for path, text in zip((ours, theirs), texts):
            # Adding a profile to itself puts values of equal count in one order.
            if subprocess.run([self.llvm("llvm-profdata"), "merge", "--sample" if is_sample else "--instr", "--text",
                               "-j", "1", path, path, "-o", text], capture_output=True, check=False).returncode:
                return False
        return same_bytes(*texts)

    def cost_of(self, command: Command, output: Path | None = None) -> Cost:
        # A child's peak memory starts at its parent's, so a small parent has to do the measuring.
        memory = self.scratch / "memory"
        timed: Command = [find_program("time"), "-f", "%M", "-o", memory, *command]
        start = time.perf_counter()
        run(timed, output)
        return Cost(time.perf_counter() - start, int(memory.read_text()) / 1024)

    def medians(self, one_round: Callable[[], list[Cost]]) -> list[Cost]:
        """The commands of a round run in turn, so that a slow minute slows them all."""
        rounds = [one_round() for _ in range(self.options.runs)]
        return [Cost(statistics.median(cost.seconds for cost in costs),
                     statistics.median(cost.mebibytes for cost in costs)) for costs in zip(*rounds)]

    def measure(self, task: Task, copies_output: bool) -> float | None:
        """Prints the row of TASK, and returns how many times faster than its peer profkit is."""
        ours, theirs, copy = (self.scratch / name for name in ("ours", "theirs", "copy"))
        copied = [ours] if copies_output else task.inputs

        def one_round() -> list[Cost]:
            for path in ours, theirs:
                path.unlink(missing_ok=True)
            costs = [self.cost_of([self.profkit, *task.arguments, "-o", ours]),
                     self.cost_of(["cat", *copied], copy)]
            copy.unlink()
            return costs + [self.cost_of([*task.peer, "-o", theirs])] if task.peer else costs

        own, floor, *peers = self.medians(one_round)
        megabytes = sum(path.stat().st_size for path in copied) / 1e6
        row = f"  {task.name:16}{megabytes:9.0f}{floor.seconds:8.3f}{own.seconds:11.3f}{own.mebibytes:6.0f}"
        for peer in peers:
            row += (f"{peer.seconds:9.2f}{peer.mebibytes:6.0f}{peer.seconds / own.seconds:8.1f}  "
                    + ("-" if not task.agrees else "same" if task.agrees(ours, theirs) else "differs"))
        print(row, flush=True)
        return peers[0].seconds / own.seconds if peers else None

    def compare(self, tasks: Sequence[Task], copies_output: bool = False) -> None:
        os.sync()  # or the inputs would be written to disk while a command is timed
        print(f"  {'task':16}{'output MB' if copies_output else 'input MB':>9}{'copy s':>8}{'profkit s':>11}{'MiB':>6}"
              f"{'peer s':>9}{'MiB':>6}{'faster':>8}  result")
        speedups = [speedup for task in tasks
                    if self.wants(task.name) and (speedup := self.measure(task, copies_output))]
        if len(speedups) > 1:
            print(f"  geometric mean: {statistics.geometric_mean(speedups):.1f} times faster")
