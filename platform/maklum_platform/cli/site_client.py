"""The API client of the logged-in user. Converts transport and HTTP errors to `CommandError`."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import httpx

from maklum_engine.record import Json
from maklum_platform.cli.credentials import Credentials
from maklum_platform.cli.terminal import CommandError

_REQUEST_TIMEOUT_SECONDS = 30
_INITIAL_POLL_INTERVAL_SECONDS, _MAX_POLL_INTERVAL_SECONDS = 0.1, 3.0
_MAX_OUTAGE_SECONDS = 30


class UnreachableError(CommandError):
    """A connection error or a 5xx response. It may be transient, as during a restart."""


class SiteClient:
    def __init__(self, credentials: Credentials) -> None:
        self.site_url = credentials.site_url
        # Redirects are not followed: the token must not be sent to another host.
        self._http = httpx.Client(
            base_url=f"{credentials.site_url}/api/v1/",
            headers={"Authorization": f"Bearer {credentials.token}"},
            timeout=_REQUEST_TIMEOUT_SECONDS,
            follow_redirects=False,
        )

    def close(self) -> None:
        self._http.close()

    def send_request(self, method: str, path: str, **request_options: Any) -> tuple[int, Json]:
        try:
            response = self._http.request(method, path, **request_options)
        except httpx.RequestError as error:
            raise UnreachableError(f"{self.site_url} cannot be reached: {str(error) or type(error).__name__}") from None
        status = response.status_code
        if response.is_server_error:
            raise UnreachableError(f"{self.site_url} returned a server error (HTTP {status}). Try again later.")
        if response.has_redirect_location:
            redirect_url = response.headers["location"].partition("/api/v1/")[0]
            raise CommandError(f"{self.site_url} redirects to {redirect_url}. If that is the site, log in there.")
        try:
            body = response.json()
        except ValueError:
            body = None
        if status == httpx.codes.UNAUTHORIZED:
            detail = f" {body['detail']}" if isinstance(body, dict) and "detail" in body else ""
            raise CommandError(
                f"{self.site_url} does not accept this token.{detail}\n"
                f"Create one at {self.site_url}/account/tokens/ and run `maklum login {self.site_url}`."
            )
        if status == httpx.codes.REQUEST_ENTITY_TOO_LARGE and not body:
            raise CommandError(f"The upload is too large for the proxy in front of {self.site_url} (HTTP 413).")
        if not isinstance(body, dict):
            raise CommandError(
                f"{self.site_url} is not a Mak Lum site: the response is not a JSON object (HTTP {status})."
            )
        if response.is_error:
            raise CommandError(str(body.get("detail", f"HTTP {status}")))
        return status, body

    def fetch_json(self, path: str) -> Json:
        return self.send_request("GET", path)[1]

    def fetch_username(self) -> str:
        if name := self.fetch_json("me").get("username"):
            return str(name)
        raise CommandError(f"{self.site_url} is not a Mak Lum site: the response has no username.")

    def iterate_items(self, path: str, **filters: str) -> Iterator[Json]:
        """Yield the items of every page. Only the query of each `next` URL is used, as it may name another host."""
        query = httpx.QueryParams(filters)
        while True:
            _, page = self.send_request("GET", path, params=query)
            yield from page["items"]
            if not page["next"]:
                return
            query = httpx.URL(page["next"]).params

    def poll_resource(self, path: str, predicate: Callable[[Json], object], deadline: float = float("inf")) -> Json:
        """Fetch `path` until `predicate` accepts the body or `time.monotonic()` reaches `deadline`.

        Retry an `UnreachableError` for up to `_MAX_OUTAGE_SECONDS`, since the site may be restarting.
        """
        interval, last_response_time = _INITIAL_POLL_INTERVAL_SECONDS, time.monotonic()
        while True:
            try:
                resource = self.fetch_json(path)
                last_response_time = time.monotonic()
                if predicate(resource) or last_response_time >= deadline:
                    return resource
            except UnreachableError:
                if time.monotonic() > min(last_response_time + _MAX_OUTAGE_SECONDS, deadline):
                    raise
            time.sleep(interval)
            interval = min(interval * 1.2, _MAX_POLL_INTERVAL_SECONDS)
