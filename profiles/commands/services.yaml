# The clients of hosted services. One that is not here meets the rule in unknown.yaml.
- programs: vault bao
  style: words
  options: --address= --namespace= --mount= --versions= --format= --h|--help
  unless: --output-curl-string --output-policy
  rules:
    - id: vault-delete
      command: [delete, kv delete|destroy, kv metadata delete, secrets|auth|audit disable, policy|namespace delete,
                token|lease revoke, operator raft remove-peer]
      unless: --self
      action: delete
      reason: it deletes secrets, or what gives access to them
      match: [vault kv destroy -versions=3 kv/shop, vault kv metadata delete -mount kv shop, vault secrets disable kv,
              vault delete secret/shop, vault lease revoke -prefix database/, bao policy delete admin]
      no_match: [vault kv get kv/shop, vault kv undelete -versions=3 kv/shop, vault secrets list, vault token revoke -self]

- programs: op bw bws doppler infisical pass gopass chamber
  options: -h|--help -p|--project= -c|--config= -e|--env= --vault= --account=
  unless: ^run ^exec ^help ^account ^configure ^get ^show ^find ^grep
  rules:
    - id: secret-delete
      command: [delete|remove|rm, "* delete|remove|rm", configs tokens revoke, secrets folders delete]
      action: delete
      reason: it deletes secrets from their store
      match: [op item delete Stripe, op vault rm Shared, bw delete item 7063feab, doppler secrets delete STRIPE_KEY,
              infisical secrets delete STRIPE_KEY, pass rm -r work, chamber delete shop key,
              infisical secrets folders delete --name api]
      no_match: [op item get Stripe, op run -- rm notes.txt, doppler secrets get STRIPE_KEY, pass show rm]

- programs: nats
  options: -s|--server= --context= --creds= -h|--help
  unless: ^context ^ctx ^help ^cheat ^pub ^publish ^sub ^subscribe ^req ^request ^reply
  rules:
    - id: nats-delete
      command: ["* rm|rmm|del|delete|purge|compact", server account purge]
      action: delete
      reason: it deletes a stream, a bucket or their messages
      match: [nats stream purge INVOICES, nats -s nats.example.invalid str rm ORDERS -f, nats kv del settings theme,
              nats consumer rm ORDERS billing]
      no_match: [nats stream ls, nats pub delete hello, nats context rm old]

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
  options: -n|--node= -p|-V|--vhost= -A|--app= -h|--help
  unless: ^help ^profile ^container
  rules:
    - id: queue-delete
      command: [delete|delete_*|purge|purge_queue|reset|force_reset|forget_cluster_node, "* delete|purge|trim-prefix"]
      action: delete
      reason: it deletes a queue, its messages or the broker's settings
      match: [rabbitmqctl purge_queue jobs, rabbitmqctl -n rabbit@mq delete_vhost shop, rabbitmqctl force_reset,
              rabbitmqadmin delete queue name=jobs, rpk topic delete orders, celery -A shop purge -f]
      no_match: [rabbitmqctl list_queues, rpk topic list, celery -A shop worker]

- programs: mc mcli s5cmd b2 swift
  options: -h|--help
  unless: --dry-run --fake
  rules:
    - id: bucket-delete
      command: [rm|rb|delete|delete-*, "mv s3:*", bucket|file delete, admin * rm|remove|delete]
      action: delete
      reason: it deletes objects, a bucket or its settings
      match: [mc rm --recursive --force prod/uploads, mc rb prod/uploads, mc admin user rm prod ann,
              "s5cmd rm 's3://uploads/*'", b2 bucket delete uploads, swift delete uploads, "s5cmd mv s3://uploads/a ."]
      no_match: [mc ls prod, mc rm --dry-run -r prod/uploads, mc alias rm old, swift build, swift package clean]
    - id: bucket-mirror
      command: mirror|sync
      when: --remove|--delete
      action: delete
      reason: it deletes whatever the source lacks from the destination
      match: [mc mirror --remove build prod/site, "s5cmd sync --delete build/ s3://site/"]
      no_match: [mc mirror build prod/site]

- programs: circleci gitlab-runner jenkins-cli jenkins-cli.jar argocd argo tkn
  options: -h|--help -s= -n|--namespace=
  unless: --dry-run ^help ^config ^context
  rules:
    - id: ci-delete
      command: ["** delete|delete-*|rm|remove-secret|unregister|clear-queue"]
      action: delete
      reason: it deletes jobs, runners or their history
      match: [gitlab-runner unregister --all-runners, "java -jar jenkins-cli.jar -s https://ci.example.invalid delete-job shop",
              argocd app delete shop, tkn pipelinerun delete --all,
              "java -jar jenkins-cli.jar -s https://ci.example.invalid -http -auth @login delete-job shop"]
      no_match: [gitlab-runner list, circleci config validate, argocd app list, argocd context old --delete]

- programs: argocd
  options: -h|--help
  rules:
    - id: argocd-prune
      command: app sync|rollback
      when: --prune
      unless: --dry-run
      action: delete
      reason: it deletes the resources that the repository no longer lists
      alternative: "`--dry-run` lists what would go"
      match: [argocd app sync shop --prune]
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
      command: ["** delete|delete-*|*Delete", remove index, clean eventdata|all|userdata]
      action: delete
      reason: it deletes measurements, logs, dashboards or alerts
      match: [splunk remove index web, splunk clean eventdata -index web, influx bucket delete -n metrics,
              dog monitor delete 12, sentry-cli releases delete 1.0, mimirtool rules delete shop alerts,
              "splunk remove index web -auth admin:changeme"]
      no_match: [splunk list index, influx bucket list, sentry-cli releases list, newrelic profile delete --profile old,
                 splunk remove index -h]

- programs: cli53 flarectl fastly cloudflared
  options: -h|--help
  unless: ^help ^profile
  rules:
    - id: edge-delete
      command: "** delete|remove|rrdelete|rrpurge|purge"
      action: delete
      reason: it deletes DNS records, or a CDN's settings or cache
      match: [cli53 rrdelete example.invalid www A, flarectl dns delete --zone example.invalid --id 1,
              fastly service delete --force, fastly purge --all, cloudflared tunnel delete shop]
      no_match: [cli53 list, flarectl dns list --zone example.invalid, fastly service list, fastly profile delete old]

- programs: nsupdate
  rules:
    - id: dns-update-delete
      command: ""
      when: "<del*|<*update?del*|<*[!a-z0-9._-]delete[!a-z0-9._-]*"
      action: delete
      reason: it deletes DNS records
      match: ["printf 'update delete www.example.invalid A\\nsend\\n' | nsupdate -k key"]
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
      command: "** delete|delete-*|delete_*|clear|clear-task-queue"
      action: delete
      reason: it deletes a search index or its records
      match: [algolia indices clear products, algolia objects delete products --object-ids 1, solr delete -c products,
              curator_cli delete_indices --ignore_empty_list]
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

- programs: nomad
  style: words
  options: --address= --namespace= --region= --h|--help
  rules:
    - id: nomad-delete
      command: "* delete|purge|deregister"
      action: delete
      reason: it deletes something from the cluster
      match: [nomad var purge shop/db, nomad volume delete data]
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
