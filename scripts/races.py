#!/usr/bin/env python3
"""Races the command line against other tools, for the jobs that have no contender in a suite.

    races.py run SIMREL CORPUS FOLDER [RACE...]    writes FOLDER/RACE.csv
    races.py table FOLDER                          sums those up

docs/performance.md has the method, and the programs that must be on PATH.
"""

import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from speed import print_table, summary

# A program runs up to so many times, until it has taken so many seconds.
RUNS, ENOUGH = 5, 1.0
LIMIT = 20.0


class Result(NamedTuple):
    tool: str
    seconds: float
    answer: object = None


class Row(NamedTuple):
    group: str
    case: str
    ours: Result
    theirs: Result | None


# From what a process has printed and the time that it took, to what counts of both.
Reader = Callable[[str, float], tuple[float, object]]
Entry = tuple[str, list[Any], Reader]


def best(*entries: Entry, limit: float = LIMIT) -> Result | None:
    """The fastest run of any entry. One that takes twice as long as an earlier one is stopped."""
    results = []
    for tool, command, read in entries:
        spent = 0.0
        for _ in range(RUNS):
            start = time.perf_counter()
            try:
                words = [*map(str, command)]
                done = subprocess.run(words, check=False, capture_output=True, timeout=limit)
            except subprocess.TimeoutExpired:
                break
            wall = time.perf_counter() - start
            if done.returncode not in (0, 1):
                print(f"{tool} fails: {done.stderr.decode()[:200]}", file=sys.stderr)
                break
            results.append(Result(tool, *read((done.stdout + done.stderr).decode(), wall)))
            limit, spent = min(limit, 2 * wall + 0.1), spent + wall
            if spent > ENOUGH:
                break
    return min(results, key=lambda result: result.seconds, default=None)


def whole(answer: Callable[[str], object] = lambda _: None) -> Reader:
    return lambda text, wall: (wall, answer(text))


def find(pattern: str, text: str) -> str:
    return str(re.findall(pattern, text)[-1])


