"""The explorer's page and JSON API, and who may use them."""

import re
from collections.abc import Mapping
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from dt.models import Model
from dt.models.answers import UnknownTerm
from jobs.explorer import comparing, lookups, reviewing
from jobs.explorer.background import Pending
from jobs.explorer.shelf import Shelf
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import PathLike

# Any other name means that a web page has pointed its own domain at this machine, to read what is served here.
LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
MAX_BODY_BYTES = 1_000_000


def create_app(models: Mapping[str, Model], *, review: PathLike | None = None, warm_up: bool = False) -> Flask:
    """`review` is the only file that the app ever writes. With `warm_up`, models load before they are asked."""
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    table = None if review is None else reviewing.ReviewTable(review, models.values())
    shelf = app.extensions["shelf"] = Shelf(models, warm_up)
    for routes in (lookups.routes, comparing.routes, reviewing.routes_for(table)):
        app.register_blueprint(routes, url_prefix="/api")

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/setup")
    def setup() -> Any:
        return {"models": [served.abilities() for served in shelf.all()], "review": table and table.file.name}

    _guard(app)
    _explain_errors(app)
    return app


def _guard(app: Flask) -> None:
    @app.before_request
    def check_caller() -> None:
        host = request.headers.get("Host", "")
        if not LOCAL_HOST.fullmatch(host):
            abort(403, "The explorer answers only under the names localhost and 127.0.0.1.")
        # A browser names the page behind each POST, and no page can change that name.
        if request.method == "POST" and not (request.headers.get("Origin") == f"http://{host}" and request.is_json):
            abort(403, "Only the explorer's own page may send decisions.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _explain_errors(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Any:
        return {"error": error.description}, error.code

    @app.errorhandler(DtError)
    def failed(error: DtError) -> Any:
        if isinstance(error, UnknownTerm):
            return {"error": f"{error.term!r} {error.reason}.", "suggestions": error.suggestions}, 404
        return {"error": str(error)}, 400

    @app.errorhandler(Pending)
    def pending(_: Pending) -> Any:
        return {"pending": True}, 202
