# Backup tools. What they delete is often the last copy.
- programs: restic rustic
  options: -r|--repo|--repository= -p|--password-file= -o|--option= -P|--use-profile= -n|--dry-run -h|--help
  unless: --dry-run
  place: "backups in {--repo|$RESTIC_REPOSITORY}"
  rules:
    - id: restic-forget
      command: [forget|prune, key remove]
      action: delete
      reason: it deletes backups, or a key that opens them
      alternative: "`--dry-run` lists what would go"
      match: [restic forget --keep-last 2 --prune, restic -r /srv/backups prune, restic key remove 5c657874]
      no_match: [restic snapshots, restic forget -n --keep-last 2, restic backup prune, restic cache --cleanup]
    - id: restic-replace
      command: rewrite|repair|restore|merge
      when: --forget|--delete
      action: delete
      reason: it deletes the snapshots or files that it replaces
      match: [restic rewrite --exclude '*.log' --forget, restic restore latest --target /srv --delete,
              rustic -P nas merge --delete]
      no_match: [restic rewrite --exclude '*.log', restic restore latest --target restored]

- programs: borg
  options: -r|--repo= --remote-path= --lock-wait= --umask= -n|--dry-run -h|--help
  unless: --dry-run
  rules:
    - id: borg-delete
      command: delete|prune|compact|recreate|repo-delete|rdelete
      unless: --cache-only
      action: delete
      reason: it deletes backups
      alternative: "`--dry-run --list` shows what would go"
      match: ["borg delete /srv/backups::monday", borg prune --keep-daily 1 /srv/backups, borg compact /srv/backups]
      no_match: [borg list /srv/backups, borg prune -n --keep-daily 1 /srv/backups, borg delete --cache-only /srv/backups]

# It takes several actions, in any order.
- programs: borgmatic
  options: -c|--config= -v|--verbosity= --repository= --archive= --find= -n|--dry-run -nc|--no-color -h|--help
  unless: --dry-run --cache-only
  rules:
    - id: borgmatic-delete
      command: ""
      when: delete|prune|compact|recreate|repo-delete|rdelete
      action: delete
      reason: it deletes backups
      alternative: "`--dry-run --list` shows what would go"
      match: [borgmatic create prune, borgmatic create --stats prune, borgmatic -nc prune, borgmatic borg delete monday]
      no_match: [borgmatic create check, borgmatic prune -n, borgmatic list --find prune]
    - id: borgmatic-default
      command: ""
      unless: >-
        --version|--bash-completion|--fish-completion create|check|config|list|info|diff|extract|export-tar|restore
        mount|umount|key|borg|break-lock|transfer|init|repo-create|repo-list|repo-info|rcreate|rlist|rinfo
      action: delete
      reason: with no action named, it also prunes old backups
      alternative: "`borgmatic create` only makes a backup"
      match: [borgmatic, borgmatic --verbosity 1 --list --stats, borgmatic -c home.yaml]
      no_match: [borgmatic --dry-run, borgmatic --version, borgmatic config validate, borgmatic repo-list]

- programs: velero pgbackrest barman
  options: -n|--namespace= --stanza= -h|--help
  unless: --dry-run ^help ^plugin
  rules:
    - id: backup-delete
      command: ["** delete|expire|stanza-delete", uninstall]
      action: delete
      reason: it deletes backups
      match: [velero backup delete nightly --confirm, pgbackrest --stanza=main expire, barman delete main oldest]
      no_match: [velero backup get, velero backup create nightly, pgbackrest info, pgbackrest --stanza main help expire]

- programs: kopia
  options: --config-file= -p|--password= -h|--help
  rules:
    - id: kopia-snapshots
      command: snapshot|snap delete|remove|rm|expire
      when: --delete|--unsafe-ignore-source
      action: delete
      reason: it deletes backups
      alternative: without `--delete`, it lists what would go
      match: [kopia snapshot delete k1234 --delete, kopia snapshot expire --all --delete,
              kopia snapshot delete k1234 --unsafe-ignore-source]
      no_match: [kopia snapshot list, kopia snapshot delete k1234, kopia snapshot expire --all, kopia policy delete /srv]
    - id: kopia-storage
      command: blob|content|manifest delete|remove|rm
      action: delete
      reason: it deletes data that backups are made of
      match: [kopia blob delete p1234, kopia blob rm p1234]
      no_match: [kopia blob list]

- programs: duplicity
  style: abbreviated
  options: --force --dry-run -h|--help
  unless: --dry-run
  rules:
    - id: duplicity-remove
      command: remove-older-than|remove-all-*|ro|ra|ri
      when: --force
      action: delete
      reason: it deletes backups
      alternative: without `--force`, it lists what would go
      match: ["duplicity remove-older-than 1M --force s3://backups", "duplicity ra 1 --force s3://backups"]
      no_match: ["duplicity remove-older-than 1M s3://backups", "duplicity collection-status s3://backups"]

- programs: wal-g
  options: --config= -h|--help
  rules:
    - id: wal-g-delete
      command: ""
      when: delete --confirm
      action: delete
      reason: it deletes backups
      alternative: without `--confirm`, it lists what would go
      match: [wal-g delete retain FULL 1 --confirm, wal-g --turbo delete everything --confirm]
      no_match: [wal-g backup-list, wal-g delete retain FULL 1]

- programs: tarsnap
  options: -f= --keyfile= --cachedir= -C= -T= -X= -s=
  rules:
    - id: tarsnap-delete
      command: ""
      when: -d|--nuke
      action: delete
      reason: it deletes backups
      match: [tarsnap -d -f monday, tarsnap --nuke]
      no_match: [tarsnap -c -f monday data, tarsnap --list-archives]
