"""The baseline of the spectators benchmark: an ASGI function that sends `POST /`'s body to every open `GET`."""

import asyncio

_queues = set()
_latest_body = b""


async def application(scope, receive, send):
    global _latest_body
    if scope["method"] == "POST":
        body, more_body = b"", True
        while more_body:
            message = await receive()
            body, more_body = body + message["body"], message["more_body"]
        _latest_body = body
        for queue in _queues:
            queue.put_nowait(body)
        await send({"type": "http.response.start", "status": 204, "headers": []})
        return await send({"type": "http.response.body"})
    _queues.add(queue := asyncio.Queue())
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]})
    await receive()
    disconnect = asyncio.ensure_future(receive())
    disconnect.add_done_callback(lambda _: queue.put_nowait(None))
    body = _latest_body
    while body:
        await send({"type": "http.response.body", "body": body, "more_body": True})
        body = await queue.get()
    return _queues.remove(queue)
