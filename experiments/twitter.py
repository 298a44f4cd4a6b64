"""What TPANN's adversary and autoencoder add, and a language model beside them."""

from experiments.gains import draw_gains
from experiments.harness import launch
from experiments.neural_ablation import Method, chosen, gain_curve, print_ablation
from experiments.neural_conditions import Size, chosen_size

DEFAULT = Method("AdversarialTagger", {"plain_inputs": True})
TPANN = DEFAULT.but(lm_weight=0)
LANGUAGE_MODEL = DEFAULT.but(adversarial_weight=0, reconstruction_weight=0)
NEITHER = LANGUAGE_MODEL.but(lm_weight=0)
METHODS = {"No loss on raw text": NEITHER, "TPANN": TPANN, "With the language model": DEFAULT}
TARGETS, LABELED = ("Tweebank", "Ritter", "speech"), ("Ritter, labelled",)


def develop(size: Size) -> None:
    """The development sets, on one seed."""
    methods = METHODS | {
        "The paper's strengths": TPANN.but(reversal=0.7, reconstruction_weight=0.4),
        "The language model alone": LANGUAGE_MODEL,
    }
    print_ablation("Development: the losses", TARGETS, methods, size, "dev words", range(1))
    rates = {f"Rate {rate}": NEITHER.but(fine_tune_rate=rate) for rate in (1.0, 0.4)}
    print_ablation("Development: fine-tuning", LABELED, rates, size, "dev", range(1))


def main() -> None:
    develop(size := chosen_size("medium"))
    for title, split in (("the words", "test words"), ("all tokens", "test")):
        print_ablation(f"Accuracy on {title}, with no target labels", TARGETS, METHODS, size, split)
    print_ablation("With target labels", LABELED, METHODS, size)
    curves = [
        gain_curve(name, NEITHER, METHODS[label], size)._replace(name=label)
        for name in chosen(["speech"])
        for label in list(METHODS)[1:]
    ]
    draw_gains("tpann_gain.png", "Raw target tokens", curves)


if __name__ == "__main__":
    launch(__spec__)
