# /// script
# dependencies = ["gguf", "huggingface-hub", "ml-dtypes", "safetensors"]
# ///
"""Writes SmolLM2-135M-Instruct to the GGUF file named by the argument, with no need of torch."""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy the weights' bfloat16)
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

wanted = ["*.json", "model.safetensors"]
home = Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=wanted))
config, tokenizer = (json.loads((home / f"{n}.json").read_bytes()) for n in ("config", "tokenizer"))
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

out = gguf.GGUFWriter(sys.argv[1], "llama")
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_block_count(config["num_hidden_layers"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_head_count(heads["q_proj"])
out.add_head_count_kv(heads["k_proj"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])
out.add_rope_freq_base(config["rope_theta"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(tokens)
out.add_token_types([gguf.TokenType["CONTROL" if one in special else "NORMAL"] for one in tokens])
gguf.SpecialVocab(home, load_merges=True).add_to_gguf(out)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, weights in load_file(home / "model.safetensors").items():
    if count := heads.get(name.split(".")[-2]):
        # llama.cpp rotates neighbouring pairs, where the original pairs up a head's two halves.
        weights = (
            weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        )
    precision = "float16" if weights.ndim > 1 else "float32"
    out.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.astype(precision))

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
