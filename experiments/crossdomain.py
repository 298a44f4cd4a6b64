"""The parameter-generation tagger and Jia et al.'s baselines, with CoNLL-2003 as the source."""

from experiments.harness import launch
from experiments.neural_ablation import Method, print_ablation
from skda.neural import ParameterGenerationTagger

KIND = "ParameterGenerationTagger"
PLAIN = {"generate": False, "lm_weight": 0}
# The adversarial tagger, made the same network, gives the baselines that need its stages.
_OWN = ParameterGenerationTagger().get_params()
ALIKE = {name: _OWN[name] for name in ("char_size", "char_widths", "char_filters", "crf", "margin")}
ALIKE |= {"reconstruction_weight": 0}

SUPERVISED = {
    "target only": Method(KIND, PLAIN, source=False),
    "fine-tune": Method("AdversarialTagger", ALIKE | {"adversarial_weight": 0}),
    "shared multi-task": Method(KIND, {"generate": False}),
    "full": Method(KIND, {}),
}
UNSUPERVISED = {
    "source only": Method(KIND, PLAIN),
    "self-training": Method(KIND, PLAIN, self_trained=True),
    "adversarial": Method("AdversarialTagger", ALIKE),
    "full": Method(KIND, {}),
}
BIOMEDICAL = {
    "13PC": dict(zip(SUPERVISED, (82.59, 82.55, 83.09, 85.54), strict=True)),
    "13CG": dict(zip(SUPERVISED, (76.55, 76.73, 77.73, 79.86), strict=True)),
}
SCITECH = {"SciTech": dict(zip(UNSUPERVISED, (67.37, 68.24, 69.22, 73.59), strict=True))}


def main() -> None:
    print_ablation("Span F1 with target labels", SUPERVISED, BIOMEDICAL)
    print_ablation("Span F1 without target labels", UNSUPERVISED, SCITECH)
    ends = {label: UNSUPERVISED[label] for label in ("source only", "full")}
    title = "The same, with the test sentences as raw text too"
    print_ablation(title, ends, {"SciTech, transductive": {}})


if __name__ == "__main__":
    launch(__spec__)
