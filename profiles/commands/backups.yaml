# Backup tools. What they delete is often the last copy.
- programs: restic rustic
  options: -r|--repo|--repository= -p|--password-file= -o|--option= -n|--dry-run -h|--help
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
      command: rewrite|repair|restore
      when: --forget|--delete
      action: delete
      reason: it deletes the snapshots or files that it replaces
      match: [restic rewrite --exclude '*.log' --forget, restic restore latest --target /srv --delete]
      no_match: [restic rewrite --exclude '*.log', restic restore latest --target restored]

- programs: borg borgmatic
  options: -r|--repo= -n|--dry-run -h|--help
  unless: --dry-run
  rules:
    - id: borg-delete
      command: [delete|prune|compact|recreate|repo-delete|rdelete, create|check prune|compact] # borgmatic takes several
      unless: --cache-only
      action: delete
      reason: it deletes backups
      alternative: "`--dry-run --list` shows what would go"
      match: ["borg delete /srv/backups::monday", borg prune --keep-daily 1 /srv/backups, borg compact /srv/backups,
              borgmatic create prune]
      no_match: [borg list /srv/backups, borg prune -n --keep-daily 1 /srv/backups, borg delete --cache-only /srv/backups,
                 borgmatic create check]

- programs: kopia duplicity velero pgbackrest wal-g barman
  options: -h|--help
  unless: --dry-run ^help ^cache ^policy ^plugin
  rules:
    - id: backup-delete
      command: ["** delete|expire|stanza-delete", remove-older-than|remove-all-*|uninstall]
      action: delete
      reason: it deletes backups
      match: [kopia snapshot delete k1234 --delete, "duplicity remove-older-than 1M --force s3://backups",
              velero backup delete nightly --confirm, pgbackrest --stanza=main expire, wal-g delete retain FULL 1 --confirm, wal-g --turbo delete everything --confirm]
      no_match: [kopia snapshot list, velero backup get, velero backup create nightly, pgbackrest info]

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
