"""The reference of `pages`: a Django site with no middleware and one empty view, behind each kind of handler."""

from django.conf import settings
from django.core.asgi import get_asgi_application
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path

from maklum_platform.server.gateway import DjangoGateway

settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"])
urlpatterns = [path("", lambda _request: HttpResponse(headers={"Content-Length": "0"}))]

wsgi_handler = get_wsgi_application()
asgi_handler = get_asgi_application()
gateway = DjangoGateway().serve_request
