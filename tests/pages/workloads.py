"""Small workloads for the pages to show."""
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "workloads"
MARKUP = "</script><i id=markup>"

# docs/timing.md works this by hand: 928 cycles, and an estimate of 688.
WORKED_SUM = {"tensors": {"x": {"shape": [20, 4], "mapping": {"tiles": 2}}},
              "ops": [{"name": "y", "op": "reduce", "inputs": ["x"], "dims": [0]}]}

PRODUCT = {"machine": {"tiles": 40}, "params": {"n": 64},
           "tensors": {"x": {"shape": ["$n", 64]}, "w": {"shape": [64, 64], "weight": True}},
           "ops": [{"name": "y", "op": "matmul", "inputs": ["x", "w"]}]}

REPLICAS = {**PRODUCT, "run": {"replicas": 2},
            "ops": [*PRODUCT["ops"], {"name": MARKUP, "op": "all_reduce", "inputs": ["y"]}]}

# The second stage has four times the work of the first.
PIPELINE = {"machine": {"tiles": 16}, "run": {"steps": 4},
            "tensors": {"x": {"shape": [256, 128]}, "v": {"shape": [128, 128]},
                        "w": {"shape": [128, 512]}},
            "ops": [{"name": "a", "op": "matmul", "inputs": ["x", "v"], "stage": 0},
                    {"name": "b", "op": "matmul", "inputs": ["a", "w"], "stage": 1}]}

# Each of two tiles of the second chip holds 1 MiB, among thousands that hold next to nothing.
OVERFLOWING = {"tensors": {"small": {"shape": [64]},
                           "big": {"shape": [2, 262144], "mapping": {"tiles": 2}}},
               "ops": [{"name": "calm", "op": "relu", "inputs": ["small"], "chip": 0},
                       {"name": MARKUP, "op": "reduce", "inputs": ["big"], "dims": [1], "chip": 1}]}

STREAM = {"machine": {"tiles": 256},
          "tensors": {"x": {"shape": [256, 16384], "location": "remote"}},
          "ops": [{"name": "y", "op": "relu", "inputs": ["x"]}]}

LANGUAGE_MODEL = {"model_type": "llama", "hidden_size": 64, "intermediate_size": 128,
                  "num_attention_heads": 4, "num_hidden_layers": 2, "vocab_size": 256}
