# Frameworks' commands that drop or empty a database.
- programs: prisma
  options: --schema= --config= --url= -h|--help -f|--force
  place: prisma in {folder}
  rules:
    - id: prisma-reset
      command: [migrate reset, db drop]
      action: delete
      reason: it drops the database with its data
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
        - prisma db drop --preview-feature --force
        - dotenv -c development -- prisma migrate reset
        - cd src && npx dotenv-cli -e .env -- prisma migrate reset
        - cd src && doppler run --command 'prisma migrate reset'
        - cd src && doppler run --mount secrets.json -- prisma migrate reset
        - cd src && railway run -s api prisma migrate reset
        - dotenvx -l debug run -fv .env.vault -- prisma migrate reset
        - cd src && aws-vault exec -d 1h prod -- prisma migrate reset
        - cross-env-shell DEBUG=1 'prisma migrate reset'
        - bun --env-file .env x prisma migrate reset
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
        - cd src && poetry -n run python manage.py flush
        - cd src && hatch --data-dir data run python manage.py flush
        - cd src && pdm run -k pre python manage.py flush
        - pixi run -m pixi.toml python manage.py flush
        - podman --connection prod exec web python manage.py flush
        - nerdctl -n k8s.io exec web python manage.py flush
        - oc rsh --shell bash web python manage.py flush
      no_match: [python manage.py migrate, python manage.py sqlflush, python manage.py help flush,
                 python manage.py migrate shop zero --plan, python manage.py test flush, python other.py reset_db,
                 "python -c 'print(1)' manage.py flush"]

- programs: rails rake
  options: >-
    -T|--tasks -D|--describe -P|--prereqs -W|--where -n|--dry-run -h|-H|--help -f|--rakefile= -I|--libdir= -r|--require=
    -R|--rakelibdir=
  unless: --tasks --describe --prereqs --where --dry-run
  place: rails in {folder}
  rules:
    - id: rails-drop-all
      command: "** db:drop:all|db:purge:all"
      action: delete
      reason: it drops or empties the database of every environment, whatever RAILS_ENV says
      alternative: leave out `:all`
      match: ["RAILS_ENV=test rails db:drop:all", "rake --trace db:purge:all"]
      no_match: ["RAILS_ENV=test rails db:drop"]
    - id: rails-drop
      command: ""
      when: db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:truncate_all|db:migrate:reset*|db:schema:load*|db:structure:load|db:seed:replant|db:setup|db:setup:*|db:fixtures:load
      unless: RAILS_ENV=test $RAILS_ENV=test
      action: delete
      reason: it drops or empties the database
      alternative: "`rails db:migrate` keeps the data"
      match: [rails db:drop, bin/rails db:reset, bundle exec rake db:drop db:create, ruby bin/rails db:schema:load,
              RAILS_ENV=production bundle exec rails db:truncate_all, rake db:migrate:reset,
              "rake db:create --trace db:drop", "rails db:schema:load:primary", "rails db:fixtures:load",
              "rake -Ivendor db:drop", "spring rake db:drop", "bundle e rake db:drop"]
      no_match: [rails db:migrate, rails db:create, bundle exec rake db:test:prepare, rails db:schema:dump,
                 RAILS_ENV=test bin/rails db:reset, rake -T db:drop, "rake --tasks db:drop", "rake -W db:drop"]
    - id: rails-rollback
      command: ["** db:rollback*|db:migrate:down*|db:migrate:redo*", "** db:migrate ** VERSION=0"]
      unless: RAILS_ENV=test $RAILS_ENV=test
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
              php artisan migrate:reset --force, vendor/bin/sail artisan migrate:fresh,
              "php -z xdebug.so artisan db:wipe"]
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
  options: >-
    --workdir= --profile= -o|--output= --output-format= --agent= --network-id= --dns-resolver= --project-ref= --db-url=
    -h|--help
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

