#!/usr/bin/env python3
"""Prints a table of docs/performance.md, or every row, from the runs of the suites in speed/."""

import argparse
import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import geometric_mean

Row = dict[str, str]
Figures = dict[str, float]
Table = Iterator[tuple[str, ...]]


def value(row: Row, key: str) -> float:
    """A column, a phase or a size."""
    named = dict(item.split("=") for item in f"{row['phases']};{row['sizes']}".split(";") if item)
    return float(row[key] if key in row else named[key])


class Runs:
    """The samples of each run in a folder, by suite, contender and case."""

    def __init__(self, folder: Path) -> None:
        self.rows: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
        for path in sorted(folder.glob("*/runs.csv")):
            with path.open(newline="", encoding="utf-8") as file:
                for row in csv.DictReader(file):
                    name = re.sub(r".*shapes/|\.(aut|tmb|mata|ba)\b| seed=1", "", row["input"])
                    case = f"{name}, {row['task']} {row['relation']}".strip()
                    self.rows[path.parent.name, row["contender"], case].append(row)

    def best(self, suites: str, contender: str, key: str = "compute_seconds") -> Figures:
        """The least value of each case on which all went well, from the last suite with it."""
        return {
            case: min(value(row, key) for row in rows)
            for wanted in suites.split()
            for (suite, name, case), rows in self.rows.items()
            if (suite, name) == (wanted, contender)
            if all(row["status"] == "ok" for row in rows)
        }

    def gain(self, suites: str, rival: str, key: str = "compute_seconds") -> Figures:
        return ratios(self.best(suites, rival, key), self.best(suites, "simrel", key))


def ratios(above: Figures, below: Figures) -> Figures:
    return {case: above[case] / below[case] for case in above if case in below}


def only(figures: Figures, pattern: str) -> Figures:
    return {case: figure for case, figure in figures.items() if re.search(pattern, case)}


def number(figure: float | None, scale: float = 1) -> str:
    if figure is None:
        return ""
    return f"{figure * scale:,.0f}" if figure * scale >= 100 else f"{figure * scale:.3g}"


def summary(title: str, gains: Figures) -> tuple[str, ...]:
    if not gains:
        return title, "0", "", "", ""
    worst = min(gains, key=lambda case: gains[case])
    mean = geometric_mean(gains.values())
    return title, str(len(gains)), f"{number(mean)}×", f"{number(gains[worst])}×", worst


def peers(runs: Runs) -> Table:
    core = {case: s for case, s in runs.best("slow peers", "mata").items() if s > 0.010}
    mata = ratios(core, runs.best("peers", "simrel"))
    yield "Against", "Cases", "Mean", "Least", "On"
    yield summary("Mata's core, corpus and ARMC generators", only(mata, "^(?!random)"))
    yield summary("the corpus alone", only(mata, "/"))
    yield summary("the generators alone", only(mata, "depth="))
    yield summary("Mata's core, random with one or two labels", only(mata, "^random"))
    yield summary("libvata, ARTMC downward", runs.gain("peers", "libvata"))
    yield summary("`olrt`, on the inputs above", runs.gain("peers", "olrt"))
    yield summary("`olrt`, on hard shapes", runs.gain("shapes", "olrt"))


def release(runs: Runs) -> Table:
    gains = runs.gain("peers large shapes", "release")
    yield "Faster than 0.1.0", "Cases", "Mean", "Least", "On"
    yield summary("LTSs and word automata", only(runs.gain("peers", "release"), "^(?!artmc)"))
    for relation in ("downward", "upward"):
        yield summary(f"ARTMC {relation}", only(gains, f"^artmc.*{relation}"))
    yield summary("hard shapes of 3,000 states", only(gains, "-3000,"))
    for case, gain in only(gains, r"million|-\d0000\b").items():
        yield case, "1", f"{number(gain)}×", "", ""

    def against_base(suites: str, name: str) -> Figures:
        return ratios(runs.best(suites, f"{name}@base"), runs.best(suites, name))

    for name in ("hhk", "lrt", "olrt"):
        yield summary(f"`{name}`", against_base("smoke classic", name))
    yield summary("small calls", only(against_base("smoke classic", "bitsim"), "^(?!memics)"))
    yield summary("the suite `jobs`", against_base("jobs", "bitsim"))


