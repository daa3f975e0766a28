from tests.sandbox.conftest import backend, get_shared_sandbox, isolated, open_test_sandbox

__all__ = ["backend", "get_shared_sandbox", "isolated", "open_test_sandbox"]