- programs: sequelize sequelize-cli typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm knex
  options: --env= -h|--help
  rules:
    - id: migration-drop
      command:
        - db:drop|db:migrate:undo|db:migrate:undo:all|db:seed:undo|db:seed:undo:all
        - schema:drop|migration:revert|migrate:rollback|migrate:down
      unless: --env=test --fake
      action: delete
      reason: it drops the database or its tables
      match: [npx sequelize-cli db:drop, npx typeorm schema:drop, "npx sequelize-cli db:migrate:undo",
              "npx typeorm migration:revert", "npx knex migrate:down", "npx typeorm-ts-node-commonjs schema:drop -d db.ts"]
      no_match: [npx sequelize-cli db:migrate, "npx typeorm migration:revert --fake", "npx knex migrate:down --env test"]

- programs: mix
  rules:
    - id: ecto-drop
      command: [ecto.drop|ecto.reset|ecto.rollback, do ** ecto.drop*|ecto.reset*|ecto.rollback*]
      unless: $MIX_ENV=test
      action: delete
      reason: it drops the database or its tables
      match: [mix ecto.reset, mix ecto.rollback --all, "mix do ecto.drop, ecto.create", mix ecto.drop --dry-run]
      no_match: [mix ecto.migrate, MIX_ENV=test mix ecto.reset, mix clean, mix help ecto.drop]

- programs: liquibase
  options: -h|--help
  ignore_case: true
  rules:
    - id: liquibase-rollback
      command:
        - dropall|drop-all|rollback|rollback-count|rollbackcount|rollback-to-date|rollbacktodate
        - rollback-one-changeset|rollbackonechangeset|rollback-one-update|rollbackoneupdate
      action: delete
      reason: it drops the database's tables
      match: [liquibase drop-all, liquibase dropAll, liquibase rollback-count --count=1, liquibase rollbackOneUpdate --force,
              liquibase rollback-one-changeset --force]
      no_match: [liquibase rollback-count-sql --count=1, liquibase update]

- programs: console
  options: -e|--env= -f|--force -h|--help
  unless: --env=test
  rules:
    - id: doctrine-drop
      command: "d[octrine]:d[atabase]:d[rop]|d[octrine]:s[chema]:d[rop]|orm:schema-tool:drop"
      when: --force
      unless: --dump-sql
      action: delete
      reason: it drops the database or its tables
      match: [php bin/console doctrine:database:drop --force, bin/console d:d:d --force, "bin/console orm:schema-tool:drop -f"]
      no_match: ["bin/console doctrine:schema:drop", "bin/console d:s:d --force --dump-sql"]
    - id: doctrine-fixtures
      command: "d[octrine]:f[ixtures]:l[oad]"
      unless: --append --dry-run
      action: delete
      reason: it empties the database's tables before it loads the fixtures
      alternative: "`--append` keeps their rows"
      match: ["bin/console doctrine:fixtures:load -n"]
      no_match: ["bin/console d:f:l --append", "bin/console d:f:l -e test"]

- programs: dotnet
  options: -c|--context= -p|--project= -s|--startup-project= --connection= -h|--help
  rules:
    - id: entity-framework-drop
      command: [ef database drop, ef database update 0]
      unless: --dry-run
      action: delete
      reason: it drops the database or its tables
      match: [dotnet ef database drop, dotnet ef database update 0, dotnet ef -p Data database drop]
      no_match: [dotnet clean, dotnet ef database update, dotnet ef database drop --dry-run, dotnet ef database drop -h]

- programs: flyway
  options: -h|--help
  rules:
    - id: flyway-clean # It runs each command on its line.
      command: "** clean|undo"
      unless: ^help
      action: delete
      reason: it drops the database's tables
      match: [flyway clean, flyway undo, flyway info clean migrate, flyway -X -schemas=shop clean]
      no_match: [flyway migrate, flyway help clean]

- programs: dbmate
  options: -u|--url= -e|--env= --env-file= -d|--migrations-dir= -s|--schema-file= -h|--help
  rules:
    - id: migration-clean
      command: drop|rollback|down
      action: delete
      reason: it drops the database or its tables
      match: [dbmate drop, dbmate rollback, dbmate -e PROD_URL down]
      no_match: [dbmate up, dbmate drop -h, dbmate new drop]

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
    - id: atlas-apply
      command: schema apply
      when: --auto-approve
      action: delete
      reason: it lets Atlas drop tables and columns that hold data
      alternative: "`--dry-run` prints what it would run"
      match: [atlas schema apply --env prod --auto-approve]
      no_match: [atlas schema apply --env prod, atlas schema apply --env prod --dry-run]
