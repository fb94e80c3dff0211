"""One step of GRPO on a 135M model, with a verifier as the reward. It runs on a CPU, and needs: pip install trl"""

import tempfile
from pathlib import Path

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

import selfverify

reward = selfverify.reward("bullets", values={"limit": 12}, root=Path(__file__).parent.parent)

# The column `n` reaches the rule by its name. Nothing else is needed: no gold answer, and no judge.
asked = 'Name two {}. Write a list of 2 lines that each start with "- ".'
data = Dataset.from_list(
    [{"prompt": [{"role": "user", "content": asked.format(things)}], "n": 2} for things in ("fruits", "colours")]
)

with tempfile.TemporaryDirectory() as folder:
    settings = GRPOConfig(
        output_dir=folder,
        max_steps=1,
        per_device_train_batch_size=16,
        num_generations=8,
        max_completion_length=16,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
    )
    GRPOTrainer("HuggingFaceTB/SmolLM2-135M-Instruct", reward_funcs=reward, args=settings, train_dataset=data).train()

print(f"{reward.completions} completions were scored, with {reward.errors} errors.")
