"""What holds for every page: its headers, the refusal of other sites' forms, and errors as HTML."""

import logging
import re
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.routing import Match
from starlette.types import Scope

from talekeeper.errors import InvalidInputError, LimitError, NotFoundError, TalekeeperError
from talekeeper.server.errors import ForbiddenError, UnauthorizedError, response_to, status_of
from talekeeper.server.guard import MAX_BODY_BYTES
from talekeeper.server.pages.live import UnchangedError
from talekeeper.server.pages.rendering import is_from_script, rendered
from talekeeper.server.pages.visit import Visit

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Not "no-referrer": under that, browsers send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # What is erased, or was shown under another token, must not live on in a cache.
    "Cache-Control": "no-store",
}
_THE_PROXYS = re.compile(rb"/c/.+/v1(/|$)")
_OUR_FAULT = "This is a fault in Talekeeper. The server's log has the details."
_log = logging.getLogger(__name__)


class PageRoute(APIRoute):
    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        # Our links encode the slashes in a name, so even "saga/v1" has its pages.
        if _THE_PROXYS.match(scope.get("raw_path", b"")):
            return Match.NONE, {}
        return super().matches(scope)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            try:
                _require_own_site(request)
                response = await handle(request)
            except UnchangedError:
                response = Response(status_code=304)
            except RequestValidationError as error:
                response = await run_in_threadpool(_failed, request, _malformed(error))
            except TalekeeperError as error:
                response = await run_in_threadpool(_failed, request, error)
            except HTTPException as error:  # A body that is too large, or is not a form.
                kind = LimitError if error.status_code == 413 else InvalidInputError
                response = await run_in_threadpool(_failed, request, kind(error.detail))
            except Exception:
                _log.exception("The page %s failed.", request.url.path)
                response = await run_in_threadpool(_failed, request, TalekeeperError(_OUR_FAULT))
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return answer


def page_router() -> APIRouter:
    # A ledger grows up to threefold when a form encodes it. The library holds it to its own limit.
    limits: Any = {"max_part_size": MAX_BODY_BYTES}
    return APIRouter(route_class=PageRoute, include_in_schema=False, form_limits=limits)


def _require_own_site(request: Request) -> None:
    """Stricter than the server's guard: a site that may call the API may still not use the
    visitor's sign-in. Every browser sends one of these headers with a form."""
    if request.method in ("GET", "HEAD"):
        return
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    host = request.headers.get("host", "").lower()
    is_own_origin = origin is None or origin.lower() in (f"http://{host}", f"https://{host}")
    if site not in (None, "same-origin") or not is_own_origin:
        raise ForbiddenError("That form came from another site, so nothing was changed.")


def _malformed(error: RequestValidationError) -> TalekeeperError:
    faults = (f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
    return InvalidInputError(f"The address or the form is not right. {'; '.join(faults)}.")


def _failed(request: Request, error: TalekeeperError) -> Response:
    status = status_of(error)
    if request.method == "POST" and is_from_script(request):
        return response_to(error)
    if isinstance(error, UnauthorizedError):
        return rendered(request, "sign_in.html", status, problem=None)
    visit: Visit | None = getattr(request.state, "visit", None)
    message = str(error)
    if visit and not visit.is_gm and isinstance(error, NotFoundError):
        # The library's own message may suggest names, or tell a secret from a mistake.
        message = f"{visit.viewer} knows of no such thing."
    # The frame round a campaign's views reads the store, which may be what failed.
    frame = visit if status < 500 else None
    return rendered(request, "error.html", status, visit=frame, view="", message=message)
