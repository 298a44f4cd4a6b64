"""Both BiLSTMs with their default inputs and budgets, on one seed, beside ``make_tagger()``."""

import skda
from experiments import crossdomain, twitter
from experiments.harness import cached, launch, print_table
from experiments.neural_ablation import chosen, scores
from experiments.neural_conditions import CONDITIONS, SIZES, rows_of, target_part

SIZE = SIZES["full"]
TPANN = (twitter.NEITHER, twitter.DEFAULT)
GENERATED = (crossdomain.TAGGER.but(raw_tokens=0), crossdomain.TAGGER)
RUNS = {"Ritter, labelled": TPANN, "speech": TPANN, "13PC": GENERATED, "SciTech": GENERATED}


@cached
def default_score(name: str) -> float:
    condition = CONDITIONS[name]
    X, y, domains = rows_of(condition, SIZE, 0)
    model = skda.make_tagger().fit(X, y, sample_domain=domains)
    return 100 * model.score(*target_part(condition, condition.test))


def main() -> None:
    rows = []
    for name in chosen(list(RUNS)):
        methods = [method.but(plain_inputs=False) for method in RUNS[name]]
        found = [scores(name, method, SIZE, "test", range(1))[0] for method in methods]
        rows.append([name, methods[0].kind, *found, default_score(name)])
    header = ["Target", "Tagger", "No loss on raw text", "As by default", "make_tagger"]
    print_table("Token accuracy or span F1", header, rows)


if __name__ == "__main__":
    launch(__spec__)
