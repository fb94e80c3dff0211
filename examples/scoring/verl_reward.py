"""A reward for verl. Name this file in its settings: reward.custom_reward_function.path=verl_reward.py

Each row of the data has a ground truth such as {"n": 2, "limit": 6}, or those keys in its extra_info.
"""

from pathlib import Path

import selfverify

compute_score = selfverify.reward("bullets", root=Path(__file__).parent.parent).compute_score

if __name__ == "__main__":
    print(compute_score(data_source="lists", solution_str="- Rinse\n- Wipe", ground_truth={"n": 2, "limit": 6}))
