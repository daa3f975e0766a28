"""The password hasher."""

from django.contrib.auth.hashers import Argon2PasswordHasher


class Argon2Hasher(Argon2PasswordHasher):
    """Argon2id with OWASP's parameters. Django's 100 MB per hash is too much for many concurrent logins."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1
