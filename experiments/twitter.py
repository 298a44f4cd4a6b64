"""What TPANN's adversary and autoencoder add, with and without target labels."""

from experiments.gains import draw_gains
from experiments.harness import launch
from experiments.neural_ablation import Method, chosen, gain_curve, print_ablation

TPANN = Method("AdversarialTagger", {"plain_inputs": True})
NEITHER = TPANN.but(adversarial_weight=0, reconstruction_weight=0)
TARGETS, LABELED = ("Tweebank", "Ritter", "speech"), ("Ritter, labelled",)


def develop() -> None:
    """The development sets, on one seed."""
    strengths = {
        f"Reversal {reversal}, reconstruction {weight}": TPANN.but(
            reversal=reversal, reconstruction_weight=weight
        )
        for reversal, weight in ((0.7, 0.4), (0.2, 0.1))
    }
    methods = {"Source only": NEITHER} | strengths
    print_ablation("Development: the two losses", ["Ritter"], methods, "dev", range(1))
    rates = {f"Rate {rate}": NEITHER.but(fine_tune_rate=rate) for rate in (1.0, 0.4)}
    print_ablation("Development: fine-tuning", LABELED, rates, "dev", range(1))


def main() -> None:
    develop()
    methods = {"Source only": NEITHER, "TPANN": TPANN}
    print_ablation("Token accuracy without target labels", TARGETS, methods)
    print_ablation("With target labels", LABELED, {"Fine-tuned": NEITHER, "TPANN": TPANN})
    methods = {name: method.but(plain_inputs=False) for name, method in methods.items()}
    print_ablation("Without target labels, with the default inputs", ["speech"], methods)
    curves = [gain_curve(name, NEITHER, TPANN) for name in chosen(["speech"])]
    draw_gains("tpann_gain.png", "Raw target tokens", curves)


if __name__ == "__main__":
    launch(__spec__)
