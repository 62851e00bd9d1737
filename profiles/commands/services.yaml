# The clients of hosted services. One that is not here meets the rule in unknown.yaml.
- programs: vault bao
  style: words
  options: --address= --namespace= --mount= --versions= --format= --h|--help
  unless: --output-curl-string --output-policy
  rules:
    - id: vault-delete
      command: [delete, kv delete|destroy, kv metadata delete, secrets|auth|audit disable, policy|namespace delete,
                token|lease revoke, operator raft remove-peer, operator raft snapshot restore]
      unless: --self
      action: delete
      reason: it deletes secrets, or what gives access to them
      match: [vault kv destroy -versions=3 kv/shop, vault kv metadata delete -mount kv shop, vault secrets disable kv,
              vault delete secret/shop, vault lease revoke -prefix database/, bao policy delete admin,
              vault operator raft snapshot restore -force old.snap]
      no_match: [vault kv get kv/shop, vault kv undelete -versions=3 kv/shop, vault secrets list, vault token revoke -self]

- programs: op bw bws doppler infisical pass gopass chamber
  options: -h|--help -p|--project= -c|--config= -e|--env= --vault= --account= --session= -t|--token= --scope=
  unless: ^run ^exec ^help ^account ^configure ^get ^show ^find ^grep ^mounts
  rules:
    - id: secret-delete
      command: [delete|remove|rm, "* delete|remove|rm", configs tokens revoke, secrets folders delete, connect * delete]
      action: delete
      reason: it deletes secrets from their store
      match: [op item delete Stripe, op vault rm Shared, bw delete item 7063feab, doppler secrets delete STRIPE_KEY,
              infisical secrets delete STRIPE_KEY, pass rm -r work, chamber delete shop key,
              infisical secrets folders delete --name api,
              op connect server delete shop]
      no_match: [op item get Stripe, op run -- rm notes.txt, doppler secrets get STRIPE_KEY, pass show rm,
                 gopass mounts remove work, doppler --scope /srv run rm notes.txt]

- programs: nats
  options: -s|--server= --context= --creds= --user= --password= --nkey= --tlscert= --tlskey= --tlsca= --timeout= -h|--help
  unless: ^context ^ctx ^help ^cheat ^pub ^publish ^sub ^subscribe ^req ^request ^reply
  rules:
    - id: nats-delete
      command: ["* rm|rmm|del|delete|purge|compact", server account purge]
      action: delete
      reason: it deletes a stream, a bucket or their messages
      match: [nats stream purge INVOICES, nats -s nats.example.invalid str rm ORDERS -f, nats kv del settings theme,
              nats consumer rm ORDERS billing]
      no_match: [nats stream ls, nats pub delete hello, nats context rm old,
                 nats --user ann pub delete hello]

- programs: kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh kafka-acls kafka-acls.sh kafka-configs kafka-configs.sh
  rules:
    - id: kafka-delete
      command: ""
      when: --delete|--delete-offsets|--delete-config|--remove|--execute
      action: delete
      reason: it deletes a topic or its settings, or a group's place in it
      match: ["kafka-topics.sh --bootstrap-server kafka:9092 --delete --topic orders",
              kafka-consumer-groups --group billing --reset-offsets --to-latest --all-topics --execute]
      no_match: [kafka-topics.sh --list, kafka-consumer-groups --group billing --reset-offsets --to-latest --dry-run]

- programs: kafka-delete-records kafka-delete-records.sh
  rules:
    - id: kafka-delete-records
      command: ""
      when: --offset-json-file
      action: delete
      reason: it deletes a topic's messages
      match: [kafka-delete-records.sh --offset-json-file offsets.json]
      no_match: [kafka-delete-records.sh --version]

- programs: rabbitmqctl rabbitmqadmin rpk celery
  options: -n|--node= -p|-V|--vhost= -A|--app= -b|--broker= -Q|--queues= -X= --profile= --config= -h|--help
  unless: ^help ^profile ^container
  rules:
    - id: queue-delete
      command: [delete|delete_*|purge|purge_queue|reset|force_reset|forget_cluster_node, "* delete|purge|trim-prefix",
                group offset-delete, security|registry * delete, amqp queue.purge|*.delete]
      action: delete
      reason: it deletes a queue, its messages or the broker's settings
      match: [rabbitmqctl purge_queue jobs, rabbitmqctl -n rabbit@mq delete_vhost shop, rabbitmqctl force_reset,
              rabbitmqadmin delete queue name=jobs, rpk topic delete orders, celery -A shop purge -f,
              rpk security acl delete --topic orders, rpk group offset-delete billing -t orders,
              celery amqp queue.purge jobs]
      no_match: [rabbitmqctl list_queues, rpk topic list, celery -A shop worker,
                 celery -A shop worker -Q purge, rpk --config rpk.yaml profile delete old]
    - id: queue-purge-at-start
      command: worker
      when: --purge|--discard
      action: delete
      reason: it deletes every waiting task before it starts
      match: [celery -A shop worker --purge]
      no_match: [celery -A shop worker -l info]

