"""Groups the subscribers that share a render into channels, and refreshes each channel after commits."""

import asyncio
import logging
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import batched

from django.db import DatabaseError, InterfaceError
from django.http import HttpResponse

from maklum_arena.events.access import find_changed_access
from maklum_platform.server.asgi_types import Response
from maklum_platform.server.gateway import DjangoGateway
from maklum_platform.server.streams.commits import watch_commits
from maklum_platform.server.streams.rendering import ANONYMOUS, Render, TopicAddress, convert_response, render_topic
from maklum_platform.server.streams.subscriber import Subscriber

_MIN_INTERVAL_SECONDS, _MAX_INTERVAL_SECONDS = 0.02, 0.3
"""A channel pauses after a refresh, longer after a costly one, which coalesces a burst of commits."""
_PAUSE_FACTOR = 3
_RETRY_SECONDS = 1.0
_HEAD_START_SECONDS = 5.0
"""A new channel is served as if it had waited this long, because its first subscriber may have no content."""
_CPU_SHARE, _CPU_BURST_SECONDS = 0.3, 0.25
"""Bound the share of one core that refreshes take from requests and matches."""
_DELIVERY_BATCH_SIZE = 100
_MAX_OPENING_COUNT = 2
"""Concurrent authorisations, so that a crowd that reconnects leaves threads for other requests."""

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class _Channel:
    audience: Hashable
    subscribers: dict[Subscriber, None] = field(default_factory=dict)
    render: Render | None = None
    commit_count: int = -1
    """The hub's count when the last refresh started, or -1 to force one."""
    ready_time: float = field(default_factory=lambda: time.monotonic() - _HEAD_START_SECONDS)

    @property
    def min_interval_seconds(self) -> float:
        return max(_MIN_INTERVAL_SECONDS, self.render.min_interval_seconds if self.render else 0)

    def get_urgency(self, now: float) -> float:
        """The subscribers' total wait, in intervals: single subscribers cannot delay a crowd, nor be starved by it."""
        return (now - self.ready_time) * len(self.subscribers) / max(_MAX_INTERVAL_SECONDS, self.min_interval_seconds)


class _RenderError(Exception):
    """A view returned a server error, which Django has logged."""


