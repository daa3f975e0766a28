# Substitutes for the public images, from Debian's packages, for a machine with no image registry.
FROM maklum-test-base AS python
RUN apt-get update && apt-get install -y --no-install-recommends passwd
# The host's certificates, in case its package mirror has one of its own.
COPY ca-certificates.crt /etc/ssl/certs/
ENV SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt PIP_CERT=/etc/ssl/certs/ca-certificates.crt

FROM maklum-test-base AS redis
RUN apt-get update && apt-get install -y --no-install-recommends redis-server postgresql-common \
    && echo "create_main_cluster = false" >/etc/postgresql-common/createcluster.conf

FROM redis AS postgres
RUN apt-get install -y --no-install-recommends postgresql && ln -s /usr/lib/postgresql/*/bin /opt/postgres
COPY start-postgres /
USER postgres
ENTRYPOINT ["/start-postgres"]
CMD ["postgres"]