- programs: mc mcli s5cmd b2 backblaze-b2 swift
  options: --dryRun|--dry-run --keepDays|--keep-days= --endpoint-url= --profile= -h|--help
  unless: --dry-run --fake
  rules:
    - id: bucket-delete
      command: [rm|rb|delete|delete-*, "mv s3:*", bucket|file|key delete, admin ** rm|remove|delete]
      action: delete
      reason: it deletes objects, a bucket or its settings
      match: [mc rm --recursive --force prod/uploads, mc rb prod/uploads, mc admin user rm prod ann,
              "s5cmd rm 's3://uploads/*'", b2 bucket delete uploads, swift delete uploads, "s5cmd mv s3://uploads/a .",
              b2 key delete 0012, backblaze-b2 delete-bucket uploads, mc admin user svcacct rm prod key]
      no_match: [mc ls prod, mc rm --dry-run -r prod/uploads, mc alias rm old, swift build, swift package clean]
    - id: bucket-mirror
      command: mirror|sync
      when: --remove|--delete|--keep-days=*
      action: delete
      reason: it deletes whatever the source lacks from the destination
      match: [mc mirror --remove build prod/site, "s5cmd sync --delete build/ s3://site/",
              "b2 sync --keep-days 0 build b2://site"]
      no_match: [mc mirror build prod/site,
                 "b2 sync --delete --dryRun build b2://site"]

- programs: circleci gitlab-runner jenkins-cli jenkins-cli.jar argocd argo tkn
  options: -h|--help -s= -n|--namespace= --server= --grpc-web --insecure --plaintext --core
  unless: --dry-run ^help ^config ^context
  rules:
    - id: ci-delete
      command: ["** delete|delete-*|rm|remove-secret|unregister|clear-queue"]
      action: delete
      reason: it deletes jobs, runners or their history
      match: [gitlab-runner unregister --all-runners, "java -jar jenkins-cli.jar -s https://ci.example.invalid delete-job shop",
              argocd app delete shop, tkn pipelinerun delete --all,
              "java -jar jenkins-cli.jar -s https://ci.example.invalid -http -auth @login delete-job shop",
              argocd app --grpc-web delete shop]
      no_match: [gitlab-runner list, circleci config validate, argocd app list, argocd context old --delete]

- programs: argocd
  options: -h|--help
  rules:
    - id: argocd-prune
      command: app sync|rollback
      when: --prune|--force
      unless: --dry-run
      action: delete
      reason: it deletes the resources that the repository no longer lists, or that it can't update
      alternative: "`--dry-run` lists what would go"
      match: [argocd app sync shop --prune,
              argocd app sync shop --replace --force]
      no_match: [argocd app sync shop, argocd app sync shop --prune --dry-run]

- programs: circleci
  rules:
    - id: circleci-context
      command: context delete|remove-secret
      action: delete
      reason: it deletes the secrets that jobs run with
      match: [circleci context delete github acme production]
      no_match: [circleci context list github acme]

- programs: splunk influx newrelic dog datadog-ci sentry-cli mimirtool grafanactl
  options: -h|--help
  unless: --dry-run ^help ^config ^profile ^search ^query
  rules:
    - id: monitoring-delete
      command: ["** delete|delete-*|*Delete", remove index, clean all|*data, stacks remove|rm]
      action: delete
      reason: it deletes measurements, logs, dashboards or alerts
      match: [splunk remove index web, splunk clean eventdata -index web, influx bucket delete -n metrics,
              dog monitor delete 12, sentry-cli releases delete 1.0, mimirtool rules delete shop alerts,
              "splunk remove index web -auth admin:changeme",
              splunk clean globaldata, influx stacks remove --stack-id 1]
      no_match: [splunk list index, influx bucket list, sentry-cli releases list, newrelic profile delete --profile old,
                 splunk remove index -h]

- programs: splunk
  rules:
    - id: splunk-search-delete
      command: search|dispatch
      when: "*[{-}]delete|*[{-}]?delete" # The range stands for a pipe, which would split the test.
      action: delete
      reason: it deletes the events that the search finds
      match: ["splunk search 'index=web | delete'", "splunk search 'index=web|delete'"]
      no_match: ["splunk search 'index=web delete'", "splunk search 'index=web | head'"]

- programs: influx
  options: -h|--help
  rules:
    - id: influx-restore
      command: restore
      when: --full
      action: delete
      reason: it replaces all the data on the server
      match: [influx restore --full backups]
      no_match: [influx restore --bucket metrics --new-bucket old backups]