def threads(runs: Runs) -> Table:
    one, two = (runs.best("threads large", name) for name in ("one thread", "simrel"))
    alone = ratios(*(runs.best("threads large", "perf", k) for k in ("alone", "compute_seconds")))
    yield "Case", "1 thread, ms", "2 threads, ms", "Speed-up", "One at work", "Karp–Flatt"
    for case, gain in ratios({case: s for case, s in one.items() if s > 0.05}, two).items():
        shares = f"{alone[case]:.0%}" if case in alone else "", f"{2 / gain - 1:.0%}"
        yield case, number(one[case], 1e3), number(two[case], 1e3), f"{gain:.2f}", *shares


def reading(runs: Runs) -> Table:
    one, two = (runs.best("threads large", name, "read") for name in ("one thread", "simrel"))
    yield "File", "MB", "1 thread, ms", "2 threads, ms", "Speed-up"
    sizes = only(runs.best("threads large", "one thread", "file_bytes"), "sim bisim|million")
    for case, size in sizes.items():
        if size > 50e6:
            times = number(one[case], 1e3), number(two[case], 1e3), f"{one[case] / two[case]:.2f}"
            yield case.split(",")[0], number(size, 1e-6), *times


def large(runs: Runs) -> Table:
    yield "States", "Build", "Seconds", "GiB"
    for name, build in (("simrel", "this"), ("release", "0.1.0")):
        peak = runs.best("large", name, "peak_rss_bytes")
        for case, seconds in runs.best("large", name).items():
            yield case.split(",")[0], build, number(seconds), number(peak[case], 2**-30)


def growth(runs: Runs) -> Table:
    seconds, peak = runs.best("growth", "simrel"), runs.best("growth", "simrel", "peak_rss_bytes")
    yield "Shape", "100,000, ms", "1,000,000, ms", "Factor", "MiB"
    for tenth in only(seconds, r"-100000\b"):
        whole = tenth.replace("-100000", "-1000000")
        times = number(seconds[tenth], 1e3), number(seconds.get(whole), 1e3) or "failed"
        factor = number(seconds.get(whole), 1 / seconds[tenth])
        yield tenth.replace("-100000", ""), *times, factor, number(peak.get(whole), 2**-20)


def output(runs: Runs) -> Table:
    compute, rest = runs.best("shapes", "simrel"), runs.best("shapes", "simrel", "rest")
    yield "Grid of 160,000 states", "Computing, ms", "Added, ms"
    for option in ("-o", "--hasse"):
        for case, seconds in runs.best("shapes", f"with {option}", "rest").items():
            yield f"`sim {option}`", number(compute[case], 1e3), number(seconds - rest[case], 1e3)


def rows(runs: Runs) -> Table:
    names = ("simrel", "one thread", "release", "olrt", "mata", "libvata")
    columns = [runs.best("slow peers shapes", name) for name in names]
    yield "Case", *(f"{name}, ms" for name in names)
    for case in columns[0]:
        yield case, *(number(column.get(case), 1e3) for column in columns)
    for (_, name, case), samples in runs.rows.items():
        for status in {row["status"] for row in samples} - {"ok", "unsupported"}:
            yield case, *(status * (it == name) for it in names)


def print_table(lines: Iterable[tuple[str, ...]]) -> None:
    heads, *body = lines
    rule = ("---", *("---" if head in ("On", "Build") else "--:" for head in heads[1:]))
    for line in (heads, rule, *body):
        print("|", " | ".join(line), "|")
    print()


TABLES: dict[str, Callable[[Runs], Table]] = {
    it.__name__: it for it in (peers, release, threads, reading, large, growth, output, rows)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a run directory for each suite")
    parser.add_argument("table", choices=TABLES)
    args = parser.parse_args()
    print_table(TABLES[args.table](Runs(args.folder)))
