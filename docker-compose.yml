# A whole site on PostgreSQL and Redis. docs/operating.md explains the variables.
name: maklum

x-maklum: &maklum
  image: maklum-site
  pull_policy: never
  restart: unless-stopped
  environment: &environment
    DATABASE_URL_FILE: /secrets/database-url
    REDIS_URL_FILE: /secrets/redis-url
    MAKLUM_URL: ${MAKLUM_URL:-}

x-heartbeat: &heartbeat
  test: [CMD-SHELL, "find /tmp/alive -newermt '-60 seconds' | grep -q ."]
  interval: 10s

services:
  secrets:
    image: maklum-site
    pull_policy: build
    build:
      context: .
      args:
        BASE_IMAGE: ${BASE_IMAGE:-python:3.15-slim-trixie}
    command: ./make-secrets
    user: root
    network_mode: none
    volumes: [secrets:/secrets]

  database:
    image: ${POSTGRES_IMAGE:-postgres:18}
    restart: unless-stopped
    # Connections: 24 per web process, 3 for the scheduler, and per worker 2 plus 2 per slot.
    command: [postgres, -c, "max_connections=${POSTGRES_MAX_CONNECTIONS:-400}"]
    environment:
      POSTGRES_USER: maklum
      POSTGRES_PASSWORD_FILE: /secrets/database-password
    volumes: [database:/var/lib/postgresql, secrets:/secrets:ro]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=maklum]
      interval: 3s
      start_period: 1m

  redis:
    image: ${REDIS_IMAGE:-redis:8}
    restart: unless-stopped
    command: [redis-server, /secrets/redis.conf]
    volumes: [secrets:/secrets:ro]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD-SHELL, "REDISCLI_AUTH=$$(cat /secrets/redis-password) redis-cli ping | grep -q PONG"]
      interval: 3s

  site:
    <<: *maklum
    environment:
      <<: *environment
      MAKLUM_WEB_PROCESSES: ${MAKLUM_WEB_PROCESSES:-2}
      MAKLUM_OIDC_ISSUER: ${MAKLUM_OIDC_ISSUER:-}
      MAKLUM_OIDC_CLIENT_ID: ${MAKLUM_OIDC_CLIENT_ID:-}
      MAKLUM_OIDC_CLIENT_SECRET: ${MAKLUM_OIDC_CLIENT_SECRET:-}
      MAKLUM_OIDC_NAME: ${MAKLUM_OIDC_NAME:-}
    ports: ["${MAKLUM_LISTEN:-127.0.0.1:8000}:8000"]
    volumes: [data:/data, files:/files, secrets:/secrets:ro]
    depends_on:
      database: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 5s
      start_period: 5m

  scheduler:
    <<: *maklum
    command: [maklum, scheduler]
    environment:
      <<: *environment
      MAKLUM_ALIVE_FILE: /tmp/alive
    volumes: [files:/files, secrets:/secrets:ro]
    depends_on:
      site: { condition: service_healthy }
    healthcheck: *heartbeat

  worker:
    <<: *maklum
    command: [./start-worker, --slots, "${MAKLUM_SLOTS:-1}"]
    user: root # Only until it has joined the socket's group.
    pid: host # To read the bots' CPU clocks.
    cgroup: host # To read the bots' OOM counters on cgroup v2.
    environment:
      <<: *environment
      MAKLUM_ALIVE_FILE: /tmp/alive
      BOT_LANGUAGES: ${BOT_LANGUAGES:-}
      BOT_BASE_IMAGE: ${BOT_BASE_IMAGE:-}
    volumes:
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      - files:/files
      - secrets:/secrets:ro
    depends_on:
      site: { condition: service_healthy }
    healthcheck:
      <<: *heartbeat
      start_period: 30m # The first start builds the bot images.

volumes:
  data:
  database:
  files:
  secrets:
