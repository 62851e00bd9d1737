# How a connection is known to be to a database: by a URL among the secrets, the port, the program that listens or
# connects, or the name of a unix socket.
postgres:
  schemes: [postgres, postgresql, cockroachdb]
  ports: [5432, 5433, 6432, 6543, 26257]
  servers: [postgres, postmaster, pgbouncer, pgpool]
  clients: [psql, dropdb, pg_restore]
  sockets: [.s.PGSQL.*]
mysql:
  schemes: [mysql, mysql2, mariadb]
  ports: [3306, 3307]
  servers: [mysqld, mariadbd]
  clients: [mysql, mariadb, mysqladmin, mariadb-admin]
  sockets: [mysql.sock, mysqld.sock]
redis:
  schemes: [redis, rediss, valkey, valkeys]
  ports: [6379, 6380]
  servers: [redis-server, valkey-server, keydb-server, dragonfly]
  clients: [redis-cli, valkey-cli, keydb-cli]
  sockets: [redis.sock, redis-server.sock]
