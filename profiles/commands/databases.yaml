# Database clients. `client` says where each finds its statements and which database it names.
- programs: psql pgcli
  style: abbreviated
  options: >-
    -c|--command= -d|--dbname= -f|--file= -v|--set|--variable= -L|--log-file= -o|--output=
    -F|--field-separator= -P|--pset= -R|--record-separator= -T|--table-attr= -h|--host= -p|--port= -U|--username=
    -l|--list -V|--version
  unless: --list --version
  code: sql.clients.client
  server: --dbname|1 --port|$PGPORT --host|$PGHOST 5432
  client:
    language: postgres
    commands: --command
    files: --file
    database: --dbname|1|$PGDATABASE --host|$PGHOST
  rules:
    - id: sql-drop
      action: delete
      reason: it drops a table or a database
      alternative: rename it instead, or dump it first
      match:
        - sqlcmd -S db -Q 'drop table users'
        - cockroach sql -e 'drop database shop'
        - bq query --nouse_legacy_sql 'drop table shop.users'
        - npx wrangler d1 execute shop --remote --file wipe.sql
        - psql -c 'DROP TABLE users'
        - psql app -Atc 'select 1; drop table if exists a, public."B" cascade'
        - psql --command='DROP SCHEMA public CASCADE'
        - psql -h db -U admin -c '/* tidy */ drop database app'
        - psql -f wipe.sql app
        - psql shop_test -c 'drop database shop'
        - psql latest -c 'drop table users'
        - psql shop_test -c '\c shop' -c 'drop table users'
        - mysql shop_test -e 'drop table shop.users'
        - mysql shop_test -e 'use shop; drop table users'
        - psql -c 'create table if not exists users (a int); drop table users'
        - psql app < wipe.sql
        - cat wipe.sql | psql app
        - echo 'drop table users;' | psql app
        - "psql app <<SQL\nbegin;\ndrop table users;\ncommit;\nSQL"
        - "cat <<'SQL' | psql app\ndrop table users;\nSQL"
        - psql app <<< 'drop owned by bob'
        - psql -c '\i wipe.sql'
        - psql -c "do \$\$ begin execute 'drop table ' || 'users'; end \$\$"
        - mysql -uroot -psecret -e 'drop database shop'
        - mariadb shop -e '/*!40000 DROP TABLE orders */'
        - sqlite3 app.db 'drop table users'
        - sqlite3 app.db '.read wipe.sql'
        - sqlite3 -cmd 'drop table users' app.db .quit
        - duckdb app.duckdb -c 'create or replace table users as select 1'
        - docker exec -i db psql -U app -c 'drop table users'
        - docker compose exec -T db psql app < wipe.sql
        - kubectl exec db-0 -- mysql -e 'drop table orders'
        - ssh db "sudo -u postgres psql -c 'drop database app'"
        - npx prisma db execute --file wipe.sql
        - bq --project_id shop query 'drop table shop.users'
        - mysql --tee log_test shop -e 'drop table users'
        - litecli -e 'drop table users' app.db
        - litecli -D app.db -e 'drop table users'
        - clickhouse client -q 'drop table users'
        - clickhouse-client -f CSV < wipe.sql
        - cqlsh -e 'drop table shop.users'
        - sqlcmd --initial-query 'drop table users'
        - sqlcmd -Ufred < wipe.sql
        - trino --execute 'drop table users'
        - mycli -l log_test shop -e 'drop table users'
      no_match:
        - npx wrangler d1 execute shop --local --file wipe.sql
        - npx wrangler r2 object put a/b --remote --file wipe.sql
        - psql -c "select 'drop table x'"
        - psql -c 'select 1 -- drop table users'
        - psql -c 'select 1 /* a /* nested */ ; drop table users */'
        - psql -c 'select $$; drop table users$$'
        - psql -c 'select "drop" from "table"'
        - psql -c 'drop index users_email'
        - psql -c 'drop view recent'
        - psql -c 'create function f() returns void as $f$ begin drop table t; end $f$ language plpgsql'
        - psql -f report.sql
        - psql -f missing.sql
        - psql -c 'select 1' < wipe.sql
        - psql -l
        - psql shop_test -c 'truncate users'
        - psql postgres://db/test_shop -c 'drop table users'
        - psql -c 'drop database shop_test'
        - mysql -e "select 'it\\'s; drop table x'"
        - mysql -e 'drop temporary table scratch'
        - "mysql -e 'select 1 # ; drop table x'"
        - "sqlite3 :memory: 'create table t(a); drop table t'"
        - sqlite3 "$TMPDIR/test.db" 'drop table t'
        - sqlite3 -readonly app.db 'drop table t'
        - grep -c 'DROP TABLE' wipe.sql
        - cat wipe.sql
        - echo 'drop table users' > later.sql
        - pg_dump --clean app
        - mysql --protocol tcp shop_test -e 'drop table users'
        - clickhouse format -q 'drop table users'
        - mysql --prompt x shop_test -e 'drop table users'
    - id: sql-empty
      action: delete
      reason: it deletes every row of a table
      alternative: add a WHERE clause that names the rows
      match:
        - mysql -e 'truncate table orders'
        - psql -c 'TRUNCATE users, orders RESTART IDENTITY'
        - sqlite3 app.db 'delete from users'
        - psql -c 'delete from users where true'
        - psql -c 'delete from users where 1=1'
        - psql -c 'delete from users where id = id'
        - psql -c 'delete from users where id = 4 or 1 = 1'
        - psql -c 'delete from users -- where id = 4'
        - psql -c 'with gone as (delete from users returning *) select count(*) from gone where id > 0'
        - psql -c 'explain analyze delete from users'
        - psql -c "delete from $TABLE"
        - mysql shop --execute 'DELETE FROM `orders`;'
      no_match:
        - psql -c 'delete from jobs where id = 4'
        - psql -c 'delete from jobs where id = 4 or id = 5'
        - psql -c 'delete from jobs where 1=1 and done'
        - psql -c 'delete from jobs where done'
        - psql -c "delete from jobs where id in ($IDS)"
        - psql -c "delete from jobs where made < now() - interval '7 days'"
        - psql -c 'explain delete from users'
        - psql -c 'grant delete, truncate on users to app'
        - psql -c 'create table a (b int references c on delete cascade)'
        - mysql -e 'select truncate(1.23, 1)'
        - mysql -e 'delete from jobs limit 10'
        - sqlite3 app.db 'create trigger t after insert on a begin delete from b; delete from c; end;'
        - sqlite3 app.db .tables
    - id: sql-drop-column
      action: delete
      reason: it drops a column or a partition with its data
      alternative: rename it instead
      match: ["psql -c 'alter table users drop column email'", "mysql -e 'alter table logs drop partition p1'"]
      no_match:
        - psql -c 'alter table users drop constraint users_pk'
        - psql -c 'alter table users alter column email drop not null'
        - psql -c 'alter table users add column dropped_at date'
    - id: sql-unread
      action: delete
      reason: Stopline can't read these statements, so it can't tell what they delete
      alternative: pipe them into the client, and each is judged as it passes
      match: [psql -f ~/other/one.txt, psql -f "$SCRIPT"]
      no_match: [cat report.sql | psql -f -]

- programs: mysql mariadb mycli
  options: >-
    -e|--execute= -D|--database= -h|--host= -P|--port= -u|--user= -p|--password=? -S|--socket= --init-command=
    --defaults-file= -V|--version --defaults-extra-file= --connect-timeout= --default-character-set=
    --max-allowed-packet= --protocol= --ssl-ca= --ssl-cert= --ssl-key= --ssl-mode= --tee= --delimiter= --prompt=
    --default-auth= --plugin-dir= --login-path= --select-limit= --ssl-capath= --ssl-cipher= --tls-version= -l|--logfile=
  unless: --version
  code: sql.clients.client
  server: --port|$MYSQL_TCP_PORT --socket|$MYSQL_UNIX_PORT --database|1 3306
  client: {language: mysql, commands: --execute, setup: --init-command, database: --database|1 --host}

- programs: sqlite3 sqlite duckdb litecli
  style: words
  options: >-
    --cmd= --init= --e|--execute|--s|--c= --f= --separator= --newline= --nullvalue= --vfs= --mmap= --maxsize= --nonce=
    --D|--database= --R|--prompt= --l|--logfile= --liteclirc=
  unless: --readonly --version
  code: sql.clients.client
  client: {language: sqlite, commands: 2.. --c, files: --f, setup: --cmd @--init, file: 1|--database, database: 1|--database}

