"""One epoch of flair's BiLSTM-CRF. It runs alone, in an environment that has flair.

Standard input is JSON: sentences, tags, and whether to read letters. It prints the seconds.
"""

import json
import random
import sys
import time

import flair
import torch
from flair.data import Dictionary, Sentence
from flair.embeddings import CharacterEmbeddings, OneHotEmbeddings, StackedEmbeddings
from flair.models import SequenceTagger
from flair.training_utils import store_embeddings


def dictionary(items: set[str], add_unk: bool = True) -> Dictionary:
    result = Dictionary(add_unk)
    for item in sorted(items):
        result.add_item(item)
    return result


def main() -> None:
    X, y, letters = json.load(sys.stdin)
    y = [[tag.replace("-", "_") for tag in row] for row in y]  # or flair would want spans
    flair.device = torch.device("cpu")
    sentences = [Sentence(words) for words in X]
    for sentence, tags in zip(sentences, y, strict=True):
        for token, tag in zip(sentence, tags, strict=True):
            token.add_label("tag", tag)
    words = {word for row in X for word in row}
    parts = [OneHotEmbeddings(dictionary(words), embedding_length=100)]
    if letters:
        parts.append(CharacterEmbeddings(dictionary(set("".join(words)))))
    tags = dictionary({tag for row in y for tag in row}, add_unk=False)
    tagger = SequenceTagger(
        StackedEmbeddings(parts), tags, "tag", hidden_size=100, reproject_embeddings=False
    )
    optimizer = torch.optim.AdamW(tagger.parameters(), fused=True)
    random.Random(0).shuffle(sentences)
    start = time.perf_counter()
    for first in range(0, len(sentences), 32):
        batch = sentences[first : first + 32]
        optimizer.zero_grad()
        tagger.forward_loss(batch)[0].backward()
        torch.nn.utils.clip_grad_norm_(tagger.parameters(), 5.0)
        optimizer.step()
        store_embeddings(batch, "none")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
