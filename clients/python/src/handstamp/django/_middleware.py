"""What a session engine cannot do alone: answer 503, see who is logging in, and skip a save."""

from django.contrib.sessions import middleware
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers

from .._errors import HandstampError
from .._refusal import refusal
from ._store import SessionStore


class SessionMiddleware(middleware.SessionMiddleware):
    """Takes the place of Django's in `MIDDLEWARE`."""

    def process_request(self, request: HttpRequest) -> None:
        super().process_request(request)
        if not isinstance(request.session, SessionStore):
            raise ImproperlyConfigured('this middleware needs SESSION_ENGINE = "handstamp.django"')
        request.session._meta = request.META

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _response(error) if isinstance(error, HandstampError) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        session = request.session
        if not isinstance(session, SessionStore):
            return super().process_response(request, response)
        failure = session._failure
        if failure and response.status_code >= 500:
            # What other middleware raises is a 500 by the time that it gets here.
            return _response(failure) if response.status_code == 500 else response
        try:
            if session._is_late_read():
                patch_vary_headers(response, ["Cookie"])
                return response
            return super().process_response(request, response)
        except HandstampError as error:
            return _response(error)


def _response(error: HandstampError) -> HttpResponse:
    status, headers, body = refusal(error)
    return HttpResponse(body, status=status, headers=headers)
