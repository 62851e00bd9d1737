# Frameworks' commands that drop or empty a database.
- programs: prisma
  options: --schema= --config= --url= -h|--help -f|--force
  place: prisma in {folder}
  rules:
    - id: prisma-reset
      command: migrate reset
      action: delete
      reason: it drops the database and builds it again, empty
      alternative: "`prisma migrate deploy` applies new migrations and keeps the data"
      match:
        - npx prisma migrate reset --force
        - npx -y prisma@latest migrate reset
        - pnpm exec prisma migrate reset
        - pnpm --filter api prisma migrate reset
        - yarn prisma migrate reset
        - bunx prisma migrate reset -f
        - npm exec -- prisma migrate reset
        - node node_modules/prisma/build/index.js migrate reset
        - ./node_modules/.bin/prisma migrate reset
        - dotenv -e .env.test -- prisma migrate reset
        - npm exe prisma migrate reset
        - pnpm --reporter silent exec prisma migrate reset
        - npx --loglevel warn prisma migrate reset
        - node --env-file-if-exists .env node_modules/.bin/prisma migrate reset
      no_match: [npx prisma generate, npx prisma migrate dev --name reset, npx prisma migrate deploy,
                 npx prisma migrate status, npx prisma migrate reset --help, pnpm add prisma, pnpm rm -r drafts]
    - id: prisma-push
      command: db push
      when: --accept-data-loss|--force-reset
      action: delete
      reason: it lets Prisma drop tables and columns that hold data
      alternative: "without the flag, it stops rather than lose data"
      match: [npx prisma db push --accept-data-loss, prisma db push --force-reset]
      no_match: [npx prisma db push, npx prisma db pull --force]

- programs: drizzle-kit
  options: --config= -h|--help
  place: drizzle in {folder}
  rules:
    - id: drizzle-push
      command: push|push:*
      when: --force
      action: delete
      reason: it lets Drizzle drop tables and columns that hold data
      alternative: without the flag, it asks before it loses data
      match: [drizzle-kit push --force, npx drizzle-kit push --config prod.ts --force]
      no_match: [drizzle-kit push, drizzle-kit generate, drizzle-kit drop]

- programs: manage.py django-admin django
  options: --settings= --database= --pythonpath= -v|--verbosity= -h|--help
  place: django in {folder}
  rules:
    - id: django-flush
      command: [flush|reset_db|reset_schema, migrate * zero]
      unless: --plan --fake --check
      action: delete
      reason: it empties or drops the database's tables
      alternative: "`manage.py dumpdata` first"
      match:
        - python manage.py flush --noinput
        - python3.12 -W ignore src/manage.py flush
        - ./manage.py reset_db
        - python -m django flush
        - uv run manage.py migrate shop zero
        - poetry run python manage.py flush
        - django-admin flush --database default
        - docker compose run --rm web python manage.py flush
      no_match: [python manage.py migrate, python manage.py sqlflush, python manage.py help flush,
                 python manage.py migrate shop zero --plan, python manage.py test flush, python other.py reset_db,
                 "python -c 'print(1)' manage.py flush"]

- programs: rails rake
  place: rails in {folder}
  rules:
    - id: rails-drop
      command: ""
      when: db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:truncate_all|db:migrate:reset*|db:schema:load*|db:structure:load|db:seed:replant|db:setup|db:setup:*
      unless: RAILS_ENV=test $RAILS_ENV=test -T -D -n --dry-run -h
      action: delete
      reason: it drops or empties the database
      alternative: "`rails db:migrate` keeps the data"
      match: [rails db:drop, bin/rails db:reset, bundle exec rake db:drop db:create, ruby bin/rails db:schema:load,
              RAILS_ENV=production bundle exec rails db:truncate_all, rake db:migrate:reset,
              "rake db:create --trace db:drop", "rails db:schema:load:primary"]
      no_match: [rails db:migrate, rails db:create, bundle exec rake db:test:prepare, rails db:schema:dump,
                 RAILS_ENV=test bin/rails db:reset, rake -T db:drop]
    - id: rails-rollback
      command: ["** db:rollback*|db:migrate:down*|db:migrate:redo*", "** db:migrate ** VERSION=0"]
      unless: RAILS_ENV=test $RAILS_ENV=test -T -D -n --dry-run -h
      action: delete
      reason: undoing a migration drops the tables and columns that it made
      alternative: write a new migration
      match: [rails db:rollback STEP=3, rails db:migrate VERSION=0, "rails db:rollback:primary",
              "rake --trace db:rollback"]
      no_match: [rails db:migrate:status]

