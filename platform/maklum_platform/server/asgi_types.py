"""The types of the ASGI protocol, and a complete response."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

type Scope = dict[str, Any]
type Message = dict[str, Any]
type Receive = Callable[[], Awaitable[Message]]
type Send = Callable[[Message], Awaitable[None]]
type Handler = Callable[[Scope, Receive, Send], Awaitable[None]]
type Headers = list[tuple[bytes, bytes]]


class Response(NamedTuple):
    status: int
    headers: Headers
    body: bytes = b""


async def send_response(send: Send, response: Response, *, more_body: bool = False) -> None:
    await send({"type": "http.response.start", "status": response.status, "headers": response.headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": more_body})


async def wait_for_disconnect(receive: Receive) -> None:
    """Granian's `send` raises no error after the client has left, so a stream must also await this."""
    while (await receive())["type"] != "http.disconnect":
        pass


def get_header(scope: Scope, name: bytes) -> bytes:
    """The values of the request header `name`, which is lowercase, joined into one. Empty if it is absent."""
    return (b"; " if name == b"cookie" else b",").join([value for key, value in scope["headers"] if key == name])
