"""Usage: name_peers.py PEER LEFT RIGHT N

Finds the best right row for each of the first N left rows, on all cores. Prints the seconds that
the search alone took, and how many rows got their true partner.
"""

import csv
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

BLOCK_SIZE = 250

Search = Callable[[slice], Any]


def prepare_tfidf(left: list[str], right: list[str]) -> Search:
    import numpy
    from sklearn.feature_extraction.text import TfidfVectorizer  # type: ignore[import]

    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=numpy.float32)
    by_term = vectorizer.fit_transform(right).T.tocsr()
    vectors = vectorizer.transform(left)
    return lambda rows: (vectors[rows] @ by_term).toarray().argmax(axis=1)


def prepare_rapidfuzz(left: list[str], right: list[str]) -> Search:
    """token_sort_ratio, with the words sorted beforehand so that the vectorised ratio applies."""
    from rapidfuzz import fuzz, process  # type: ignore[import]

    left, right = ([" ".join(sorted(name.split())) for name in side] for side in (left, right))
    return lambda rows: process.cdist(left[rows], right, scorer=fuzz.ratio).argmax(axis=1)


def read(path: str) -> tuple[list[str], list[str]]:
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[1:]
    return [row[0] for row in rows], [row[1] for row in rows]


def main(peer: str, left_path: str, right_path: str, count: str) -> None:
    (partners, left), (ids, right), n_rows = read(left_path), read(right_path), int(count)
    search = {"scikit-learn": prepare_tfidf, "RapidFuzz": prepare_rapidfuzz}[peer](left, right)
    blocks = [slice(at, min(at + BLOCK_SIZE, n_rows)) for at in range(0, n_rows, BLOCK_SIZE)]
    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = [ids[row] for block in pool.map(search, blocks) for row in block]
    print(time.perf_counter() - start, sum(map(str.__eq__, found, partners)))


if __name__ == "__main__":
    main(*sys.argv[1:])
