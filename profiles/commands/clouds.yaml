# Cloud providers and hosting platforms.
- programs: aws awscli
  style: abbreviated
  options: >-
    --profile= --region= --output= --endpoint-url= --query= --color= --debug --no-cli-pager --no-paginate --ca-bundle=
    --cli-read-timeout= --cli-connect-timeout= --no-sign-request --no-verify-ssl
  unless: --dry-run --dryrun --generate-cli-skeleton help
  rules:
    - id: aws-s3-delete
      command: [s3 rm|rb, s3 mv s3:*]
      place: "{1}"
      action: delete
      reason: it deletes objects from a bucket
      alternative: "`--dryrun` lists what would go"
      match: [aws s3 rm s3://bucket --recursive, aws --profile prod s3 rb s3://bucket --force, aws s3 mv s3://bucket/a .]
      no_match: [aws s3 ls s3://bucket, aws s3 rm s3://bucket --recursive --dryrun, aws s3 rm help,
                 aws s3 cp rm s3://bucket/rm]
    - id: aws-s3-sync
      command: s3 sync
      options: --delete
      when: --delete s3://*
      action: delete
      reason: it deletes whatever the source lacks from the destination
      alternative: leave out `--delete`
      match: [aws s3 sync build s3://site --delete, "aws s3 sync build s3://site --del"]
      no_match: [aws s3 sync build s3://site, aws s3 sync build s3://site --delete --dryrun]
    - id: aws-delete
      command: "* delete|delete-*|batch-delete-*|admin-delete-*|terminate-*|purge-*|deregister-image|schedule-key-deletion|close-account|remove-regions-from-replication|remove-account-from-organization|release-address"
      unless: terminate-session
      action: delete
      reason: it deletes a cloud resource
      match:
        - aws ec2 terminate-instances --instance-ids i-1
        - aws --region eu-west-1 rds delete-db-instance --db-instance-identifier prod --skip-final-snapshot
        - aws dynamodb delete-table --table-name users
        - aws s3api delete-objects --bucket b --delete file://keys.json
        - aws cloudformation delete-stack --stack-name shop
        - aws sqs purge-queue --queue-url jobs
        - aws kms schedule-key-deletion --key-id 1
        - aws ec2 delete-volume --volume-id vol-1 --no-dry-run
        - python -m awscli ecr batch-delete-image --repository-name app
        - aws ec2 release-address --allocation-id a
      no_match:
        - aws ec2 describe-instances
        - aws ec2 terminate-instances --instance-ids i-1 --dry-run
        - aws rds delete-db-instance help
        - aws logs tail delete-worker
        - aws --profile delete-me sts get-caller-identity
        - aws lambda invoke --function-name delete-old out.json
        - aws ssm terminate-session --session-id s
    - id: aws-delete-records
      command: route53 change-resource-record-sets
      options: --change-batch=
      when: --change-batch=*DELETE*|--change-batch=file:*
      action: delete
      reason: it may delete DNS records
      match: ["aws route53 change-resource-record-sets --hosted-zone-id Z1 --change-batch 'Changes=[{Action=DELETE}]'"]
      no_match: ["aws route53 change-resource-record-sets --hosted-zone-id Z1 --change-batch 'Changes=[{Action=CREATE}]'"]
    - id: aws-send
      command: [ses|sesv2 send-*, sns publish|publish-batch, pinpoint* send-*]
      options: --to= --cc= --bcc= --phone-number= --topic-arn= --subject= --text= --message=
      recipients: --to --cc --bcc --phone-number --topic-arn
      text: --subject --text --message
      action: message
      reason: it sends mail or a notification
      match: [aws ses send-email --from me@example.invalid --to new@example.invalid --subject hi --text there,
              aws sns publish --phone-number +15550100 --message hi]
      no_match: [aws ses get-send-quota, aws sns list-topics]
    - id: aws-purchase
      command: "* purchase-*|register-domain|renew-domain|transfer-domain|create-savings-plan"
      action: pay
      reason: it makes a purchase
      match: [aws route53domains register-domain --domain-name example.invalid,
              aws ec2 purchase-reserved-instances-offering --instance-count 1]
      no_match: [aws route53domains check-domain-availability --domain-name example.invalid]

- programs: gcloud
  options: >-
    --project= --account= --configuration= --format= --filter= --zone= --region= -q|--quiet -h|--help
    --access-token-file= --billing-project= --flags-file= --flatten= --impersonate-service-account= --verbosity=
    --log-http --no-user-output-enabled
  unless: --dry-run ^help ^config ^topic
  rules:
    - id: gcloud-delete
      command: ["** delete|destroy|purge|bulk-delete|delete-all|delete-instances|delete-version|restore-backup",
                "** storage rm", "** storage mv gs:*", sql backups restore]
      action: delete
      reason: it deletes a cloud resource
      match: [gcloud projects delete shop, gcloud secrets delete config,
              gcloud --project shop compute instances delete web -q,
              gcloud beta sql instances delete prod, gcloud storage rm -r gs://bucket,
              gcloud secrets versions destroy 1 --secret key, gcloud compute instances --log-http delete web,
              gcloud firestore bulk-delete, gcloud compute instance-groups managed delete-instances web --instances a,
              "gcloud storage mv gs://bucket/a .", gcloud sql backups restore 1 --restore-instance prod]
      no_match: [gcloud compute instances list, gcloud help projects delete, gcloud compute instances list --filter delete,
                 gcloud config configurations delete old, gcloud run deploy api --tag delete,
                 "gcloud storage mv a gs://bucket", gcloud sql backups list]
    - id: gcloud-rsync
      command: "** storage rsync"
      when: --delete-unmatched-destination-objects
      action: delete
      reason: it deletes whatever the source lacks from the destination
      match: [gcloud storage rsync build gs://site --delete-unmatched-destination-objects]
      no_match: [gcloud storage rsync build gs://site]

- programs: gsutil
  options: -h= -o= -u= -m -q -d -n -x= -i= -a= -j= -y=
  rules:
    - id: gsutil-delete
      command: [rm|del|delete|remove|rb|rmdir|deletebucket|removebucket|removebuckets, mv|move|ren|rename gs:*]
      action: delete
      reason: it deletes objects from a bucket
      match: [gsutil -m rm -r gs://bucket/data, gsutil rb gs://bucket, "gsutil del gs://bucket/a",
              "gsutil rmdir gs://bucket", "gsutil rename gs://bucket/a gs://bucket/b"]
      no_match: [gsutil ls gs://bucket, gsutil help rm]
    - id: gsutil-rsync
      command: rsync
      when: -d
      unless: -n
      action: delete
      reason: it deletes whatever the source lacks from the destination
      alternative: "`-n` lists what would go"
      match: [gsutil -m rsync -rd build gs://site, "gsutil rsync -d -jjson build gs://site"]
      no_match: [gsutil rsync -r build gs://site, gsutil rsync -rdn build gs://site]

- programs: bq
  options: --project_id= --dataset_id= --location= --format=
  rules:
    - id: bigquery-remove
      command: rm|truncate
      action: delete
      reason: it deletes a BigQuery table or dataset
      match: [bq rm -r -f shop]
      no_match: [bq ls shop]
    - id: bigquery-replace
      command: load
      when: --replace
      action: delete
      reason: it erases the table's rows before it loads new ones
      match: [bq load --replace shop.orders orders.csv]
      no_match: [bq load shop.orders orders.csv, bq load --replace=false shop.orders orders.csv]

- programs: az azure.cli
  style: abbreviated
  options: >-
    -n|--name= -g|--resource-group= --subscription= -o|--output= --query= -y|--yes -h|--help --debug --verbose
    --only-show-errors
  rules:
    - id: azure-delete
      command: ["** delete|delete-batch|purge", storage remove]
      unless: --dryrun --dry-run ^config
      action: delete
      reason: it deletes a cloud resource
      match: [az group delete -n prod --yes, az vm delete -g prod -n web, az storage blob delete-batch -s data,
              az keyvault purge --name vault, python3 -Im azure.cli sql db delete -n shop]
      no_match: [az group list, az vm show -n delete, az group delete -h, az storage blob delete-batch -s data --dryrun,
                 az extension remove -n old]
    - id: azure-rest-delete
      command: rest
      options: -m|--method= -u|--uri|--url=
      when: --method=[dD][eE][lL]*|--url=*/purge|--url=*/purge[?]*|--url=*/delete[?]*
      action: delete
      reason: it deletes a cloud resource
      match: [az rest --method delete --url /subscriptions/s/resourceGroups/g, az rest -m DELETE -u /subscriptions/s]
      no_match: [az rest --url /subscriptions, az rest -m get -u /subscriptions/s/delete]
    - id: azure-complete-deployment
      command: [deployment|stack * create, group deployment create]
      options: --mode= --aou|--action-on-unmanage= -w|--what-if
      when: --mode=[cC]*|--action-on-unmanage=delete*
      unless: --what-if
      action: delete
      reason: it deletes every resource that the template leaves out
      alternative: "`--what-if` shows what would go"
      match: [az deployment group create -g prod -f main.bicep --mode Complete,
              az deployment group create -g prod --mod complete,
              az stack group create -n shop -g prod -f main.bicep --action-on-unmanage deleteAll]
      no_match: [az deployment group create -g prod -f main.bicep --mode Incremental,
                 az deployment group what-if -g prod -f main.bicep --mode Complete]
    - id: azure-sync
      command: storage blob sync
      options: --delete-destination=
      unless: --delete-destination=false
      action: delete
      reason: it deletes whatever the source lacks from the destination
      match: [az storage blob sync -c site -s build]
      no_match: [az storage blob sync -c site -s build --delete-destination false]

- programs: rclone
  options: -n|--dry-run -h|--help --config= --transfers= --checkers= --exclude= --include= --bwlimit= --log-file=
  unless: --dry-run ^config
  rules:
    - id: storage-delete
      command: [delete|deletefile|purge|cleanup|dedupe, "sync|bisync * *:*", "bisync|move|moveto *:*"]
      action: delete
      reason: it deletes files from remote storage
      alternative: "`--dry-run` lists what would go, and `copy` deletes nothing"
      match: ["rclone purge drive:photos", "rclone sync build remote:site", "rclone bisync remote:site build"]
      no_match: ["rclone copy build remote:site", "rclone -n sync build remote:site", "rclone ls remote:"]

# Unlike rclone's, their `sync` deletes only when told to.
- programs: azcopy s3cmd
  style: abbreviated
  options: >-
    -n|--dry-run -h|--help -c|--config= --delete-destination= --delete-removed --delete-after --delete-after-fetch
  rules:
    - id: storage-remove-bucket # s3cmd's `--dry-run` covers only the commands that move or delete files.
      command: rb|delpolicy|dellifecycle|delcors|ws-delete|cfdelete
      action: delete
      reason: it deletes a bucket or its settings
      match: ["s3cmd rb s3://bucket", "s3cmd --dry-run rb s3://bucket", "s3cmd delpolicy s3://bucket"]
      no_match: ["s3cmd info s3://bucket"]
    - id: storage-remove
      command: [remove|rm|r|del, "mv s3:*"]
      unless: --dry-run
      action: delete
      reason: it deletes files from remote storage
      alternative: "`--dry-run` lists what would go"
      match: ["s3cmd del s3://bucket/a", "s3cmd mv s3://bucket/a s3://bucket/b", "azcopy rm https://example.invalid/a",
              "azcopy r https://example.invalid/a"]
      no_match: ["s3cmd ls s3://bucket", "s3cmd -n del s3://bucket/a", azcopy jobs rm 1]
    - id: storage-sync
      command: sync|sc|s
      when: --delete-removed|--delete-destination
      unless: --dry-run
      action: delete
      reason: it deletes whatever the source lacks from the destination
      match: ["s3cmd --delete-removed sync build/ s3://site/", "azcopy sync build https://example.invalid/a --delete-destination true",
              "s3cmd sync --delete-rem build/ s3://site/"]
      no_match: ["s3cmd sync build/ s3://site/", "azcopy sync build https://example.invalid/a --delete-destination=false"]
    - id: storage-fetch-delete
      command: get|sync
      when: --delete-after-fetch
      unless: --dry-run
      action: delete
      reason: it deletes from remote storage the files that it fetches
      match: ["s3cmd get --delete-after-fetch s3://bucket/a"]
      no_match: ["s3cmd get s3://bucket/a", "s3cmd sync --delete-after build/ s3://site/"]

- programs: heroku
  options: -h|--help
  rules:
    - id: heroku-destroy
      command: "destroy|*:destroy|*:delete|pg:reset|pg:backups:restore|pg:copy"
      action: delete
      reason: it destroys an app, an add-on or its database
      match: ["heroku apps:destroy shop --confirm shop", "heroku pg:reset DATABASE", "heroku pg:backups:delete b1",
              "heroku pg:backups:restore b1", "heroku pg:copy RED DATABASE"]
      no_match: [heroku logs --tail, "heroku pg:info", "heroku pg:backups:capture", "heroku pg:reset -h"]

- programs: flyctl fly doctl hcloud vercel vc netlify netlify-cli ntl wrangler firebase firebase-tools pscale turso railway
  options: -h|--help -m|--message= -a|--app= --context= --config= --scope= --cwd= --debug --quiet --verbose --trace
  rules:
    - id: platform-delete
      command: ["** destroy|delete|del|remove|rm|purge|*:delete|*:destroy|*:remove", secrets unset, "env:unset", down,
                d1 time-travel restore, server rebuild, api delete*, blob delete-store|empty-store,
                "functions:secrets:prune|functions:config:unset|ext:uninstall|hosting:disable",
                "** delete-selective|delete-manifest|delete-tag", compute|kubernetes|k8s * d|ds, registry|registries d,
                registry repository dm|dt]
      unless: --dry-run --local ^help ^config ^context ^auth ^run ^target:remove
      action: delete
      reason: it deletes something hosted
      match: [fly apps destroy shop, doctl compute droplet delete web, npx wrangler d1 delete shop, vercel rm shop --yes,
              "firebase firestore:delete --all-collections", vercel --debug rm shop,
              "firebase functions:secrets:destroy KEY", fly secrets unset KEY, "netlify env:unset KEY", railway down -y,
              wrangler d1 time-travel restore shop --bookmark 1,
              hcloud server rebuild web --image debian-12, hcloud server --quiet delete web, netlify api deleteSite,
              vercel blob empty-store --yes, vercel blob delete-store store_1, "firebase functions:secrets:prune",
              "firebase ext:uninstall resize", doctl compute droplet d web,
              doctl kubernetes cluster delete-selective prod, doctl registry repository delete-manifest app 1,
              doctl registry d]
      no_match: [fly status, npx wrangler dev, vercel ls, doctl auth remove --context old,
                 wrangler d1 time-travel info shop,
                 doctl compute d list, wrangler kv key delete --local --binding KV theme,
                 "firebase target:remove hosting shop", hcloud --config cli.toml context delete old,
                 netlify api listSites]

- programs: linode-cli linode lin
  options: -h|--help
  rules:
    - id: linode-delete
      command: ["* delete|rm|del|rb|*-delete|*-rm", linodes rebuild]
      action: delete
      reason: it deletes something hosted
      match: [linode-cli linodes delete 123, linode-cli lke cluster-delete 123, lin linodes rebuild 123]
      no_match: [linode-cli linodes list, linode-cli lke cluster-delete --help]

- programs: neonctl neon
  options: --project-id= --api-key= -o|--output= -h|--help
  unless: ^help
  rules:
    - id: neon-delete
      command: ["** delete|remove|rm", branches|branch reset|restore]
      action: delete
      reason: it deletes a hosted database, or replaces its data
      match: [neonctl projects delete shop, neon branches reset dev --parent, neonctl branches restore main dev]
      no_match: [neon branches list, neonctl branches create --name reset]

# The same actions as the aws program's. The general entry takes services that speak AWS's protocol.
- hosts: "*.amazonaws.com *"
  rules:
    - id: aws-api-delete
      methods: GET POST
      operation: delete*|batchdelete*|admindelete*|terminate*|purge*|deregisterimage|schedulekeydeletion|closeaccount
      except_path: "*graphql*"
      unless: (?mi)^DryRun=true$|^Key\.LockID\. # the second is Terraform releasing its lock
      action: delete
      reason: it deletes a cloud resource
      match:
        - curl https://ec2.eu-west-1.amazonaws.com -d Action=TerminateInstances -d InstanceId.1=i-1
        - "curl https://dynamodb.us-east-1.amazonaws.com -H 'X-Amz-Target: DynamoDB_20120810.DeleteTable' -d '{}'"
        - curl -X POST 'https://shop.s3.amazonaws.com/?delete'
      no_match:
        - curl https://ec2.eu-west-1.amazonaws.com -d Action=DescribeInstances
        - curl https://ec2.eu-west-1.amazonaws.com -d Action=TerminateInstances -d DryRun=true
        - curl https://example.invalid -d Action=DeleteDraft

- hosts: "*.amazonaws.com"
  rules:
    - id: aws-api-send
      methods: GET POST
      operation: send*email|publish|publishbatch|sendtextmessage
      recipients: destination*.member.* phonenumber topicarn destinationphonenumber
      text: subject message message.*.data messagebody
      action: message
      reason: it sends mail or a notification
      match: [curl https://sns.us-east-1.amazonaws.com -d Action=Publish -d PhoneNumber=15550100 -d Message=hi]
      no_match: [curl https://sqs.us-east-1.amazonaws.com -d Action=SendMessage]
    - id: aws-api-mail
      path: /v2/email/outbound-*emails
      recipients: destination.*addresses
      text: content.*.data
      action: message
      reason: it sends mail
      match: ["curl https://email.us-east-1.amazonaws.com/v2/email/outbound-emails --json '{}'"]
      no_match: [curl https://email.us-east-1.amazonaws.com/v2/email/account]
    - id: aws-api-purchase
      methods: GET POST
      operation: purchase*|registerdomain|renewdomain|transferdomain
      unless: (?mi)^DryRun=true$
      action: pay
      reason: it makes a purchase
      match: [curl https://ec2.us-east-1.amazonaws.com -d Action=PurchaseReservedInstancesOffering]
      no_match: [curl https://ec2.us-east-1.amazonaws.com -d Action=DescribeReservedInstancesOfferings]
