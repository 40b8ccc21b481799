"""The reader beside sentence-transformers: the same pretrained models, on one thread each."""

import json
import os
import random
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from claimstream.models.compiled import Array
from claimstream.models.reading import graphs, hub, tuning
from claimstream.models.reading.cleaning import clean
from claimstream.models.reading.network import MOST_TOKENS, TOKENIZER, Network
from claimstream.models.reading.reader import load_reader
from claimstream.models.reading.relations import Pair
from claimstream.streams.files.posts import PostFiles

PYTHON_VARIABLE = "SENTENCE_TRANSFORMERS_PYTHON"
_MODELS = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "pairs": hub.PAIR_MODEL, "most_tokens": MOST_TOKENS}
_BATCHES = (1, 8, 16, 32, 64)
_ROUNDS = 2

Figures = dict[str, float]


def against_sentence_transformers(posts: Path, python: Path, count: int = 512) -> Iterator[tuple[str, Figures]]:
    """Texts and pairs a CPU second, on `count` random posts of a file, and on a quarter as many random pairs of them.

    `python` is an interpreter that has sentence-transformers. That gets its texts cleaned, and is taken at the best of
    its batch sizes. Ours includes cleaning, and for a pair the check that both texts are English.
    """
    texts = sorted({post.text for batch in PostFiles([posts]).batches() for post in batch if clean(post.text)})
    texts = random.Random(0).sample(texts, count)
    pairs = [Pair(*texts[n : n + 2]) for n in range(0, count // 2, 2)]
    reader, prompts = load_reader(), list(map(tuning.prompt, pairs))
    line = [python, "-P", Path(__file__).with_name("reader_yardstick.py")]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=one_thread) as theirs:
        print(json.dumps(_MODELS), file=theirs.stdin)

        def race(model: str, inputs: Sequence[Any], ours: Callable[[], object]) -> tuple[Figures, Array]:
            assert theirs.stdout
            own, others = [], []
            for batch in _BATCHES * _ROUNDS:  # in turns, so that a busy machine slows both alike
                print(json.dumps({"model": model, "inputs": inputs, "batch": batch}), file=theirs.stdin, flush=True)
                seconds, results = json.loads(theirs.stdout.readline())
                others.append((seconds, batch))
                began = time.process_time()
                ours()
                own.append(time.process_time() - began)
            seconds, batch = min(others)
            return {
                "ours_a_second": len(inputs) / min(own),
                "theirs_a_second": len(inputs) / seconds,
                "their_batch": batch,
                "ratio": seconds / min(own),
                "ratio_one_at_a_time": min(taken for taken, size in others if size == 1) / min(own),
            }, np.array(results)

        figures, vectors = race("encoder", list(map(clean, texts)), lambda: reader.encoder.encode(texts))
        cosines = (vectors * reader.encoder.encode(texts)).sum(axis=1)
        yield "encoder", figures | {"mean_cosine": cosines.mean(), "least_cosine": cosines.min()}
        figures, logits = race("pairs", prompts, lambda: (reader.can_read(texts[: count // 2]), reader.relate(pairs)))
        gaps = np.abs(_untuned_logits(prompts) - logits)
        yield "pairs", figures | {"mean_logit_difference": gaps.mean(), "most_logit_difference": gaps.max()}


def _untuned_logits(prompts: Sequence[tuple[str, str]]) -> Array:
    """Tuning changes the weights and so the answers, but not the work."""
    files = hub.download(hub.PAIR_MODEL, (hub.TENSORS,))
    return np.concatenate(list(map(Network(graphs.deberta(*hub.read_tensors(files)), files[TOKENIZER]), prompts)))