class StreamHub:
    def __init__(self, gateway: DjangoGateway) -> None:
        self.channels: dict[tuple[TopicAddress, Hashable], _Channel] = {}
        self._gateway = gateway
        self.commit_count = 0
        self._wakeup = asyncio.Event()
        self._cpu_debt_time = 0.0
        self._opening_slots = asyncio.Semaphore(_MAX_OPENING_COUNT)

    async def subscribe(self, subscriber: Subscriber) -> None:
        """`subscriber` receives the current content or a refusal, and then each change."""
        if not subscriber.request.credentials:
            return self._join_channel(subscriber, ANONYMOUS)
        async with self._opening_slots:
            result = await self._gateway.admit_request(render_topic, self._gateway, subscriber.request)
        return self._apply_result(subscriber, convert_response(result) if isinstance(result, HttpResponse) else result)

    def unsubscribe(self, subscriber: Subscriber) -> None:
        key = (subscriber.request.address, subscriber.audience)
        if channel := self.channels.get(key):
            channel.subscribers.pop(subscriber, None)
            if not channel.subscribers:
                del self.channels[key]
                self._wakeup.set()

    async def run(self) -> None:
        """With no subscriber, nothing reads the database."""
        while True:
            while not self.channels:
                self._wakeup.clear()
                await self._wakeup.wait()
            async with asyncio.TaskGroup() as tasks:
                watcher = tasks.create_task(watch_commits(self._count_commit))
                while self.channels:
                    await self._refresh_next_channel()
                watcher.cancel()

    def _count_commit(self) -> None:
        self.commit_count += 1
        self._wakeup.set()

    def _join_channel(self, subscriber: Subscriber, audience: Hashable) -> None:
        subscriber.audience = audience
        channel = self.channels.setdefault((subscriber.request.address, audience), _Channel(audience))
        channel.subscribers[subscriber] = None
        channel.commit_count = -1
        channel.ready_time = min(channel.ready_time, time.monotonic() + _MAX_INTERVAL_SECONDS)
        self._wakeup.set()

    def _apply_result(self, subscriber: Subscriber, result: Render | Response) -> None:
        """Apply the result of a render with `subscriber`'s own credentials."""
        if isinstance(result, Response):
            self.unsubscribe(subscriber)
            return subscriber.put_message(result)
        if subscriber.is_closed:
            return None
        if result.audience != subscriber.audience:
            self.unsubscribe(subscriber)
            if result.audience == ANONYMOUS:
                subscriber.request = subscriber.request._replace(credentials=())
            self._join_channel(subscriber, result.audience)
        channel = self.channels[subscriber.request.address, subscriber.audience]
        channel.render = channel.render or result
        subscriber.access = result.access
        return subscriber.put_render(result)

    async def _refresh_next_channel(self) -> None:
        self._wakeup.clear()
        now, wall_time = time.monotonic(), time.time()
        due_channels, wakeup_time = [], now + _RETRY_SECONDS
        for channel in self.channels.values():
            due_time = channel.ready_time
            if channel.render and channel.commit_count == self.commit_count:
                due_time = max(due_time, now + channel.render.trace.expires_at - wall_time)
            if due_time <= now:
                due_channels.append(channel)
            else:
                wakeup_time = min(wakeup_time, due_time)
        if not due_channels:
            with suppress(TimeoutError):
                async with asyncio.timeout(wakeup_time - now):
                    await self._wakeup.wait()
            return
        channel = max(due_channels, key=lambda channel: channel.get_urgency(now))
        try:
            await self._refresh_channel(channel)
            duration = time.monotonic() - now
            pause_seconds = min(_PAUSE_FACTOR * duration, _MAX_INTERVAL_SECONDS)
            if channel.commit_count >= 0:  # Otherwise a subscriber has joined meanwhile.
                pause_seconds = max(pause_seconds, channel.min_interval_seconds)
        except Exception as error:
            is_expected = isinstance(error, _RenderError | DatabaseError | InterfaceError)
            logger.warning("A live page could not be refreshed. Retrying: %s", error, exc_info=not is_expected)
            channel.commit_count, pause_seconds = -1, _RETRY_SECONDS
        channel.ready_time = time.monotonic() + pause_seconds
        await asyncio.sleep(self._cpu_debt_time - time.monotonic())

    async def _refresh_channel(self, channel: _Channel) -> None:
        channel.commit_count = self.commit_count
        # A later subscriber may already have newer content than this refresh yields. It forces the next one.
        subscribers, render = list(channel.subscribers), channel.render
        if render is None or not await self._run_metered(render.trace.is_current):
            render = channel.render = await self._render_channel(channel, subscribers)
        if render is None:
            return
        recipients = [subscriber for subscriber in subscribers if subscriber.revision != render.revision]
        if render.access and recipients:
            # After the render, so that content from after a revocation never reaches its user.
            accesses = {subscriber.access for subscriber in recipients if subscriber.access}
            changed_accesses = await self._run_metered(find_changed_access, accesses)
            outdated_subscribers = [subscriber for subscriber in recipients if subscriber.access in changed_accesses]
            for subscriber in outdated_subscribers:
                self._separate_subscriber(subscriber)
        for batch in batched(recipients, _DELIVERY_BATCH_SIZE, strict=False):
            for subscriber in batch:
                if subscriber in channel.subscribers:
                    subscriber.put_render(render)
            await asyncio.sleep(0)  # Requests are served between batches.

    async def _render_channel(self, channel: _Channel, subscribers: list[Subscriber]) -> Render | None:
        """Render with one subscriber's credentials. Returns None if that subscriber has left the audience."""
        subscriber = subscribers[0]
        result = await self._run_metered(render_topic, self._gateway, subscriber.request)
        if isinstance(result, Render) and result.audience == channel.audience:
            subscriber.access = result.access
            return result
        if isinstance(result, Response) and result.status >= 500 and subscriber.revision:
            raise _RenderError(f"status {result.status} from {subscriber.request.address.raw_path!r}")
        for affected_subscriber in subscribers if channel.audience == ANONYMOUS else [subscriber]:
            self._apply_result(affected_subscriber, result)
        return None

    def _separate_subscriber(self, subscriber: Subscriber) -> None:
        """Move `subscriber` to a channel of its own, whose render makes Django authorise it again."""
        self.unsubscribe(subscriber)
        if not subscriber.is_closed:
            self._join_channel(subscriber, ("unverified", subscriber.request.credentials))

    async def _run_metered[*Arguments, Result](
        self, function: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        def call_function() -> tuple[Result, float]:
            start_seconds = time.thread_time()
            return function(*arguments), time.thread_time() - start_seconds

        result, cpu_seconds = await self._gateway.run_in_thread(call_function)
        earliest_time = time.monotonic() - _CPU_BURST_SECONDS / _CPU_SHARE
        self._cpu_debt_time = max(self._cpu_debt_time, earliest_time) + cpu_seconds / _CPU_SHARE
        return result