@dataclass
class Races:
    simrel: Path
    corpus: Path

    def call(self, *args: object) -> None:
        subprocess.run([self.simrel, *map(str, args)], check=True, capture_output=True)

    def ours(self, *args: object, read: Reader | None = None) -> Result:
        """Without a reader, `compute_seconds` and the verdict or the number of states."""

        def report(text: str, _: float) -> tuple[float, object]:
            it = json.loads(text)
            verdict = it.get("satisfying_states", it.get("holds"))
            return it["compute_seconds"], it["after"]["states"] if "after" in it else verdict

        command = [self.simrel, *args, *([] if read else ["--json"])]
        result = best(("simrel", command, read or report))
        assert result, command
        return result

    def protocols(self) -> Iterator[str]:
        """Writes each input of `silent` to in.aut, and gives its name."""
        for path in sorted(self.corpus.glob("vlts/*.aut")):
            Path("in.aut").write_text(re.sub(r', *"?i"?,', ',"tau",', path.read_text()))
            yield path.stem
        for (family, size), hidings in PROTOCOLS.items():
            self.call("generate", family, "--size", size, "-o", "whole.aut")
            for hiding in hidings:
                self.call("convert", "whole.aut", "in.aut", *hiding.split())
                yield f"{family} {size} {hiding}"

    def silent(self) -> Iterator[Row]:
        def merc(method: str, *files: str) -> Entry:
            def read(text: str, _: float) -> tuple[float, object]:
                return float(text.split()[0]), int(text.split()[1])

            return f"merc {method}", ["merc-race", method, *files], read

        def mcrl2(equivalence: str) -> Entry:
            def read(text: str, _: float) -> tuple[float, object]:
                with Path("theirs.aut").open() as file:
                    states = int(find(r"(\d+)\)", file.readline()))
                return float(find(r"reduction: ([\d.]+)", text)) or 0.001, states

            command = ["ltsconvert", f"-e{equivalence}", "--timings", "in.aut", "theirs.aut"]
            return f"mCRL2 {equivalence}", command, read

        for case in self.protocols():
            for kind, methods in ("branching", ["b"]), ("weak", ["s+", "p+"]):
                relation = f"{kind}-bisimulation"
                ours = self.ours("reduce", "in.aut", "--relation", relation, "-o", "small.aut")
                peers = *(merc(method, "in.aut") for method in methods), mcrl2(f"{kind}-bisim")
                yield Row(f"{kind} bisimulation: merc, mCRL2", case, ours, best(*peers))
            for semantics in "weak-traces", "failures":
                ours = self.ours("include", "in.aut", "small.aut", "--semantics", semantics)
                theirs = best(*(merc(semantics + it, "in.aut", "small.aut") for it in ("+", "")))
                yield Row(f"`include --semantics {semantics}`: merc", case, ours, theirs)

    def streams(self) -> Iterator[Row]:
        for count, size, propositions, options in STREAMS:
            formulas = f"randltl -n {count} --seed 1 --tree-size {size} {propositions}"
            subprocess.run(f"{formulas} | ltl2tgba {options} -F - >in.hoa", shell=True, check=True)
            ours = self.ours("reduce", "in.hoa", "-o", "-", read=whole())
            theirs = best(("autfilt", ["autfilt", "--small", "in.hoa"], whole()))
            case = f"{count} formulas of size {size} on {propositions} propositions {options}"
            yield Row("`reduce` on streams, as a process: `autfilt --small`", case, ours, theirs)

    def inclusion(self) -> Iterator[Row]:
        for lhs in sorted(self.corpus.glob("buchi-inclusion/*-lhs.hoa")):
            rhs = lhs.with_name(lhs.name.replace("-lhs.", "-rhs."))
            ours = self.ours("include", lhs, rhs, read=whole(lambda text: text.startswith("yes")))
            spot = ["autfilt", "--count", f"--included-in={rhs}", lhs]
            read = whole(lambda text: text.strip() == "1")
            forq = ["env", "SPOT_CONTAINMENT_CHECK=forq", *spot]
            theirs = best(("Spot", spot, read), ("Spot forq", forq, read), limit=5)
            share = "over" if not theirs or theirs.seconds > 0.2 else "under"
            group = f"Büchi `include`, as a process: `autfilt`, where that takes {share} 0.2 s"
            yield Row(group, lhs.stem, ours, theirs)

    def lookahead(self) -> Iterator[Row]:
        files = [self.corpus / "buchi" / name for name in ("fischer.3.c.ba", "phils.2.c.ba")]
        # A .ba file cannot hold a state without transitions, which sparser automata have.
        for density in 1.8, 2.0, 2.4:
            files.append(Path(f"tabakov-vardi-{density}.ba"))
            parameters = "--states", 300, "--transition-density", density
            self.call("generate", "random-nfa", *parameters, "-o", files[-1])
        for path in files:
            Path("in.ba").write_bytes(path.read_bytes())
            ours = self.ours("reduce", "in.ba", "--lookahead", 12, read=whole())
            theirs = best(("RABIT", ["rabit-reduce", "in.ba", 12], whole()))
            yield Row("`reduce --lookahead 12`, as a process: RABIT", path.stem, ours, theirs)

    def ctl(self) -> Iterator[Row]:
        from pyModelChecking import CTL, Kripke

        rng, states = random.Random(1), range(100_000)
        edges = [(s, rng.choice(states)) for s in states for _ in range(rng.randint(1, 3))]
        labels = {state: {p for p in "pq" if rng.random() < 0.5} for state in states}
        lines = [f"des (0,{len(edges)},{len(states)})", *(f"({s},a,{t})" for s, t in edges)]
        Path("in.aut").write_text("\n".join(lines))
        rows = (f"{state},{'p' in labels[state]},{'q' in labels[state]}" for state in states)
        Path("in.csv").write_text("\n".join(["state,p,q", *rows]))
        kripke = Kripke(S=states, R=edges, L=labels)
        for text in "A G (p --> A F q)", "E (p U q)", "E G p", "A G E F (p and q)":
            formula = text.replace("-->", "->").replace("and", "&")
            ours = self.ours("check", "in.aut", formula, "--state-labels", "in.csv")
            results = []
            for parsed in [CTL.Parser()(text)] * 2:
                start = time.perf_counter()
                count = len(CTL.modelcheck(kripke, parsed))
                results.append(Result("pyModelChecking", time.perf_counter() - start, count))
            yield Row("`check` on 100,000 states: pyModelChecking", formula, ours, min(results))

    def modal(self) -> Iterator[Row]:
        rng = random.Random(1)
        for model in MODAL:
            self.call("generate", *model.split(), "-o", "in.aut")
            lines = Path("in.aut").read_text().splitlines()
            for share in 0.2, 0.5, 0.9:
                may = (it.replace('",', '?",') if rng.random() < share else it for it in lines)
                Path("modal.aut").write_text("\n".join(may))
                ours = self.ours("sim", "modal.aut", "--relation", "modal")
                group = "modal refinement: our simulation of the same graph"
                yield Row(group, f"{model}, {share:.0%} may", ours, self.ours("sim", "in.aut"))

    def timed(self) -> Iterator[Row]:
        for rhs in sorted(self.corpus.glob("timed/*-bisim*.tck")):
            lhs = rhs.with_name(re.sub("(-non)?-bisim.*", ".tck", rhs.name))
            read = whole(lambda text: text.startswith("yes"))
            ours = self.ours("compare", lhs, rhs, "--relation", "bisimulation", read=read)
            read = whole(lambda text: "RELATIONSHIP_FULFILLED true" in text)
            theirs = best(("TChecker", ["tck-compare", "-r", "strong-timed-bisim", lhs, rhs], read))
            share = "over" if not theirs or theirs.seconds > 0.1 else "under"
            group = f"timed `compare`, as a process: `tck-compare`, where that takes {share} 0.1 s"
            yield Row(group, rhs.stem, ours, theirs)


