"""The bubblewrap backend: Linux namespaces around the host's own toolchains."""
