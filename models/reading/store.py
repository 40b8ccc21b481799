"""Models that are ready to run, each a folder of a graph and a tokenizer, in the user's cache or a chosen place.

The pair model's also has what tells whether a text is English.
A folder's name has a digest of all that it is made from, and it appears by a rename, so one that exists is whole.
"""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import py3langid
from filelock import FileLock

from claimstream.models.caches import cache_folder
from claimstream.models.errors import InputError
from claimstream.models.reading import hub, language, tuning
from claimstream.models.reading.network import GRAPH, TOKENIZER, Network

_FORMAT = 1
"""Raise it when `graphs` builds something else."""


class ModelsUnavailable(InputError):
    """The reader's models cannot be had. The message is one line, which says why."""


def find(encoder: str, folder: Path) -> tuple[Path, Path]:
    """The folders of the encoder and of the pair model. Nothing is downloaded or written."""
    places = _places(encoder, folder)
    for place in places:
        if not place.is_dir():
            raise ModelsUnavailable(
                f"{folder} lacks the model {place.name}: fill it with this version's "
                f"`claimstream fetch-models --encoder {encoder} --to {folder}`"
            )
    return places


def fetch(encoder: str, folder: Path | None = None) -> tuple[Path, Path]:
    """As `find`, after making whichever is missing. Of several processes, one does so while the others wait."""
    encoding, pairing = _places(encoder, folder or cache_folder("models"))
    _make(encoding, encoder, _build_encoder)
    _make(pairing, hub.PAIR_MODEL, _build_pair_model, language.unpack)
    return encoding, pairing


def open_network(place: Path) -> Network:
    with _opening(place):
        return Network(place / GRAPH, place / TOKENIZER)


def open_languages(place: Path) -> language.Languages:
    with _opening(place):
        return language.Languages(place)


@contextmanager
def _opening(place: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the libraries' errors have no narrower base
        raise ModelsUnavailable(f"the model in {place} is damaged: delete that folder ({_cause(error)})") from error


def _places(encoder: str, folder: Path) -> tuple[Path, Path]:
    if Path(encoder).is_dir():
        try:
            files = hub.local_files(Path(encoder), hub.ENCODER_WEIGHTS).values()
            name, version = Path(encoder).resolve().name, "".join(map(_digest, files))
        except (OSError, ValueError) as error:
            raise ModelsUnavailable(f"cannot use the encoder in {encoder}: {error}") from error
    elif encoder.startswith((".", "/", "~")):
        raise ModelsUnavailable(f"cannot use the encoder in {encoder}: there is no such folder")
    else:
        name, version = hub.pinned(encoder)
    pair_model, revision = hub.pinned(hub.PAIR_MODEL)
    revision += _digest(tuning.SHIPPED) + py3langid.__version__
    return folder / _name(name, version), folder / _name(pair_model, revision)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _name(model: str, version: str) -> str:
    digest = hashlib.sha256(f"{_FORMAT} {model} {version}".encode()).hexdigest()
    return re.sub(r"\W+", "-", model)[:100].strip("-") + "-" + digest[:12]


def _make(
    place: Path, model: str, build: Callable[[str], tuple[bytes, Path]], *additions: Callable[[Path], None]
) -> None:
    try:
        if place.is_dir():
            return
        place.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(place.parent / ".lock"), tempfile.TemporaryDirectory(dir=place.parent) as scratch:
            if place.is_dir():
                return
            graph, tokenizer = build(model)
            Network(graph, tokenizer)("")  # what does not run is not kept
            draft = Path(scratch) / "model"  # the scratch folder itself is closed to other users
            draft.mkdir()
            (draft / GRAPH).write_bytes(graph)
            shutil.copyfile(tokenizer, draft / TOKENIZER)
            for add in additions:
                add(draft)
            draft.rename(place)
    except Exception as error:  # the libraries' errors have no narrower base
        raise ModelsUnavailable(
            f"cannot get the model {model} ({_cause(error)}); see `claimstream fetch-models --help`"
        ) from error


def _cause(error: Exception) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__


def _build_encoder(model: str) -> tuple[bytes, Path]:
    from claimstream.models.reading import graphs

    weights = hub.ENCODER_WEIGHTS
    files = hub.local_files(Path(model), weights) if Path(model).is_dir() else hub.download(model, weights)
    if hub.POOLING in files and not json.loads(files[hub.POOLING].read_bytes()).get("pooling_mode_mean_tokens", True):
        raise ValueError("only encoders that take the mean of their tokens are supported")
    if hub.TENSORS not in files:
        return next(files[name] for name in weights if name in files).read_bytes(), files[TOKENIZER]
    tensors, config = hub.read_tensors(files)
    if (config["model_type"], config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError(f"only BERT can be read from {hub.TENSORS}: export this {config['model_type']} model to ONNX")
    return graphs.bert(tensors, config), files[TOKENIZER]


def _build_pair_model(model: str) -> tuple[bytes, Path]:
    from threadpoolctl import threadpool_limits

    from claimstream.models.reading import graphs

    files = hub.download(model, (hub.TENSORS,))
    tensors, config = hub.read_tensors(files)
    with np.load(tuning.SHIPPED) as shipped, threadpool_limits(1):  # more threads would round the products otherwise
        return graphs.deberta(tuning.tuned(tensors, shipped), config), files[TOKENIZER]
