"""Time every interface, beside PocketSphinx where that does the same job. Linux only."""

import argparse
import tempfile
from pathlib import Path

import files
import live
import stages
from common import Inputs

PARTS = {
    "replay": files.replay,
    "clips": files.clips,
    "hours": files.hours,
    "commands": files.commands,
    "api": files.api,
    "listen": live.listen,
    "delay": live.delay,
    "endurance": live.endurance,
    "stages": stages.stages,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="the folder of development sets")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        inputs = Inputs(args.speech.resolve(), Path(work))
        for part in args.only:
            print(f"\n{part}", flush=True)
            PARTS[part](inputs)


if __name__ == "__main__":
    main()
