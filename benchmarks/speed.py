"""Time every interface, beside PocketSphinx and Whisper where they do the same job. Linux only."""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

import files
import live
import peers
import stages
from common import SIZES, Inputs

PARTS = {
    "peers": peers.peers,
    "replay": files.replay,
    "listen": live.listen,
    "delay": live.delay,
    "growth": files.growth,
    "commands": files.commands,
    "api": files.api,
    "stages": stages.stages,
}
ON_REQUEST = {"transcribe": files.transcribe, "endurance": live.endurance}


def write_into(page: Path, part: str, table: str) -> None:
    """Between the page's two comments that name the part."""
    marked = re.compile(f"(?<=<!-- {part} -->\n).*?(?=<!-- /{part} -->)", re.DOTALL)
    text, found = marked.subn(lambda _: f"{table}\n", page.read_text(encoding="utf-8"))
    if found:
        page.write_text(text, encoding="utf-8")
    else:
        print(f"warning: {page} has no place for {part}.", file=sys.stderr)


def main() -> None:
    parts = PARTS | ON_REQUEST
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="the folder of development sets")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(PARTS))
    parser.add_argument(
        "--size", choices=SIZES, default="short", help="tiny only shows that everything runs"
    )
    parser.add_argument("--folds", type=Path, help="as for talk.py; for the accuracy beside peers")
    parser.add_argument("--write", type=Path, help="a page to put the tables in: docs/speed.md")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        inputs = Inputs(args.speech.resolve(), Path(work), SIZES[args.size], args.folds)
        for part in args.only:
            began = time.perf_counter()
            table = parts[part](inputs)
            print(f"<!-- {part} -->\n{table}\n<!-- /{part} -->\n", flush=True)
            print(f"{part} took {time.perf_counter() - began:.0f} s.", file=sys.stderr)
            if args.write:
                write_into(args.write, part, table)


if __name__ == "__main__":
    main()
