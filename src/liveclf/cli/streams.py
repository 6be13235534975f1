"""Keep IPA and accents whole on their way through standard output and standard error."""

import codecs
import io
import json
import sys


def _as_json_escapes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end]).strip('"'), error.end


def set_encodings(as_json: bool) -> None:
    """UTF-8, whatever the system's code page is. JSON that a program reads is plain ASCII.

    PowerShell decodes whatever it redirects or pipes by the console's code page, also when that
    comes from another computer. Escapes such as \\u0283 mean the same in all of them.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if as_json and isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        codecs.register_error("json", _as_json_escapes)
        sys.stdout.reconfigure(encoding="ascii", errors="json")