# With few, half and most of the actions hidden.
SCHEDULER = "--hide finish(0)", "--hide finish", "--visible start(0),start(1),finish(0)"
PHILOSOPHERS = "--hide take_left(0)", "--hide take_left,put_right", "--visible take_right(0)"
ALTERNATING_BIT = "--hide accept(0)", "--hide deliver", "--visible accept(0),deliver(0)"
PROTOCOLS = {
    ("scheduler", 12): SCHEDULER,
    ("scheduler", 15): SCHEDULER[2:],
    ("philosophers", 10): PHILOSOPHERS,
    ("philosophers", 13): PHILOSOPHERS[1:2],
    ("alternating-bit", 5000): ALTERNATING_BIT,
    ("alternating-bit", 138_000): ALTERNATING_BIT[1:2],
}
STREAMS = (400, 15, 3, ""), (300, 25, 4, ""), (300, 25, 5, "-B"), (600, 20, 4, "--low --any")
MODAL = (
    "random-lts --states 4000 --labels 2 --transitions 16000",
    "random-lts --states 100000 --labels 4 --transitions 200000",
    "random-lts --states 200000 --labels 16 --transitions 600000",
    "scheduler --size 11",
    "philosophers --size 9",
)
RACES = "silent", "streams", "inclusion", "lookahead", "ctl", "modal", "timed"


def run(races: Races, folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in names or RACES:
            with (folder / f"{name}.csv").open("w", 1, "utf-8", newline="") as file:
                out = csv.writer(file, lineterminator="\n")
                out.writerow(["group", "case", "seconds", "peer", "peer_seconds"])
                for group, case, ours, theirs in getattr(races, name)():
                    if theirs and theirs.answer != ours.answer:
                        sys.exit(f"error: {case}: {ours} disagrees with {theirs}")
                    peer = (theirs.tool, f"{theirs.seconds:.6f}") if theirs else ("", "")
                    out.writerow([group, case, f"{ours.seconds:.6f}", *peer])


def table(folder: Path) -> None:
    gains: dict[str, dict[str, float]] = defaultdict(dict)
    for name in RACES:
        with (folder / f"{name}.csv").open(newline="", encoding="utf-8") as file:
            for row in filter(lambda row: row["peer"], csv.DictReader(file)):
                gain = float(row["peer_seconds"]) / float(row["seconds"])
                gains[row["group"]][row["case"]] = gain
    rows = (summary(*group)[:4] for group in gains.items())
    print_table([("Job: against", "Cases", "Mean", "Least"), *rows])


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["run", simrel, corpus, folder, *names] if set(names) <= set(RACES):
            run(
                Races(Path(simrel).resolve(), Path(corpus).resolve()), Path(folder).resolve(), names
            )
        case ["table", folder]:
            table(Path(folder))
        case _:
            sys.exit(__doc__)
