"""Tables in the encodings and workbooks that spreadsheets save."""

import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from liveclf.errors import UsageError
from liveclf.lexicon.wordlist import load_words
from liveclf.storage import sheets, tables

RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def cell(place, value):
    if isinstance(value, int):
        return f'<c r="{place}"><v>{value}</v></c>'
    if value.startswith("#"):
        return f'<c r="{place}" t="e"><v>{value}</v></c>'
    return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'


def workbook(**named_cells):
    """The least that makes an .xlsx. Each sheet is its values by their places, such as A1."""
    listed = links = ""
    with zipfile.ZipFile("book.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        for name, cells in named_cells.items():
            state = "hidden" if name == "hidden" else "visible"
            listed += f'<sheet name="{name}" state="{state}" r:id="{name}"/>'
            links += f'<Relationship Id="{name}" Type="{RELATION}/worksheet" '
            links += f'Target="worksheets/{name}.xml"/>'
            row = "".join(cell(*item) for item in cells.items())
            sheet = f"<worksheet><sheetData><row>{row}</row></sheetData></worksheet>"
            book.writestr(f"xl/worksheets/{name}.xml", sheet)
        main = f'<Relationship Id="a" Type="{RELATION}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{RELATION}"><sheets>{listed}</sheets></workbook>',
        )
    return Path("book.xlsx")


def words_in(path):
    return [target.word for target in load_words(path).targets]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("text", ["café\r\ndon’t\r\n", "word\tnotes\r\ncafé\t€\r\ndon’t\t\r\n"])
def test_each_of_excels_encodings_gives_the_same_words(text, encoding):
    Path("list.txt").write_bytes(text.encode(encoding))
    assert words_in("list.txt") == ["café", "don’t"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")) | st.text("é€ʃ;\n"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_unicode_text_is_never_taken_for_another_encoding(text, encoding):
    Path("any.txt").write_bytes(text.encode(encoding))
    assert sheets.read_text(Path("any.txt")) == text


@pytest.mark.parametrize("fenced", ["```csv\n{}```\n", "```\r\n{}```", "\n~~~~ text\n{}~~~~ \n"])
def test_a_table_that_was_copied_with_its_code_fence_reads_the_same(fenced):
    path = Path("table.csv")
    for text in ("ball\ncup\n", "word,notes\nball,a\ncup,b\n", '"word"\n"1" "ball"\n"2" "cup"\n'):
        path.write_bytes(fenced.format(text).encode())
        assert words_in(path) == ["ball", "cup"]
    path.write_bytes(fenced.format("file,text\na.wav,ball\n").encode())
    [(file, row)] = tables.read_clips(path, "text")
    assert file == Path("a.wav")
    assert path.read_text().splitlines()[row.line - 1] == "a.wav,ball"


def test_a_workbook_may_have_a_title_and_other_sheets():
    path = workbook(
        about={"A1": "Made in May"},
        hidden={"A1": "word", "A2": "old"},
        stimuli={"A1": "Toys", "B3": "Word", "C3": "pronunciation", "B4": "café", "B6": "ball"},
        empty={},
    )
    assert words_in(path) == ["café", "ball"]


def test_a_workbook_may_be_a_plain_list():
    assert words_in(workbook(one={"A1": "ball", "A2": "red cup"}, two={})) == ["ball", "red cup"]


def test_a_number_in_a_workbook_reads_as_it_is_shown():
    path = workbook(clips={"A1": "file", "B1": "speaker", "A3": "a.wav", "B3": 7})
    assert tables.read_clips(path, "speaker") == [
        (Path("a.wav"), tables.Row(3, {"file": "a.wav", "speaker": "7"}))
    ]


@pytest.mark.parametrize(
    ("named_cells", "message"),
    [
        ({"a": {"A1": "word", "A2": "ball"}, "b": {"A1": "word"}}, "the sheets 'a', 'b'"),
        ({"a": {"A1": "ball"}, "b": {"A1": "cup"}}, "Exactly one must have a column named 'word'"),
        ({"a": {"A1": "word", "A2": "ball", "A3": "#NAME?"}}, "Cannot use '#NAME"),
        ({"a": {"A1": "word", "XFD1048576": "ball"}}, "not a workbook that can be read"),
        ({"a": {}}, "empty"),
    ],
)
def test_a_workbook_that_is_unclear_is_refused(named_cells, message):
    with pytest.raises(UsageError, match=message):
        words_in(workbook(**named_cells))


def test_the_size_limit_holds_for_a_workbook_unpacked(monkeypatch):
    path = workbook(a={"A1": "ball" * 10_000})
    monkeypatch.setattr(sheets, "MAX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(UsageError, match="is over"):
        words_in(path)
