"""Scrubbing accuracy on every real set, whole, thinned and spliced, by a model that was not trained on that set."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from benchmarks.datasets import ECOLI_PACBIO, ECOLI_SHALLOW, TEST_PART, Datasets, lies_in
from benchmarks.judges import apply_depth_rule, print_row, run_judge, score_scrub
from benchmarks.timing import NANOVIEWER, Bench
from nanoviewer import read_records, run, write_reads
from nanoviewer.scrub.identity_model import SHIPPED_SCRUBBER
from resources.recipes.scrubber import train_recipe

# Sets, with their depths. The shipped model never saw the first group; each other group gets a model of its own.
FOLDS = (
    {"lambda_r9_2017": 82, "lambda_r941_hac": 47, "human_r10_chr6": 13, ECOLI_PACBIO: 28},
    {"lambda_r73_2d": 27, "human_r941_g360_chr20": 13, "human_r9_old_voteref": 13},
    {
        "human_r9_g345_voteref": 12,
        "human_r10_sup5_chr19": 16,
        "saureus_plasmid_r9": 778,
        "noqual_human_r9_2016_chr3": 21,
        ECOLI_SHALLOW: 1.8,
    },
)
THIN_DEPTHS, DEEP = (8, 3, 1), 15
CUT_MEASURES = ("good_bases_kept", "junk_bases_removed", "junctions_cut", "clean_reads_split")


def cases(bench: Bench, reads: Path, depth: float) -> Iterator[tuple[str, Path, bool]]:
    """A title, the reads, and whether they are deep enough for the depth rule."""
    yield f"{depth}x", reads, depth >= DEEP
    remixed = bench.work / "remixed.fastq"
    if depth >= DEEP:
        yield (
            "spliced",
            run_judge(bench, "remix.py", reads, "--chimeras", 0.1, "--foldbacks", 0.03, output=remixed),
            True,
        )
    for thin in (each for each in THIN_DEPTHS if each < depth):
        yield f"{thin}x", run_judge(bench, "remix.py", reads, "--keep", thin / depth, output=remixed), False


def unseen_half(raw: Path, reference: Path, outputs: list[Path]) -> Path:
    """Cut the outputs down to the reads of the half of the genome that no model saw. Gives those raw reads."""
    write_reads(half := outputs[0].with_name("half.fastq"), filter(lies_in(reference, TEST_PART), read_records(raw)))
    names = {read.name for read in read_records(half)}
    for path in outputs:
        write_reads(path, (each for each in read_records(path) if {each.name, each.name.rsplit("_", 2)[0]} & names))
    return half


def judge_set(bench: Bench, name: str, depth: float, model: Path) -> None:
    whole, reference = Datasets(bench.data, bench.work).real(name)
    suffix = ".fasta" if "fasta" in whole.name else ".fastq"
    ours, rule, scores = bench.work / f"ours{suffix}", bench.work / f"rule{suffix}", bench.work / "scores.tsv"
    for title, reads, is_deep in cases(bench, whole, depth):
        bench.command([*NANOVIEWER, "scrub", reads, "-o", ours, "--scores", scores, "--model", model])
        outputs = [ours]
        if is_deep:
            outputs.append(apply_depth_rule(bench, reads, "ava-pb" if name == ECOLI_PACBIO else "ava-ont", rule))
        raw = unseen_half(reads, reference, outputs) if name == ECOLI_PACBIO else reads
        if not any(map(lies_in(reference, (0, 1)), read_records(raw))):
            print_row(name, title, "no read maps")
            continue
        judged = score_scrub(bench, raw, ours, reference, scores)
        peer = score_scrub(bench, raw, rule, reference) if is_deep else {}
        errors = [
            f"{1000 * judged['model' + part]['mse']:.2f}"
            + (f" ({1000 * judged['phred' + part]['mse']:.2f})" * (suffix == ".fastq"))
            for part in ("", "_aligned_only")
        ]
        shares = [
            judged[key] is not None and f"{judged[key]:.3f}" + (f" ({peer[key]:.3f})" if peer else "")
            for key in CUT_MEASURES
        ]
        model_figures = judged["model"]["pearson"], judged["model"]["specificity_at_95"]
        print_row(
            name, title, *errors, *model_figures, *(share or None for share in shares), judged["junctions"] or None
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Datasets.add_arguments(parser)
    parser.add_argument("sets", nargs="*", help="default: all")
    given = parser.parse_args()
    bench = Bench(given.data, given.work)
    print_row(
        *("Set", "Case", "MSE x 1000 (Phred)", "Aligned only", "Pearson", "Specificity at 95%"),
        *("Good kept (depth rule)", "Junk removed", "Junctions cut", "Clean split", "Junctions"),
        is_header=True,
    )
    for number, fold in enumerate(FOLDS):
        model = given.work / f"fold{number}.safetensors" if number else SHIPPED_SCRUBBER
        for name in (name for name in fold if name in (given.sets or fold)):
            if not model.exists():
                run(train_recipe(Datasets(given.data, given.work), model, fold))
            judge_set(bench, name, fold[name], model)


if __name__ == "__main__":
    main()
