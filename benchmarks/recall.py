"""Recall against requests on the test web, for every strategy and both discriminators."""

import argparse
import json
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from matplotlib import pyplot, rcParams
from testweb import NETWORK, fresh_geosearch, serving

BUDGET = 10_000
VARIANTS = {
    "focused, linear": ("focused", "linear"),
    "focused, recurrent": ("focused", "recurrent"),
    "hybrid": ("hybrid", "linear"),
    "dfs": ("dfs", "linear"),
    "bfs": ("bfs", "linear"),
}
ALPHABETS = ["abcdefghiklmnoprstuvz", "абвгдежзиклмнопрст", "αβγδεζηθικλμ", "".join(map(chr, range(0x6000, 0x6100)))]
TOPICS = {"geo": 14, "gate": 5, "office": 12, "other": 12, "vague": 4, "filler": 12}


def invented_words(seed):
    """Four languages that no vocabulary can know, in the form of the test web's own word file."""
    choose = random.Random(seed)

    def word(alphabet):
        length = choose.randint(2, 4) if len(alphabet) > 100 else choose.randint(4, 9)
        return "".join(choose.choices(alphabet, k=length))

    return {
        f"invented-{number}": {topic: [word(alphabet) for _ in range(count)] for topic, count in TOPICS.items()}
        | {"next": word(alphabet)}
        for number, alphabet in enumerate(ALPHABETS)
    }


def recall_curve(folder, options, strategy, discriminator):
    with serving(folder, *options) as web, fresh_geosearch(discriminator=discriminator) as run:
        run("crawl", *web.seeds, "--strategy", strategy, "--max-requests", BUDGET, *NETWORK)
        truth = web.ask("/truth")
    found = truth["confirmed_at"].values()
    curve = {n: sum(at <= n for at in found) / len(truth["services"]) for n in range(0, BUDGET + 1, 100)}
    return curve, truth["counts"]


def plot(curves, file):
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "recall"})
    figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    for name, curve in curves.items():
        axes.plot(list(curve), list(curve.values()), label=name)
    axes.set(xlabel="requests", ylabel="share of the services found", xlim=(0, BUDGET), ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")
    figure.savefig(file, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("testweb", type=Path, help="the test web's folder")
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--invented-words", action="store_true")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    args = parser.parse_args()
    with tempfile.NamedTemporaryFile("w") as words, ThreadPoolExecutor(2) as pool:
        print(json.dumps(invented_words(args.seed)), file=words, flush=True)
        options = ["--seed", args.seed, *(["--words", words.name] if args.invented_words else [])]
        results = list(pool.map(lambda name: recall_curve(args.testweb, options, *VARIANTS[name]), args.variants))
    for name, (curve, counts) in zip(args.variants, results, strict=True):
        print(f"{name:20} at 5,000: {curve[5000]:.3f}  at 10,000: {curve[BUDGET]:.3f}  {counts}")
    if args.plot:
        plot({name: curve for name, (curve, _) in zip(args.variants, results, strict=True)}, args.plot)


if __name__ == "__main__":
    main()