- programs: clickhouse-client
  options: &clickhouse -q|--query= --queries-file= -d|--database= -h|--host= -u|--user= -f|--format= -C|--config-file=
  code: sql.clients.client
  client: {language: mysql, commands: --query, files: --queries-file, database: --database --host}

- programs: clickhouse
  options: *clickhouse
  code: sql.clients.client
  client: {language: mysql, commands: --query, files: --queries-file, needs: ^client, database: --database --host}

- programs: cqlsh
  options: -e|--execute= -f|--file= -k|--keyspace= -u|--username= -p|--password=
  code: sql.clients.client
  client: {language: mysql, commands: --execute, files: --file, database: --keyspace}

- programs: prisma
  options: --file= --stdin --schema= --url= --config=
  code: sql.clients.client
  client: {language: postgres, files: --file, needs: execute, database: --url}

- programs: sqlcmd
  options: >-
    -Q|--query= -q|--initial-query= -i|--input-file= -d|--database-name= -S|--server= -U|--user-name= -P|--password=
    -o|--output-file= -v|--variables= -H= -s= -c= -f=
  code: sql.clients.client
  client: {language: postgres, commands: --query, setup: --initial-query, files: -i, database: -d --server}

- programs: snowsql trino presto
  options: -q|--query= --execute= -f|--filename|--file= -d|--dbname= --server=
  code: sql.clients.client
  client: {language: postgres, commands: --query --execute, files: --file, database: --dbname --server}

- programs: cockroach
  options: -e|--execute= -f|--file= -d|--database= --host= --url=
  code: sql.clients.client
  client: {language: postgres, commands: --execute, files: --file, needs: ^sql, database: --database|--url --host}

- programs: bq
  options: --project_id= --dataset_id= --location= --format=
  unless: --dry_run
  code: sql.clients.client
  client: {language: mysql, commands: 2.., needs: ^query}

- programs: wrangler
  options: --command= --file= -e|--env= -c|--config= --persist-to=
  code: sql.clients.client
  client: {language: sqlite, commands: --command, files: --file, needs: ^d1 execute --remote, database: "3"}

- programs: dropdb
  options: -h|--host= -p|--port= -U|--username= --maintenance-db=
  server: --port|$PGPORT --host|$PGHOST 1 5432
  unless: test_*|*_test
  rules:
    - id: dropdb
      command: "*"
      action: delete
      reason: it drops a database
      alternative: "`pg_dump` it first"
      match: [dropdb app, dropdb --if-exists -h db -U admin app, sudo -u postgres dropdb app]
      no_match: [dropdb shop_test, dropdb --help, dropdb --version, createdb app]

- programs: pg_restore
  options: >-
    -c|--clean -d|--dbname= -f|--file= -h|--host= -p|--port= -U|--username= -j|--jobs= -F|--format= -t|--table=
    -n|--schema= -N|--exclude-schema= -L|--use-list= -I|--index= -P|--function= -S|--superuser= -T|--trigger=
  server: --dbname --port|$PGPORT --host|$PGHOST 5432
  rules:
    - id: pg-restore-clean
      command: ""
      when: --clean --dbname
      action: delete
      reason: it drops the database's tables before it restores them
      alternative: restore into a new database
      match: [pg_restore --clean -d app app.dump]
      no_match: [pg_restore -d fresh app.dump, pg_restore --clean -f app.sql app.dump,
                 pg_restore -npublic -d fresh app.dump]

- programs: mysqladmin mariadb-admin
  options: -h|--host= -P|--port= -u|--user= -p|--password=? -S|--socket= -f|--force
  server: --port|$MYSQL_TCP_PORT --socket|$MYSQL_UNIX_PORT 2 3306
  unless: test_*|*_test
  rules:
    - id: mysqladmin-drop
      command: ["dr[op]", "** dr[op] *"] # It runs each command on its line.
      action: delete
      reason: it drops a database
      alternative: "`mysqldump` it first"
      match: [mysqladmin -u root -f drop shop, mysqladmin dro shop, mysqladmin -f flush-logs drop shop]
      no_match: [mysqladmin -u drop status, mysqladmin create drop]

