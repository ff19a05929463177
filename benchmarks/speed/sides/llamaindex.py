"""LlamaIndex with fastembed: `ingest STORE WARM_UP FOLDER` or `search STORE`."""

import sys
import time
from pathlib import Path

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from fastembed.common.preprocessor_utils import load_tokenizer
from huggingface_hub import hf_hub_download
from llama_index.core import (
    Settings,
    SimpleDirectoryReader,
    StorageContext,
    VectorStoreIndex,
    load_index_from_storage,
)
from llama_index.core.node_parser import SentenceSplitter
from llama_index.embeddings.fastembed import FastEmbedEmbedding

from benchmarks.speed.sides import FIRST_SEARCH, ONNX_EMBEDDER, WINDOW, questions, reply

# The fastest of 1, 2, 4, 10, 32 and 256 on two cores, since nothing is padded.
BATCH_SIZE = 1


def configure() -> None:
    model = Path(hf_hub_download(ONNX_EMBEDDER, "tokenizer.json")).parent
    tokenizer, _ = load_tokenizer(model)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    Settings.node_parser = SentenceSplitter(
        chunk_size=WINDOW,
        chunk_overlap=0,
        tokenizer=lambda text: tokenizer.encode(text, add_special_tokens=False).ids,
    )
    # With this export, fastembed truncates at 512 tokens and pads only to a batch's longest text.
    TextEmbedding.add_custom_model(
        ONNX_EMBEDDER, PoolingType.MEAN, True, ModelSource(hf=ONNX_EMBEDDER), dim=384
    )
    Settings.embed_model = FastEmbedEmbedding(
        ONNX_EMBEDDER, embed_batch_size=BATCH_SIZE, specific_model_path=str(model)
    )


def ingest(store: str, warm_up: str, folder: str) -> None:
    for path in warm_up, folder:
        start = time.perf_counter()
        # The title stands in front of each chunk, as in ours. The default is the whole path.
        reader = SimpleDirectoryReader(
            path,
            file_metadata=lambda name: {"title": Path(name).stem},
            exclude_hidden=False,
            raise_on_error=True,
        )
        index = VectorStoreIndex.from_documents(reader.load_data())
        index.storage_context.persist(store)
        index.as_retriever(similarity_top_k=5).retrieve(FIRST_SEARCH)
    reply(time.perf_counter() - start)


def search(store: str) -> None:
    index = load_index_from_storage(StorageContext.from_defaults(persist_dir=store))
    retriever = index.as_retriever(similarity_top_k=5)
    for question in questions():
        found = retriever.retrieve(question)
        reply([(f"{hit.metadata['title']}.md", hit.text) for hit in found])


if __name__ == "__main__":
    configure()
    {"ingest": ingest, "search": search}[sys.argv[1]](*sys.argv[2:])