- programs: cli53 flarectl fastly cloudflared
  options: -n|--dry-run --no-autoupdate -h|--help
  unless: ^help ^profile
  rules:
    - id: edge-delete
      command: ["** delete|remove|rrdelete|rrpurge|purge", rd|dsdelete, dns|d d]
      action: delete
      reason: it deletes DNS records, or a CDN's settings or cache
      match: [cli53 rrdelete example.invalid www A, flarectl dns delete --zone example.invalid --id 1,
              fastly service delete --force, fastly purge --all, cloudflared tunnel delete shop,
              cli53 rd example.invalid www A, flarectl dns d --id 1, cloudflared tunnel --no-autoupdate delete shop]
      no_match: [cli53 list, flarectl dns list --zone example.invalid, fastly service list, fastly profile delete old]
    - id: dns-import-replace
      command: import
      when: --replace
      unless: --dry-run
      action: delete
      reason: it removes the DNS records that its file does not list
      match: [cli53 import --file zone.txt --replace example.invalid]
      no_match: [cli53 import --file zone.txt example.invalid, cli53 import --file zone.txt --replace -n example.invalid]

- programs: nsupdate
  rules:
    - id: dns-update-delete
      command: ""
      when: "<[dD][eE][lL]*|<*[!a-z0-9._-][dD][eE][lL][!a-zA-Z0-9._-]*|<*[!a-z0-9._-][dD][eE][lL][eE][tT][eE][!a-zA-Z0-9._-]*"
      action: delete
      reason: it deletes DNS records
      match: ["printf 'update delete www.example.invalid A\\nsend\\n' | nsupdate -k key",
              "echo 'UPDATE DELETE www.example.invalid A' | nsupdate",
              "printf 'zone example.invalid\\ndel www.example.invalid\\nsend\\n' | nsupdate"]
      no_match: ["printf 'update add delta.example.invalid 60 A 192.0.2.1' | nsupdate"]

- programs: ldcli
  options: -h|--help
  unless: ^help ^config ^dev-server
  rules:
    - id: flag-delete
      command: "** delete|delete-*|archive"
      action: delete
      reason: it deletes or retires feature flags, which changes what runs in production
      match: [ldcli flags delete --project shop --flag checkout, ldcli flags archive --project shop --flag checkout]
      no_match: [ldcli flags list --project shop]

- programs: algolia solr curator_cli meilitool
  options: -h|--help
  unless: --dry-run ^help ^profile
  rules:
    - id: search-delete
      command: ["** delete|delete-*|delete_*|clear|clear-task-queue", zk rm]
      action: delete
      reason: it deletes a search index or its records
      match: [algolia indices clear products, algolia objects delete products --object-ids 1, solr delete -c products,
              curator_cli delete_indices --ignore_empty_list,
              solr zk rm -r /configs]
      no_match: [algolia indices list, algolia profile remove old, solr status]

- programs: deck
  options: -h|--help
  rules:
    - id: gateway-reset
      command: [reset, gateway reset]
      action: delete
      reason: it deletes every route and service of the gateway
      match: [deck gateway reset --force]
      no_match: [deck gateway diff kong.yaml]

- programs: deck mimirtool
  options: -h|--help
  rules:
    - id: settings-sync
      command: [sync, gateway|rules sync]
      action: delete
      reason: it deletes the routes or rules that its files do not list
      alternative: "`diff` in place of `sync` shows them"
      match: [deck gateway sync kong.yaml, deck sync -s kong.yaml, mimirtool rules sync alerts.yaml]
      no_match: [mimirtool rules diff alerts.yaml, mimirtool rules load alerts.yaml]

- programs: nomad
  style: words
  options: --address= --namespace= --region= --h|--help
  rules:
    - id: nomad-delete
      command: ["* delete|purge|deregister", acl * delete, node|volume pool|snapshot delete]
      action: delete
      reason: it deletes something from the cluster
      match: [nomad var purge shop/db, nomad volume delete data,
              nomad acl policy delete admin, nomad node pool delete dev]
      no_match: [nomad job status shop]
    - id: nomad-purge-job
      command: [stop, job stop]
      when: --purge
      action: delete
      reason: it deletes a job and its history
      match: [nomad job stop -purge shop]
      no_match: [nomad job stop shop]

- programs: flux
  options: -n|--namespace= --context= -h|--help
  unless: --dry-run
  rules:
    - id: flux-delete
      command: delete|uninstall
      action: delete
      reason: it deletes resources from the cluster
      match: [flux delete kustomization shop, flux uninstall]
      no_match: [flux get all, flux uninstall --dry-run]
