"""Scores exported rows as verl does in training, with its own configuration, loader and reward manager. No GPU.

python score.py SOURCE ROWS.parquet
"""

import asyncio
import sys

import numpy as np
import pyarrow.parquet as pq
import torch
from hydra import compose, initialize_config_module
from transformers import AutoTokenizer
from verl import DataProto
from verl.trainer.ppo.reward import load_reward_manager

RESPONSES = {"print(2 * int(input()))": 1.1, "print(int(input()) ** 2)": 0.1 * (2 / 7), "print(6)": -0.1}

source, rows = sys.argv[1:]
overrides = [
    "reward.custom_reward_function.path=pkg://hardcase.trainers.verl",
    f"+reward.custom_reward_function.reward_kwargs.source={source}",
]
with initialize_config_module("verl.trainer.config", version_base=None):
    config = compose("ppo_trainer", overrides)
tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
row = next(row for row in pq.read_table(rows).to_pylist() if row["reward_model"]["ground_truth"] == "double")


async def main():
    manager = load_reward_manager(config, tokenizer)
    for code, expected in RESPONSES.items():
        tokens = torch.tensor([tokenizer.encode(f"```python\n{code}\n```")])
        columns = {name: np.array([row[name]], dtype=object) for name in ("data_source", "reward_model", "extra_info")}
        batch = DataProto.from_dict({"responses": tokens, "attention_mask": torch.ones_like(tokens)}, columns)
        result = await manager.run_single(batch)
        print(code, result)
        if result["reward_score"] != expected:
            sys.exit(f"The reward should be {expected}.")


asyncio.run(main())
