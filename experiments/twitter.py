"""TPANN and its ablation on tweets and chat, with the Wall Street Journal as the source."""

from experiments.harness import launch
from experiments.neural_ablation import Method, print_ablation

KIND = "AdversarialTagger"
METHODS = {
    "target only": Method(KIND, {}, source=False),
    "fine-tune": Method(KIND, {"adversarial_weight": 0, "reconstruction_weight": 0}),
    "adversarial": Method(KIND, {"reconstruction_weight": 0}),
    "full": Method(KIND, {}),
}
PUBLISHED = {"Ritter": {"full": 90.92}, "ARK": {"full": 92.8}, "NPS Chat": {}}


def main() -> None:
    print_ablation("Token accuracy", METHODS, PUBLISHED)


if __name__ == "__main__":
    launch(__spec__)
