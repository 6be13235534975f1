"""What the page can ask for. Times are in seconds, and edits are as `edits.json` holds them."""

from pathlib import Path
from typing import Annotated, Any

import flask
import msgspec

from liveclf.errors import LiveclfError, explain
from liveclf.recording.edits import Edit
from liveclf.review import finder, tiles
from liveclf.review.items import TICK_SECONDS
from liveclf.review.records import Record
from liveclf.review.sitting import Sitting
from liveclf.review.study import Study
from liveclf.storage.checked import DAMAGE, restore
from liveclf.storage.text import printable

_STATIC = Path(__file__).parent / "static"
# Windows takes these from its registry, where a script is often plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_Step = Annotated[list[Edit], msgspec.Meta(min_length=1)]


def _json(value: object, status: int = 200) -> flask.Response:
    return flask.Response(msgspec.json.encode(value), status, mimetype="application/json")


def _body(kind: Any) -> Any:
    try:
        return restore(kind, msgspec.json.decode(flask.request.get_data()))
    except DAMAGE as error:
        raise LiveclfError(f"That cannot be understood ({error}). Load the page again.") from None


def _view(sitting: Sitting, outcome: Record | None = None) -> flask.Response:
    view = sitting.view(flask.request.args.get("revision", 0, int))
    return _json(view | (outcome or {}))


def routes(study: Study) -> flask.Blueprint:
    page = flask.Blueprint("review", __name__)

    @page.errorhandler(LiveclfError)
    @page.errorhandler(OSError)
    def refuse(error: Exception) -> flask.Response:
        return _json({"error": printable(explain(error))}, 409)

    @page.get("/")
    @page.get("/<name>")
    def file(name: str = "index.html") -> flask.Response:
        return flask.send_from_directory(_STATIC, name, mimetype=_TYPES.get(Path(name).suffix))

    @page.get("/study")
    def overview() -> flask.Response:
        return _json(
            {
                "names": study.names,
                "progress": study.progress,
                "resume_at": study.resume_at(),
                "tiles": tiles.SHAPE,
                "tick_seconds": TICK_SECONDS,
                "search_seconds": finder.LONGEST_SECONDS,
            }
        )

    @page.get("/<int:number>/changes")
    def changes(number: int) -> flask.Response:
        with study.sitting(number) as sitting:
            sitting.follow()
            return _view(sitting)

    @page.post("/<int:number>/edits")
    def edit(number: int) -> flask.Response:
        edits = _body(_Step)
        with study.sitting(number) as sitting:
            sitting.apply(edits)
            return _view(sitting)

    @page.post("/<int:number>/undo")
    def undo(number: int) -> flask.Response:
        with study.sitting(number) as sitting:
            return _view(sitting, sitting.undo())

    @page.post("/<int:number>/redo")
    def redo(number: int) -> flask.Response:
        with study.sitting(number) as sitting:
            return _view(sitting, sitting.redo())

    @page.post("/<int:number>/checked")
    def mark(number: int) -> flask.Response:
        checked = _body(bool)
        with study.sitting(number) as sitting:
            sitting.set_checked(checked)
            return _view(sitting)

    @page.post("/<int:number>/find")
    def find(number: int) -> flask.Response:
        start, end, label = _body(tuple[float, float, str])
        with study.sitting(number) as sitting:
            return _view(sitting, {"found": sitting.find(label, start, end)})

    @page.get("/<int:number>/sound/<int(max=1000000):tile>")
    def sound(number: int, tile: int) -> flask.Response:
        content = tiles.sound_tile(study.audio(number), tile)
        return flask.Response(content, mimetype="application/octet-stream")

    @page.get("/<int:number>/picture/<int(max=1000000):tile>")
    def picture(number: int, tile: int) -> flask.Response:
        return _json(tiles.picture_tile(study.audio(number), tile))

    return page
