import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest

from claimstream.models.reading import graphs, hub, store
from claimstream.models.reading.network import GRAPH, TOKENIZER, Network
from claimstream.models.reading.reader import load_reader
from claimstream.models.reading.relations import DEFAULT_ENCODER, Pair
from claimstream.models.reading.store import ModelsUnavailable

FETCH = [sys.executable, "-m", "claimstream", "fetch-models"]
PAIR = [Pair("The dam is holding", "The dam has burst", 5)]


@pytest.fixture
def closed_network():
    """An environment whose hub is a port of ours that refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{reserved.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}


def test_processes_that_start_together_fill_one_folder_which_then_serves_alone(tmp_path):
    expected = load_reader().relate(PAIR)
    started = [subprocess.Popen([*FETCH, "--to", tmp_path / "a"], stdout=subprocess.PIPE, text=True) for _ in range(3)]
    (printed,) = {process.communicate()[0] for process in started}
    assert [process.returncode for process in started] == [0, 0, 0]
    assert set(printed.splitlines()) == {str(path) for path in (tmp_path / "a").iterdir() if path.is_dir()}
    carried = (tmp_path / "a").rename(tmp_path / "b")
    assert np.array_equal(load_reader(folder=carried).relate(PAIR), expected)

    for name in ("languages.npz", GRAPH):
        next(carried.glob(f"*nli*/{name}")).write_bytes(b"cut short")
        with pytest.raises(ModelsUnavailable, match="is damaged: delete that folder"):
            load_reader(folder=carried)


def test_a_warm_cache_needs_no_network(closed_network):
    store.fetch(DEFAULT_ENCODER)
    subprocess.run(FETCH, env=closed_network, check=True, capture_output=True)


def test_a_closed_network_gives_one_line_and_leaves_no_model(closed_network, tmp_path):
    done = subprocess.run([*FETCH, "--to", tmp_path], env=closed_network, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"cannot get the model {DEFAULT_ENCODER}" in line
    assert not any(path.is_dir() for path in tmp_path.iterdir())


def test_a_named_folder_is_never_filled_unasked(tmp_path):
    with pytest.raises(ModelsUnavailable, match=f"fetch-models --encoder {DEFAULT_ENCODER} --to"):
        load_reader(folder=tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_encoder_in_a_folder(tmp_path):
    mine, models = tmp_path / "mine", tmp_path / "models"
    with pytest.raises(ModelsUnavailable, match="no such folder"):
        load_reader(str(mine))
    (mine / "onnx").mkdir(parents=True)
    with pytest.raises(ModelsUnavailable, match=r"it needs config\.json"):
        load_reader(str(mine))
    for name, path in hub.download(DEFAULT_ENCODER, hub.ENCODER_WEIGHTS).items():
        shutil.copyfile(path, mine / name)
    pairing = store.fetch(DEFAULT_ENCODER)[1]
    shutil.copytree(pairing, models / pairing.name)
    store.fetch(str(mine), models)
    vectors = [reader.encoder.encode(["Dam burst"]) for reader in (load_reader(str(mine), models), load_reader())]
    assert np.array_equal(*vectors)

    (mine / hub.POOLING).parent.mkdir()
    (mine / hub.POOLING).write_text('{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}')
    with pytest.raises(ModelsUnavailable, match="mean of their tokens"):
        store.fetch(str(mine), models)


def test_the_graph_gives_the_logits_that_the_transformers_library_does():
    files = hub.download(hub.PAIR_MODEL, (hub.TENSORS,))
    network = Network(graphs.deberta(*hub.read_tensors(files)), files[TOKENIZER])
    pairs = [("The bridge has been shut to all traffic", "Bridge closed"), ("Fire in Leeds", "I like the mayor")]
    in_float32 = [[-4.4622, 3.4087, -0.3719], [3.4202, -3.0101, -0.4618]]
    assert np.allclose(np.concatenate([network(pair) for pair in pairs]), in_float32, atol=0.15)
