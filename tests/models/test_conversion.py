"""The cache of converted models. Nothing here loads one."""

import json

import huggingface_hub
import pytest

from grounded_agent.errors import ConfigurationError
from grounded_agent.models.local.conversion import made_once
from grounded_agent.models.local.weights import gguf_file


def test_an_interrupted_conversion_leaves_nothing_and_a_whole_one_is_kept(tmp_path):
    def interrupted(file):
        file.write_text("ha")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        made_once(tmp_path / "model", interrupted)
    assert not list(tmp_path.iterdir())
    made_once(tmp_path / "model", lambda file: file.write_text("whole"))
    assert made_once(tmp_path / "model", interrupted).read_text() == "whole"


def test_a_model_with_no_safetensors_is_refused_and_not_cached(tmp_path, monkeypatch):
    sizes = "max_position_embeddings hidden_size intermediate_size num_hidden_layers vocab_size"
    more = "num_attention_heads num_key_value_heads rms_norm_eps rope_theta bos_token_id"
    config = dict.fromkeys([*sizes.split(), *more.split(), "eos_token_id"], 1)
    tokenizer = {
        "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
        "model": {"vocab": {"a": 0}, "merges": ["a a"]},
        "added_tokens": [],
    }
    (tmp_path / "config.json").write_text(json.dumps(config | {"model_type": "llama"}))
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    (cache := tmp_path / "cache").mkdir()
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", lambda name: cache)
    with pytest.raises(ConfigurationError, match=r"no \.safetensors file"):
        gguf_file(str(tmp_path))
    assert not list(cache.iterdir())
