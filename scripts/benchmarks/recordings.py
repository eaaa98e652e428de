"""Profiles from recordings of a program, whose branch stacks tests/lbr-record emulates."""
from __future__ import annotations

import re
import shutil
import sys
from pathlib import Path

from .measure import SCRIPTS, Bench, Command, Task, find_program, run, same_lines

RECORDER = SCRIPTS.parent / "tests/lbr-record/lbr-record"
PROFILING = ("-gline-tables-only", "-fdebug-info-for-profiling")
NO_PREINLINER = ("--csspgo-preinliner=0", "--gen-cs-nested-profile=0")


class Program:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.sources = [path for path in bench.files if path.suffix in (".c", ".cc", ".cpp")]
        self.arguments: Command = bench.options.arguments
        self.long_arguments: Command = bench.options.long_arguments or self.arguments
        if not bench.files:
            self.sources = [bench.scratch / "made.c"]
            self.arguments, self.long_arguments = [str(bench.scaled(30000))], [str(bench.scaled(100000))]
            run([sys.executable, SCRIPTS / "random-program", f"--functions={bench.scaled(3000)}",
                 f"--seed={bench.options.seed}"], self.sources[0])
        if not self.sources:
            sys.exit(f"bench: {bench.options.folder} has no C or C++ sources")
        self.is_c = all(path.suffix == ".c" for path in self.sources)

    def build(self, name: str, *flags: str, with_gcc: bool = False) -> Path:
        compiler = (find_program("gcc" if self.is_c else "g++") if with_gcc else
                    self.bench.llvm("clang" if self.is_c else "clang++"))
        run([compiler, "-O2", "-w", *flags, *self.sources, "-lm", "-o", self.bench.scratch / name])
        return self.bench.scratch / name

    def record(self, binary: Path, *options: str | Path) -> tuple[Path, int]:
        """Returns the perf.data, and how many branches the program took."""
        data = binary.with_suffix(".data")
        messages = run([RECORDER, "-o", data, "--period", "1009", *options, "--", binary, *self.arguments])
        return data, int(re.findall(r"(\d+) taken branches", messages)[-1])

    def generate(self, binary: Path, data: Path, name: str, *options: str) -> Path:
        run([self.bench.profkit, "generate", f"--binary={binary}", data, *options, "-o", self.bench.scratch / name])
        return self.bench.scratch / name


def compare(bench: Bench) -> None:
    def profgen(name: str, binary: Path, recording: Path, *options: str) -> Task:
        """llvm-profgen makes contexts only from text, and gets that even where profkit has perf.data."""
        def arguments(path: Path) -> Command:
            return [f"--binary={binary}", f"--perf{path.suffix[1:]}={path}", "--format=text", *options]

        text = recording.with_suffix(".script")
        return Task(name, [recording], ["llvm-profgen", *arguments(recording)],
                    [bench.llvm("llvm-profgen"), *arguments(text if text.exists() else recording)])

    def with_contexts(binary: Path) -> Path:
        program.record(binary, "--call-graph", "--script", binary.with_suffix(".script"))
        return binary.with_suffix(".script")

    program = Program(bench)
    flags = (*PROFILING, "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer", "-Wl,--emit-relocs")
    lines, probes = program.build("lines", *flags), program.build("probes", *flags, "-fpseudo-probe-for-profiling")
    line_text, probe_text = with_contexts(lines), with_contexts(probes)
    flat = Path(shutil.copy(lines, bench.scratch / "flat"))
    data, _ = program.record(flat)
    bench.compare([profgen("lines", flat, data),
                   profgen("line-contexts", lines, line_text, *NO_PREINLINER),
                   profgen("probe-contexts", probes, probe_text, *NO_PREINLINER),
                   profgen("pre-inlined", probes, probe_text),
                   profgen("from-perf.data", probes, probes.with_suffix(".data")),
                   Task("fdata", [data], ["generate", f"--binary={flat}", "--format=fdata", data],
                        [bench.llvm("perf2bolt"), flat, "-p", data], same_lines)])


def timer_builds(program: Program, with_gcc: bool) -> list[Path]:
    """The tutorial of profkit-generate(1)."""
    name, flags = ("gcc", ["-g"]) if with_gcc else ("clang", ["-g", "-fdebug-info-for-profiling"])
    plain = program.build(name, *flags, with_gcc=with_gcc)
    data = plain.with_suffix(".timer")
    run([find_program("perf"), "record", "-N", "-e", "cpu-clock", "-F", "20000", "-o", data, plain,
         *program.long_arguments])
    profile = program.generate(plain, data, "timer.gcov" if with_gcc else "timer.afdo")
    use = f"-fauto-profile={profile}" if with_gcc else f"-fprofile-sample-use={profile}"
    return [plain, program.build(f"{name}-timer", *flags, use, with_gcc=with_gcc)]


def layout_builds(program: Program) -> list[Path]:
    """The tutorial of profkit-layout(7)."""
    flags = [*PROFILING, "-ffunction-sections", "-fuse-ld=lld"]
    plain = program.build("plain", *flags)
    flags.append(f"-fprofile-sample-use={program.generate(plain, program.record(plain)[0], 'app.afdo')}")
    autofdo = program.build("autofdo", *flags, "-fbasic-block-address-map", "-Wl,--emit-relocs")
    data, _ = program.record(autofdo)
    prefix = program.generate(autofdo, data, "app", "--format=propeller")
    propeller = program.build("propeller", *flags, f"-fbasic-block-sections=list={prefix}_cc_profile.txt",
                              f"-Wl,--symbol-ordering-file={prefix}_ld_profile.txt", "-Wl,--no-warn-symbol-ordering")
    bolt = program.bench.scratch / "bolt"
    run([program.bench.llvm("llvm-bolt"), autofdo, "-data", program.generate(autofdo, data, "app.fdata"),
         "-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-split-functions", "-split-all-cold", "-o", bolt])
    return [autofdo, propeller, bolt]


def show_gains(bench: Bench) -> None:
    program = Program(bench)
    builds = [*timer_builds(program, with_gcc=True), *timer_builds(program, with_gcc=False), *layout_builds(program)]
    costs = bench.medians(lambda: [bench.cost_of([build, *program.long_arguments]) for build in builds])
    print(f"  {'build':16}{'million taken branches':>24}{'seconds':>9}")
    for build, cost in zip(builds, costs):
        print(f"  {build.name:16}{program.record(build)[1] / 1e6:24.1f}{cost.seconds:9.2f}", flush=True)
