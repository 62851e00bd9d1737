# Infrastructure as code.
- programs: terraform tofu terragrunt
  style: words
  options: >-
    --chdir= --var= --var-file= --target= --exclude= --state= --state-out= --backup= --replace= --parallelism=
    --lock-timeout= --working-dir= --terragrunt-working-dir= --config= --terragrunt-config= --log-level= --h|--help
    --a|--all --tf-path= --queue-exclude-dir= --queue-include-dir= --exclude-file= --target-file=
    --download-dir= --source= --iam-assume-role=
  place: "terraform in {folder} {--chdir|'.'}"
  rules:
    - id: terraform-destroy
      command: [destroy|destroy-all, run-all|run destroy, stack run destroy]
      action: delete
      reason: it destroys the infrastructure that this configuration manages
      alternative: "`terraform plan -destroy` shows what would go"
      match: [terraform destroy, terraform -chdir=infra destroy -auto-approve, tofu destroy -target aws_instance.web,
              terragrunt run-all destroy]
      no_match: [terraform plan, terraform plan -destroy, terraform destroy -help, terraform -help destroy, tofu validate]
    - id: terraform-apply-unseen
      command: [apply|apply-all, run-all|run apply, stack run apply]
      when: --auto-approve|--destroy|--replace|--all|^run-all|^apply-all|^stack|$TG_ALL=true|$TF_CLI_ARGS=*-auto-approve*|$TF_CLI_ARGS_apply=*-auto-approve*|$TF_CLI_ARGS_apply=*-destroy*|<yes*|<*?yes*
      unless: --refresh-only
      action: delete
      reason: it may destroy and replace resources, with nobody confirming the plan
      alternative: run `terraform plan`, and let a person apply it
      match: [terraform apply -auto-approve, terraform apply --auto-approve -var env=prod, tofu apply -destroy,
              echo yes | terraform apply, yes yes | tofu apply, terraform apply <<< yes, terragrunt run --all apply,
              terragrunt apply-all, TF_CLI_ARGS_apply=-destroy terraform apply,
              TF_CLI_ARGS_apply=-auto-approve terraform apply, export TF_CLI_ARGS=-auto-approve; terraform apply,
              terragrunt stack run apply,
              TG_ALL=true terragrunt apply]
      no_match: [terraform apply, terraform apply -auto-approve=false, terraform apply -refresh-only -auto-approve,
                 terraform apply -var-file plan.tfvars, echo no | terraform apply, TF_CLI_ARGS=-no-color terraform apply]
    - id: terraform-apply-saved
      command: [apply *, run apply *]
      action: delete
      reason: a saved plan may destroy and replace resources, and is applied with nobody confirming it
      alternative: "`terraform show` prints the plan, for a person to apply"
      match: [terraform apply tfplan, terraform apply -input=false release.bin, terraform apply $OPTIONS]
      no_match: [terraform apply -parallelism 4, terraform show release.bin, terragrunt apply --tf-path tofu,
                 terragrunt apply --download-dir cache]
    - id: terraform-forget
      command: [state rm|push, workspace|backend delete]
      unless: --dry-run
      action: delete
      reason: it deletes records from Terraform's state
      alternative: "`terraform state pull` saves a copy first"
      match: [terraform state rm aws_db_instance.main, tofu workspace delete -force prod, terragrunt backend delete]
      no_match: [terraform state list, terraform state rm -dry-run aws_db_instance.main, terraform workspace list]

- programs: pulumi
  options: -C|--cwd= -s|--stack= -m|--message= --color= -y|--yes -f|--skip-preview -h|--help
  unless: --preview-only
  rules:
    - id: pulumi-destroy
      command: [destroy|down|dn, stack|env rm|remove, state delete|remove|rm]
      action: delete
      reason: it destroys a stack or its resources
      alternative: "`pulumi destroy --preview-only` shows what would go"
      match: [pulumi destroy --yes, pulumi -C infra down -s prod, pulumi stack rm prod --force, pulumi env rm acme/prod]
      no_match: [pulumi preview, pulumi destroy --preview-only, pulumi stack ls, pulumi config rm region]
    - id: pulumi-up-unseen
      command: up|update
      when: --yes|--skip-preview|$PULUMI_SKIP_CONFIRMATIONS=true|$PULUMI_SKIP_CONFIRMATIONS=1
      action: delete
      reason: it may destroy and replace resources, with nobody confirming the plan
      alternative: run `pulumi preview`, and let a person apply it
      match: [pulumi up -y, pulumi up --skip-preview --stack prod, PULUMI_SKIP_CONFIRMATIONS=true pulumi up]
      no_match: [pulumi up, pulumi up -m yes]

- programs: cdk aws-cdk cdktf sam serverless sls sst vagrant
  options: -h|--help
  rules:
    - id: stack-destroy
      command: destroy|delete|remove
      action: delete
      reason: it destroys a deployed stack
      match: [npx cdk destroy --all, sam delete --no-prompts, serverless remove --stage prod, vagrant destroy -f]
      no_match: [npx cdk diff, sam build, vagrant halt]
    - id: stack-part-delete
      command: [secret|secrets|state remove, snapshot delete|restore|pop, gc]
      options: --action=
      unless: --action=print --action=tag
      action: delete
      reason: it deletes a stack's secrets, state, snapshots or assets
      match: [sst secret remove StripeKey, vagrant snapshot delete clean, vagrant snapshot restore clean,
              cdk gc --unstable=gc]
      no_match: [sst secret list, vagrant snapshot save clean, vagrant box remove debian, cdk gc --action print]

- programs: cdktf
  options: -h|--help
  rules:
    - id: cdktf-deploy-unseen
      command: deploy|apply|watch
      when: --auto-approve
      action: delete
      reason: it applies changes with nobody to confirm them, and they may delete resources
      alternative: "`cdktf diff` shows them"
      match: [cdktf deploy --auto-approve, cdktf watch --auto-approve]
      no_match: [cdktf deploy]

- programs: dnscontrol octodns-sync
  style: abbreviated
  options: --doit -h|--help
  rules:
    - id: dns-sync
      command: ""
      when: ^push|--doit
      action: delete
      reason: it removes the DNS records that its files do not list
      alternative: "`dnscontrol preview`, or octoDNS without `--doit`, shows them"
      match: [dnscontrol push, octodns-sync --config-file prod.yaml --doit, octodns-sync --config-file prod.yaml --do]
      no_match: [dnscontrol preview, octodns-sync --config-file prod.yaml]
