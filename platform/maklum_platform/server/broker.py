"""A Celery broker backed by one table of the site's database, used when REDIS_URL is not set."""

from queue import Empty
from typing import Any

from django.db import connection
from kombu.transport import virtual

from maklum_arena.models import BrokerMessage

_MESSAGE_EXISTS_SQL = f"SELECT 1 FROM {BrokerMessage._meta.db_table} WHERE queue = %s LIMIT 1"


class Channel(virtual.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        BrokerMessage.objects.create(queue=queue, body=message)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        while self._has_message(queue):
            message = BrokerMessage.objects.filter(queue=queue).first()
            if message and message.delete()[0]:
                return message.body
        raise Empty

    def _size(self, queue: str) -> int:
        return BrokerMessage.objects.filter(queue=queue).count()

    def _purge(self, queue: str) -> int:
        return BrokerMessage.objects.filter(queue=queue).delete()[0]

    def _has_message(self, queue: str) -> bool:
        # Idle workers poll with this query, and the ORM would use several times as much CPU.
        with connection.cursor() as cursor:
            cursor.execute(_MESSAGE_EXISTS_SQL, [queue])
            return cursor.fetchone() is not None


class Transport(virtual.Transport):
    Channel = Channel
    polling_interval = 0.1
    driver_type = driver_name = "django"
