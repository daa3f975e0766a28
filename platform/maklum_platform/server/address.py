"""The server's listen address and the site's public URL."""

import errno
import ipaddress
import socket

import psutil
from django.conf import settings

_URL_FILENAME = "address"


def is_loopback(host: str) -> bool:
    return host in ("localhost", "127.0.0.1", "::1")


def prepare_listen_address(host: str, port: int) -> tuple[str, str]:
    """Return the IP address to listen on and the site's URL, and save the URL in the data directory.

    Raise OSError if `host` and `port` cannot be bound.
    """
    try:
        family, _, _, _, socket_address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        # Bind once as a test, because Granian would silently share the port with another site.
        socket.create_server(socket_address, family=family).close()
    except OSError as error:
        hint = " Stop the process that uses it, or change --port." if error.errno == errno.EADDRINUSE else ""
        raise OSError(f"Cannot listen on {host} port {port}: {error.strerror}.{hint}") from None
    listen_ip = str(socket_address[0])
    url_host = "127.0.0.1" if ipaddress.ip_address(listen_ip).is_unspecified else host
    url = settings.PUBLIC_URL or f"http://{f'[{url_host}]' if ':' in url_host else url_host}:{port}"
    (settings.DATA_DIRECTORY / _URL_FILENAME).write_text(url)
    return listen_ip, url


def read_last_url() -> str:
    """Return the site's URL as of its last start, for links that are generated while it may be stopped."""
    url_path = settings.DATA_DIRECTORY / _URL_FILENAME
    return settings.PUBLIC_URL or (url_path.read_text() if url_path.exists() else "http://127.0.0.1:8000")


def list_network_addresses() -> list[str]:
    """Return this host's IPv4 addresses, except those of loopback and container interfaces."""
    return [
        address.address
        for interface_name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if address.family == socket.AF_INET and not interface_name.startswith(("lo", "docker", "br-", "veth"))
    ]
