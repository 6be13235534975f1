"""Fit the heads to an exported CNN, and write them into its card."""

import argparse
from pathlib import Path

from liveclf.acoustic.model import Model
from training import card as cards
from training.heads.confidence import fit_confidence
from training.heads.errors import fit_errors
from training.heads.register import fit_register


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("speech", type=Path, help="the development sets, each with a clips.csv")
    parser.add_argument("--model", type=Path, default=Path("models"))
    parser.add_argument("--only", choices=("confidence", "errors", "register"))
    args = parser.parse_args()
    model, card = Model.load(args.model), cards.read(args.model)
    fitters = {
        "confidence": lambda: {"confidence": fit_confidence(model, args.speech)},
        "errors": lambda: fit_errors(model, args.corpora, args.speech),
        "register": lambda: fit_register(model, args.speech),
    }
    for task in [args.only] if args.only else fitters:
        for name, head in fitters[task]().items():
            card["heads"][name] = {
                "inputs": head.inputs,
                "layers": [layer.tolist() for layer in head.layers],
            }
        cards.write(args.model, card)


if __name__ == "__main__":
    main()
