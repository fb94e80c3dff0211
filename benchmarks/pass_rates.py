"""How often does one fresh sample of each rule pass? The weakest rule sets the budget that synthesis needs.

python benchmarks/pass_rates.py time --samples 8
"""

import argparse

import selfverify
from selfverify.specs import load_spec, trusted
from selfverify.synthesis.held_out import HeldOut
from selfverify.synthesis.small import assembly
from selfverify.synthesis.small.plan import rule_request
from selfverify.validation.judge import judge
from selfverify.validation.suite import Suite


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("constraint")
    parser.add_argument("rules", nargs="*", help="default: all")
    parser.add_argument("--samples", type=int, default=8, help="a multiple of 8")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    options = parser.parse_args()
    spec = load_spec(options.constraint)
    suite = Suite(spec)
    helpers = "\n".join([*trusted.sources(spec, trusted.REFERENCE).values(), assembly.IMPORTS])  # never in a prompt
    with selfverify.connect(options.model, base_url=options.base_url, progress=True) as model:
        for name in options.rules or spec.rules:
            request, passed = rule_request(spec, spec.rules[name], model.profile, HeldOut(spec, model.profile)), []
            for seed in range(options.seed, options.seed + options.samples, 8):
                for reply in model.complete(
                    request.model_copy(update={"samples": 8, "temperature": 0.7, "seed": seed})
                ):
                    code = assembly.rule_code(reply.text, spec, name)
                    passed.append(f"def {name}(" in code and not judge(f"{helpers}\n{code}", suite, [name]).failure)
            print(f"{name}: {sum(passed)} of {len(passed)}", flush=True)


if __name__ == "__main__":
    main()
