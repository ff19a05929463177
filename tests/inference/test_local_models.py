import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import snapshot_download

from sagewire import Document, ModelUnavailable, Page, RagSage, RawSource, Scope
from sagewire.inference import LocalEmbedder, LocalReader, LocalReranker
from sagewire.rag.chunking import OutlineChunker
from tests.processes import SAMPLES, run, run_json

SENTENCES = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]


@pytest.fixture(scope="module")
def embedder():
    return LocalEmbedder()


@pytest.fixture
def model_folder(tmp_path):
    files = ["config.json", "tokenizer.json", "model.safetensors", "sentence_bert_config.json"]
    return shutil.copytree(
        snapshot_download(LocalEmbedder.default, allow_patterns=files), tmp_path / "m"
    )


@pytest.fixture
def no_network():
    """An environment in which the hub is a loopback port where nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{unused.getsockname()[1]}"}


async def test_the_graph_gives_the_similarities_that_sentence_transformers_publishes(embedder):
    exact = np.array(await LocalEmbedder(precision="fp32").embed(SENTENCES))
    assert (exact @ exact.T)[0] == pytest.approx([1, 0.6660, 0.1046], abs=1e-3)
    assert (np.array(await embedder.embed(SENTENCES)) * exact).sum(axis=1).min() > 0.99


async def test_a_vector_does_not_depend_on_its_neighbours(embedder):
    assert (await embedder.embed(SENTENCES))[1] == await embedder.embed_query(SENTENCES[1])


async def test_every_chunk_fits_the_embedder_s_window(embedder):
    text = f"# {'Long title ' * 40}\n\n{'Antidisestablishmentarianism, ' * 400}\n\n{'字' * 900}"
    chunker = OutlineChunker(embedder.count_tokens, embedder.token_limit)
    chunks = chunker.chunk(Document("d", "a.md", "h"), [Page(1, text)], size=512, overlap=64)
    assert 200 < max(embedder.count_tokens(chunk.embed_text) for chunk in chunks) <= 254


async def test_the_reader_and_the_judge_tell_the_answer_from_the_rest():
    parts = ["Zürich  is large 🙂.", "The shop opens at nine.", "It sells tea. " * 300]
    margins = await LocalReader().read("When does the shop open?", parts, context="Guide")
    assert margins[1] > 5 > max(margins[0], margins[2])
    relevances = await LocalReranker().relevance("When does the shop open?", parts[:2])
    assert relevances[1] > 0 > relevances[0]


async def test_a_folder_works_in_place_of_the_name_even_on_the_same_store(
    tmp_path, model_folder, monkeypatch
):
    async with RagSage.open(tmp_path / "store.db") as sage:
        await sage.ingest(RawSource("a.txt", b"It is sunny."), Scope("a"))
    monkeypatch.setenv("SAGEWIRE_CACHE", str(tmp_path / "cache"))
    async with RagSage.open(tmp_path / "store.db", embedder=str(model_folder)) as sage:
        assert (await sage.ingest(RawSource("b.txt", b"It rains."), Scope("a"))).chunk_count == 1


async def test_a_folder_that_holds_no_such_model_is_named(tmp_path, model_folder, monkeypatch):
    monkeypatch.setenv("SAGEWIRE_CACHE", str(tmp_path / "cache"))
    with pytest.raises(ModelUnavailable, match="cannot be the reader"):
        await LocalReader(str(model_folder)).load()
    with pytest.raises(ModelUnavailable, match=r"has no config\.json"):
        await LocalReader(str(tmp_path)).load()
    with pytest.raises(ModelUnavailable, match="no folder"):
        await LocalReader(str(tmp_path / "missing")).load()


def test_a_failed_download_says_what_to_do(tmp_path, no_network):
    empty = {"SAGEWIRE_CACHE": str(tmp_path / "cache"), "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = run("ingest", SAMPLES, cwd=tmp_path, env=no_network | empty)

    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "Could not download" in done.stderr and "--embedder PATH" in done.stderr


def test_once_built_the_models_need_neither_the_network_nor_its_client(tmp_path, no_network):
    run_json("ask", "When is the office open?", SAMPLES, cwd=tmp_path)
    command = [sys.executable, "-X", "importtime", "-m", "sagewire", "ask", "hotel limit", SAMPLES]
    done = subprocess.run(command, cwd=tmp_path, env=no_network, capture_output=True, text=True)

    assert "€160" in done.stdout
    assert "onnxruntime" in done.stderr
    assert "huggingface_hub" not in done.stderr
