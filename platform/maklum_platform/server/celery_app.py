"""The Celery application. Importing this module makes it the default, which the services send tasks to."""

from celery import Celery
from django.conf import settings

app = Celery("maklum", include=["maklum_arena.worker.tasks"], fixups=[])
app.set_default()
app.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    # A late acknowledgement stops a busy worker from reserving a message that an idle one could take.
    task_acks_late=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    broker_connection_max_retries=None,
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 10, "max_retries": 0},
    )
else:
    app.conf.update(broker_url="django://database", broker_transport="maklum_platform.server.broker:Transport")
