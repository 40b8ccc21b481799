"""sentence-transformers on one thread, with the models and texts that `benchmarks.reader` gives on standard input.

It is run as a script by an interpreter of its own, as transformers needs an older `tokenizers` than claimstream does.
Each line in is a job, and each line out its CPU seconds and results.
"""

import json
import sys
import time

import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

if __name__ == "__main__":
    torch.set_num_threads(1)
    models = json.loads(input())
    encoder = SentenceTransformer(models["encoder"], device="cpu")
    encoder.max_seq_length = models["most_tokens"]
    pair_model = CrossEncoder(models["pairs"], device="cpu", max_length=models["most_tokens"])
    for job in map(json.loads, sys.stdin):
        run = encoder.encode if job["model"] == "encoder" else pair_model.predict
        began = time.process_time()
        results = run(job["inputs"], batch_size=job["batch"], show_progress_bar=False)
        print(json.dumps([time.process_time() - began, results.tolist()]), flush=True)
