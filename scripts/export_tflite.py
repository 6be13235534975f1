"""Write a part of the model to `models/`, from what training left in the work folder.

Nothing is written unless the TFLite model agrees with torch on the demo recording. The cards'
heads, thresholds and notes are kept; `python -m training.heads.fit` refits the heads.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]))

from training.checker.export import export_checker, export_whisper
from training.cnn.export import export_cnn

PARTS = {"cnn": export_cnn, "whisper": export_whisper, "checker": export_checker}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS, help="whisper is the checker's frozen part")
    parser.add_argument("work", type=Path)
    parser.add_argument("--out", type=Path, default=ROOT / "models", help="a copy of models/")
    args = parser.parse_args()
    try:
        worst = PARTS[args.part](args.work, args.out)
    except ValueError as error:
        sys.exit(f"{error} Nothing was written.")
    print(f"Wrote the {args.part} to {args.out}; it is within {worst:.4f} of torch.")


if __name__ == "__main__":
    main()
