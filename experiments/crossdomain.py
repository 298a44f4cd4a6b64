"""What Jia et al.'s language models add, learnt jointly or first, with CoNLL-2003 as the source."""

from experiments.gains import draw_gains
from experiments.harness import launch
from experiments.neural_ablation import Method, chosen, gain_curve, print_ablation
from experiments.neural_conditions import Size, chosen_size

TAGGER = Method("ParameterGenerationTagger", {"plain_inputs": True})
SOURCE_ONLY = TAGGER.but(generate=False, lm_weight=0, raw_tokens=0)
TARGET_ONLY = SOURCE_ONLY._replace(source=False)
JOINT, FIRST = TAGGER.but(lm_weight=0.2, raw_tokens=0), TAGGER.but(lm_weight=0)
MECHANISMS = {"Joint": JOINT, "First": FIRST}
BIOMEDICAL = ("13PC", "13CG")


def develop(size: Size) -> None:
    """How far the domains may part, and when to learn the language model, on one seed."""
    distances = {f"Distance {x}": JOINT.but(domain_distance=x) for x in (0.1, 0.3, 0.6)}
    methods = {"Source only": SOURCE_ONLY} | distances | {"First": FIRST}
    print_ablation("Development", ["WikiGold"], methods, size, "dev", range(1))


def main() -> None:
    develop(size := chosen_size())
    methods = {"Target only": TARGET_ONLY} | MECHANISMS
    print_ablation("Span F1 with target labels", BIOMEDICAL, methods, size)
    methods = {"Source only": SOURCE_ONLY} | MECHANISMS
    print_ablation("Without target labels", ["SciTech"], methods, size)
    methods = {"Target only": TARGET_ONLY, "First": FIRST}
    methods = {name: method.but(plain_inputs=False) for name, method in methods.items()}
    print_ablation("With target labels and the default inputs", ["13PC"], methods, size)
    curves = [gain_curve(name, TARGET_ONLY, FIRST, size) for name in chosen(["13PC"])]
    draw_gains("language_model_gain.png", "Raw target tokens", curves)


if __name__ == "__main__":
    launch(__spec__)
