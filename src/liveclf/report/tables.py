"""Write a study's three tables."""

from pathlib import Path

from liveclf.errors import LiveclfError
from liveclf.report.measures import summary_rows
from liveclf.report.study import Study
from liveclf.storage.text import table_text, write_whole

_FIRST = "recording speaker block block_register status"
_COLUMNS = {
    "words.tsv": f"""{_FIRST} corrected onset duration word form voice utterance confidence
        register register_p error_p error f0_median_hz intensity_db vowel vowel_duration f1_hz
        f2_hz unmeasured""",
    "utterances.tsv": f"""{_FIRST} corrected onset duration utterance voice register register_p
        f0_median_hz f0_range_st f0_movement_st_per_s intensity_db phones_per_s spoken_words
        text""",
    "summary.tsv": f"""{_FIRST} minutes speaking_s utterances words tokens tokens_checked
        tokens_per_minute utterance_duration f0_median_hz f0_range_st phones_per_s word_duration
        word_f0_median_hz vowel_space_hz2 vowel_space_vowels left_out_s left_out_tokens
        spoken_words words_per_minute words_per_speaking_minute words_per_utterance""",
}
_HEADING = _FIRST.replace(" ", "\t").encode()


def check_free(out: Path) -> None:
    """Earlier tables are replaced, but a word list may well be called words.tsv too."""
    if out.exists() and not out.is_dir():
        raise LiveclfError(f"{out} is a file. Give --tables a folder.")
    for path in (out / name for name in _COLUMNS):
        if path.exists():
            with path.open("rb") as old:
                if old.read(len(_HEADING)) != _HEADING:
                    raise LiveclfError(
                        f"{path} exists and is not a table from liveclf. "
                        "Give --tables another folder."
                    )


def write_tables(study: Study, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    tables = (study.word_rows, study.utterance_rows, summary_rows(study.cells))
    for (name, columns), rows in zip(_COLUMNS.items(), tables, strict=True):
        write_whole(out / name, table_text(columns.split(), rows, "\t", "n/a"))