- programs: redis-cli valkey-cli keydb-cli
  options: >-
    -h= -p= -s= -a|--pass= -u= -r= -i= -n= -d= --user= --pattern= --eval= --rdb= --cacert= --cert= --key= -D= -t= -X=
    --sni= --cacertdir= --tls-ciphers= --tls-ciphersuites= --show-pushes= --pipe-timeout= --cluster=
  ignore_case: true
  unless: --version --scan --bigkeys --stat --latency --rdb
  place: "redis {-h|'localhost'} {-n|'0'}"
  code: sql.clients.client
  server: -p -s -u 6379
  client: {language: redis, instead: rest --eval}
  rules:
    - id: redis-flush
      command: [flushall|flushdb, eval *flushall*|*flushdb*, script|function load *flushall*|*flushdb*,
                function load replace *flushall*|*flushdb*, "*:* flushall|flushdb"] # the last follows --cluster call
      action: delete
      reason: it deletes every key in the database
      alternative: delete the keys that you mean, by name
      match: [redis-cli flushall, redis-cli -h cache -n 2 FLUSHDB async, echo FLUSHALL | redis-cli,
              docker exec cache redis-cli flushall, "valkey-cli eval \"return redis.call('flushdb')\" 0",
              echo flushall | redis-cli --tls --sni cache, "redis-cli --cluster call cache:6379 flushall"]
      no_match: [redis-cli get flushall, redis-cli set note flushdb, redis-cli -a flushall ping, redis-cli del one-key,
                 echo 'get flushall' | redis-cli, redis-cli --scan]

- programs: mongosh mongo
  options: >-
    --eval= -f|--file= --host= --port= -u|--username= -p|--password= --authenticationDatabase= --apiVersion=
    --authenticationMechanism= --tlsCAFile= --tlsCertificateKeyFile= --tlsCertificateKeyFilePassword=
  unless: --version
  code: sql.clients.client
  client: {language: javascript, commands: --eval, files: --file, scripts: "*.js|*.mongodb", database: 1 --host}
  rules:
    - id: mongo-drop
      statement: '\.\s*(dropDatabase|drop)\s*\(\s*\)?|[cC]ommand\(\s*\{\s*["'']?(dropDatabase|drop)\b'
      action: delete
      reason: it drops a collection or a database
      alternative: rename it instead, or `mongodump` it first
      match:
        - mongosh app --eval 'db.dropDatabase()'
        - mongosh --eval 'db.getCollection("users").drop()'
        - "mongo app --eval 'db.runCommand({dropDatabase: 1})'"
        - echo 'db.users.drop()' | mongosh app
        - mongosh --nodb --eval 'connect("db/app").dropDatabase()'
      no_match:
        - mongosh --eval 'db.users.dropIndex("a")'
        - mongosh --eval 'print("db.users.drop()")'
        - mongosh --eval 'db.stats() // db.dropDatabase()'
    - id: mongo-empty
      statement: '\.\s*(deleteMany|remove)\s*\(\s*(\{\s*\}\s*[,)]|\))'
      action: delete
      reason: it deletes every document in a collection
      alternative: give it a filter that names the documents
      match: ["mongosh app --eval 'db.users.deleteMany({})'", "mongosh app <<EOF\ndb.users.remove(\n  {}\n)\nEOF"]
      no_match: ["mongosh --eval 'db.users.deleteMany({done: true})'", "mongosh --eval 'db.users.find({})'"]

- programs: mongorestore mongoimport
  rules:
    - id: mongo-restore-drop
      command: ""
      when: --drop
      unless: --dryRun
      action: delete
      reason: it drops each collection before it loads it
      alternative: load into a new database
      match: [mongorestore --drop dump/, mongoimport --db app --drop users.json]
      no_match: [mongorestore dump/, mongorestore --drop --dryRun dump/]
