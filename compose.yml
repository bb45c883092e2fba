# One replica on SQLite. `docker compose logs` shows the set-up link. See docs/operations.md.
services:
  alibi:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - "127.0.0.1:3000:3000"
    volumes:
      - data:/data
    environment:
      # Each is passed on if it is set in your shell or in .env.
      - ALIBI_BUILDBOT_URL
      - ALIBI_DATABASE_URL
      - ALIBI_MODE
      - ALIBI_OPERATOR_TOKEN

volumes:
  data:
