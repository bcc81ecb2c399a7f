"""Recall of each split's TREC run with ir-measures: python recall.py CORPORA RUNS."""

import csv
import sys
from pathlib import Path

import ir_measures

corpora, runs = map(Path, sys.argv[1:])
for run in sorted(runs.glob("*.trec")):
    with (corpora / run.stem / "qrels" / "test.tsv").open() as file:
        qrels = [ir_measures.Qrel(query, id, 1) for query, id, _ in list(csv.reader(file, delimiter="\t"))[1:]]
    measures = [ir_measures.R @ depth for depth in (2, 5, 10)]
    print(run.stem, ir_measures.calc_aggregate(measures, qrels, ir_measures.read_trec_run(str(run))))
