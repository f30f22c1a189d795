#!/usr/bin/env bash
# Regenerates results/ and the marked tables of docs/performance.md, or only the named parts.
# Leave the machine alone meanwhile.
#
#   scripts/reference-run.sh CORPUS [memics|ablation|speed|reduce|include|buchi|races|formats ...]
#
# The peers need a python3 that has libmata and one that has Spot. If the one on PATH does not,
# MATA_BIN and SPOT_BIN name their folders. The parts `speed` and `races` need the programs that
# docs/performance.md lists on PATH. An interrupted part resumes from target/reference.
set -euo pipefail

corpus=$(realpath "${1:?usage: $0 CORPUS [PART...]}")
shift
cd "$(dirname "$0")/.."
cargo build --release
target=${CARGO_TARGET_DIR:-target}
simrel=$(realpath "$target/release/simrel")

bench() {
    PATH=${2:+$2:}$PATH "$simrel" bench "$1" --corpus "$corpus" --out "$run"
    if grep --quiet -e ',missing,' -e ',crashed,' "$run/runs.csv"; then
        echo "error: a contender is missing or has crashed; see $run/runs.csv and the top of $0" >&2
        exit 1
    fi
}

# Puts what a command prints between `<!-- NAME -->` and `<!-- end -->`.
publish() {
    local name=$1 page=docs/performance.md
    shift
    "$@" >"$target/table.md"
    sed -e "/^<!-- $name -->/r $target/table.md" -e "/^<!-- $name -->/,/^<!-- end -->/{//!d;}" \
        "$page" >"$target/page.md"
    mv "$target/page.md" "$page"
}

# Keeps the samples, the report and the plots that it shows; `simrel report` makes the rest again.
prune() {
    local file
    for file in "$run"/*; do
        case ${file##*/} in
        run.json | runs.csv | suite.toml | report.md | simrel-report.json) ;;
        *.svg) grep --quiet --fixed-strings "(${file##*/})" "$run/report.md" || rm "$file" ;;
        *) rm -r "$file" ;;
        esac
    done
}

speed() {
    local suite table old
    old=$(command -v simrel-0.1.0)
    scripts/shapes.py target/shapes
    for suite in peers threads large growth shapes slow; do
        run=$run/$suite bench "scripts/speed/$suite.toml" "$(dirname "$simrel")"
    done
    for suite in scripts/speed/classic.toml smoke jobs; do
        "$simrel" bench "$suite" --corpus "$corpus" --against "$old" \
            --out "$run/$(basename "$suite" .toml)"
    done
    for table in peers release threads reading large growth output; do
        publish "$table" scripts/speed.py "$run" "$table"
    done
    scripts/speed.py "$run" rows >"$run/rows.md"
}

[[ $# -gt 0 ]] || set -- memics ablation speed reduce include buchi races formats
for part in "$@"; do
    run=$target/reference/$part
    case $part in
    formats)
        publish formats scripts/format-speed.py "$simrel"
        continue
        ;;
    speed)
        speed
        ;;
    races)
        scripts/races.py run "$simrel" "$corpus" "$run"
        publish races scripts/races.py table "$run"
        ;;
    *)
        if [[ $part == buchi ]]; then bench buchi "${SPOT_BIN-}"; else bench "$part" "${MATA_BIN-}"; fi
        "$simrel" report "$run" >/dev/null
        prune
        ;;
    esac
    # The old figures go only once the new ones are whole.
    rm -rf "results/$part"
    mv "$run" "results/$part"
done
