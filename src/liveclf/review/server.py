"""Serve a study to one person on this computer, and to nobody else."""

import logging
import secrets
import socket
import threading
from typing import Any

import flask
import waitress.server
from waitress import wasyncore
from werkzeug.wrappers import Response

from liveclf.errors import LiveclfError
from liveclf.review.routes import routes
from liveclf.review.study import Study

LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST_BYTES = 16_000
_THREADS = 6  # as many as a browser opens connections
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # keeps people's speech out of the browser's disk cache
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = "Open the whole address that liveclf review printed in the terminal.\n"


def make_app(study: Study, token: str, ticket: str) -> flask.Flask:
    """Every path starts with the token. A cookie would also go to other programs' ports.

    The path of `ticket` leads to the token's, once.
    """
    app = flask.Flask(__name__, static_folder=None)
    # Any other name means that a web site has pointed its own name at this computer.
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST_BYTES
    app.register_blueprint(routes(study), url_prefix=f"/{token}")
    unused = threading.Lock()

    @app.before_request
    def guard() -> Response | None:
        flask.request.host  # noqa: B018 (raises for a host that is not trusted)
        given = flask.request.path.split("/")[1].encode()
        if secrets.compare_digest(given, token.encode()):
            return None
        if secrets.compare_digest(given, ticket.encode()) and unused.acquire(blocking=False):
            return flask.redirect(f"/{token}/")
        return Response(_REFUSAL, 403)

    @app.after_request
    def restrict(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    return app


class Server:
    """Answers on other threads from the moment it is made. Port 0 takes any free one."""

    def __init__(self, study: Study, port: int = 0) -> None:
        try:
            listening = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise LiveclfError(
                f"Port {port} cannot be used: {error.strerror}. Give another --port, or none."
            ) from None
        token = secrets.token_urlsafe()
        ticket = secrets.token_urlsafe()
        root = f"http://{LOOPBACK}:{listening.getsockname()[1]}"
        self.url = f"{root}/{token}/"
        self.single_use_url = f"{root}/{ticket}"
        """For a browser's command line, which other users of this computer can read."""
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no fault
        self._channels: dict[int, Any] = {}
        server = waitress.server.create_server(
            make_app(study, token, ticket),
            map=self._channels,
            sockets=[listening],
            threads=_THREADS,
            max_request_body_size=_LARGEST_REQUEST_BYTES,
        )
        assert isinstance(server, waitress.server.BaseWSGIServer)  # as for any single socket
        self._server = server
        self._thread = threading.Thread(target=server.run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Lets the requests in hand finish, and then hangs up."""
        self._server.task_dispatcher.shutdown()
        # On the loop's own thread, which ends when it has no channel left.
        trigger: Any = self._server.trigger  # its stub says int
        trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
        self._thread.join()