- programs: artisan sail
  options: --database= --env= --path= -h|--help
  place: laravel in {folder}
  rules:
    - id: laravel-fresh
      command: "** mi[grate]:f[resh]|mi[grate]:ref[resh]|mi[grate]:res[et]|mi[grate]:ro[llback]|db:w[ipe]"
      unless: --pretend ^help
      action: delete
      reason: it drops the database's tables
      alternative: "`php artisan migrate` keeps the data"
      match: [php artisan migrate:fresh, php8.3 -d memory_limit=-1 artisan migrate:refresh --seed, ./artisan db:wipe, php artisan mi:f,
              php artisan migrate:reset --force, vendor/bin/sail artisan migrate:fresh]
      no_match: [php artisan migrate, php artisan migrate:status, php artisan migrate:reset --pretend,
                 php artisan help migrate:fresh, php artisan cache:clear]

- programs: alembic flask
  options: -c|--config= -n|--name= -x= -A|--app= -m|--message= -h|--help
  place: alembic in {folder}
  rules:
    - id: alembic-downgrade
      command: [downgrade, db downgrade]
      unless: --sql
      action: delete
      reason: undoing a migration drops the tables and columns that it made
      alternative: "`--sql` prints what it would run"
      match: [alembic downgrade base, alembic -c prod.ini downgrade -1, python -m alembic downgrade base,
              uv run --with psycopg alembic downgrade base, flask --app shop db downgrade]
      no_match: [alembic upgrade head, "alembic downgrade head:base --sql", alembic revision -m downgrade, flask run]

- programs: supabase
  options: --workdir= --profile= -o|--output= --network-id= --dns-resolver= --project-ref= --db-url= -h|--help
  rules:
    - id: supabase-reset
      command: [db reset, migration down, projects|branches|functions delete, storage rm, secrets unset]
      action: delete
      reason: it erases a Supabase database, project, secret or files
      alternative: "`supabase migration up` applies new migrations and keeps the data"
      match: [supabase db reset, npx supabase db reset --linked, supabase --workdir app projects delete abc,
              "supabase storage rm -r ss:///avatars --experimental", supabase secrets unset KEY]
      no_match: [supabase db diff, supabase db push, supabase migration new reset, supabase projects list]
    - id: supabase-stop
      command: stop
      when: --no-backup
      action: delete
      reason: it deletes the local database's volumes
      alternative: a plain `supabase stop` keeps them
      match: [supabase stop --no-backup]
      no_match: [supabase stop]

- programs: sequelize sequelize-cli typeorm knex mix liquibase console dotnet
  options: -e|--env=
  rules:
    - id: migration-drop
      command:
        - db:drop|db:migrate:undo:all|schema:drop|migrate:rollback|ecto.drop|ecto.reset|dropAll|drop-all
        - "d[octrine]:d[atabase]:d[rop]|d[octrine]:s[chema]:d[rop]|d[octrine]:f[ixtures]:l[oad]"
        - db:migrate:undo|db:seed:undo|db:seed:undo:all|migration:revert|migrate:down|ecto.rollback
        - rollback|rollback-count|rollback-to-date|rollbackCount|rollbackToDate
        - ef database drop
        - ef database update 0
      unless: --dry-run --dump-sql --append --env=test $MIX_ENV=test
      action: delete
      reason: it drops the database or its tables
      match: [npx sequelize-cli db:drop, npx typeorm schema:drop, mix ecto.reset, liquibase drop-all,
              php bin/console doctrine:database:drop --force, bin/console d:d:d --force, dotnet ef database drop,
              "npx sequelize-cli db:migrate:undo", "npx typeorm migration:revert", "npx knex migrate:down",
              mix ecto.rollback --all, liquibase rollback-count --count=1, dotnet ef database update 0]
      no_match: [npx sequelize-cli db:migrate, mix ecto.migrate, MIX_ENV=test mix ecto.reset, dotnet clean, mix clean,
                 liquibase rollback-count-sql --count=1, dotnet ef database update]

- programs: flyway dbmate
  options: -h|--help
  rules:
    - id: migration-clean
      command: clean|drop|rollback|down
      action: delete
      reason: it drops the database or its tables
      match: [flyway clean, dbmate drop, dbmate rollback, dbmate -e PROD_URL down]
      no_match: [flyway migrate, dbmate up, dbmate drop -h]

- programs: atlas
  options: -u|--url= --env= -h|--help
  unless: --dry-run ^config ^help ^plugin
  rules:
    - id: atlas-delete # Two tools have this name: one migrates schemas, and one is MongoDB's.
      command: [schema clean, migrate down, "** delete"]
      action: delete
      reason: it deletes a database or its contents
      match: [atlas schema clean --env prod, atlas clusters delete shop]
      no_match: [atlas schema inspect --env prod, atlas clusters list]
