"""Sign-up and login requests."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from django.db import connection
from django.test import Client

from tests.samples import PASSWORD

NEW_PASSWORD = "a new long phrase"


def sign_up(username, client=None, **query):
    form = {"username": username, "password1": PASSWORD, "password2": PASSWORD}
    return (client or Client()).post("/accounts/signup/", form, query_params=query)


def log_in(username, password=PASSWORD, client=None):
    """The id of the account that was logged in, or None. The client is logged out again."""
    client = client or Client()
    client.post("/accounts/login/", {"login": username, "password": password})
    user_id = client.session.get("_auth_user_id")
    client.post("/accounts/logout/")
    return user_id and int(user_id)


def change_password(client, old_password=PASSWORD):
    form = {"oldpassword": old_password, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    return client.post("/accounts/password/", form)


def use_password_link(path, client):
    return client.post(client.get(path).url, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})


def map_concurrently(function, arguments):
    """Like `map`, but each call has its own thread and database connection."""

    def call_with_own_connection(argument):
        with closing(connection):
            return function(argument)

    with ThreadPoolExecutor(len(arguments)) as executor:
        return list(executor.map(call_with_own_connection, arguments))
