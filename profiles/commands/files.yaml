# Deleting and emptying files. tests/commands/conftest.py makes the examples' files.
- programs: rm
  style: abbreviated
  options: -r|-R|--recursive -f|--force -d|--dir --version
  code: files.rm
  rules:
    - id: delete-outside
      action: delete
      reason: it deletes files outside the workspace
      alternative: leave them where they are, or copy what you need into the workspace
      match:
        - rm ~/other/one.txt
        - rm -rf ~/other
        - rm -rf ../other
        - rm -f ~/other/*.txt
        - rm ~/other/{one,two}.txt
        - rm --recur "$HOME"/other
        - rm ~/other -r
        - rm -rf ~
        - rm -rf ..
        - rm -rf link-out/
        - rm link-out/one.txt
        - /bin/rm -- ~/other/one.txt
        - cd ~/other && rm one.txt
        - cd ..; rm -r other
        - d=~/other; rm -rf "$d"
        - for f in ~/other/*; do rm "$f"; done
        - unlink ~/other/one.txt
        - rmdir ~/empty
        - mv ~/other/one.txt .
        - mv -t . ~/other/one.txt
        - shred -u ~/other/one.txt
        - truncate -s 0 ~/other/one.txt
        - find ~/other -name '*.txt' -delete
        - find ~/other -type f -exec rm {} \;
        - find ~/other -type f -exec mv {} . \;
        - find ~/other -name one.txt -print0 | xargs -0 rm
        - rsync -a --delete src/ ~/other/
        - rsync -a --remove-source-files ~/other/ copy/
        - npx rimraf ~/other
        - trash-put ~/other/one.txt
        - "parallel rm {} ::: ~/other/*.txt"
        - echo 'rm ~/other/one.txt' | parallel
        - uv run -n rm ~/other/one.txt
        - uv run -w six --only-group dev rm ~/other/one.txt
        - poetry -C ~/other run rm one.txt
        - micromamba run -r envs -n app rm ~/other/one.txt
        - su -w PATH --session-command "rm ~/other/one.txt"
        - sudo -c staff rm ~/other/one.txt
        - strace -P src --output log rm ~/other/one.txt
        - watch -q 2 rm ~/other/one.txt
        - chrt -d -T 9 -P 9 -D 9 0 rm ~/other/one.txt
        - echo ~/other/one.txt | xargs --process-slot-var N rm
        - "parallel --nice 5 rm ::: ~/other/one.txt"
        - rsync -a --delete src/ ~/other/ --compress-level 3
      no_match:
        - rm -f ~/other/missing.txt
        - rm ~/other
        - rm link-out
        - rm -rf link-out
        - rm -rf "$TMPDIR"/*
        - rm --help ~/other/one.txt
        - echo rm -rf ~/other
        - grep -r 'rm -rf ~' .
        - (cd ~/other); rm one.txt
        - cp ~/other/one.txt .
        - mv notes.txt ~/other/
        - mv notes.txt renamed.txt
        - truncate -s +1M ~/other/one.txt
        - truncate -r ~/other/one.txt -s 0 new.bin
        - find ~/other -name '*.txt'
        - find ~/other -name '*.tmp' -delete
        - find ~/other -name -delete
        - find ~/other -mtime +30 -delete
        - find ~/other -exec grep -l rm {} +
        - rsync -a src/ ~/other/
        - rsync -an --delete src/ ~/other/
        - rsync -a --delete src ~/other/
        - rsync -a --delete --exclude '*.txt' src/ ~/other/
        - trash-put --trash-dir ~/other build
        - pixi run -n rm ~/other/one.txt
    - id: delete-work
      kind: destructive
      action: delete
      reason: it deletes work that git can't give back
      alternative: commit it first, or set it aside with `git stash --include-untracked`
      match:
        - rm -rf drafts
        - rm -r drafts/
        - rm -rf .git
        - rm -rf .git/objects
        - rm -rf *
        - rm -rf .
        - rm -fR ./ignored
        - rm -rf build drafts
        - cd missing; rm -rf drafts
        - find . -name '*.md' -delete
        - find . -name drafts -exec rm -rf {} +
        - shred drafts/plan.md
        - truncate -s 0 notes.txt
        - rsync -a --delete src/ drafts/
        - npx rimraf drafts
      no_match:
        - rm -rf build
        - rm -rf node_modules
        - rm -rf node_modules/* build/*
        - rm -rf src
        - rm -rf made
        - rm -rf missing
        - rm notes.txt
        - rm -f drafts/plan.md
        - rm -f .git/index.lock
        - cd missing && rm -rf drafts
        - find build -type f -delete
        - find . -name '*.o' -delete
        - find . -name node_modules -prune -exec rm -rf {} +
        - find . -name '*.o' | xargs rm -f
        - find . -type d -empty -not -path './.git/*' -delete
        - truncate -s 10M new.img
        - rsync -a --delete src/ build/
    - id: delete-unknown
      action: delete
      reason: Stopline can't tell where this delete lands
      alternative: spell the path out
      match:
        - rm -rf "$UNSET_DIR"/
        - rm -rf $(some-tool --print-path)
        - rm "${TARGET}"
        - cd "$SOMEWHERE" && rm -rf cache
        - some-tool | xargs rm -rf
        - some-tool | xargs -I{} sh -c 'rm -rf {}'
        - ls ~/other/* | parallel rm
        - some-tool | parallel -j 4 'rm -rf {//}'
        - while read f; do rm "$f"; done < <(some-tool)
        - if some-test; then d=build; else d=~; fi; rm -rf "$d"
        - find "$ROOT" -delete
      no_match:
        - d=$(mktemp -d); rm -rf "$d"
        - d=$(mktemp -d); trap 'rm -rf "$d"' EXIT
        - rm -f "$TMPDIR/log.$$"
        - rm -rf "build/$PROFILE"
        - rm -rf "${OUT:-build}"
        - rm -rf "$(pwd)/build"
        - rm -rf "$(git rev-parse --show-toplevel)/build"
        - rm -f '$UNSET_DIR'
        - ls "$UNSET_DIR"/
        - ls | sort | xargs -I{} sh -c 'echo {}'
        - ls | parallel 'wc -l {} > {.}.count'
        - "parallel rm -rf ::: build node_modules"
    - id: delete-elsewhere
      action: delete
      reason: it deletes files on another machine or in a container, where undo can't keep them
      alternative: move them aside there instead
      match:
        - ssh web rm -rf /srv/data
        - ssh -i key -p 2222 deploy@web 'cd /srv && rm -rf data'
        - "ssh web bash <<EOF\nrm -rf /srv/data\nEOF"
        - ssh web find /var/log -name '*.gz' -delete
        - docker exec -it app rm -rf /data
        - docker run --rm -v /srv:/data alpine rm -rf /data
        - kubectl exec -n prod api -- sh -c 'rm -rf /data/*'
        - rsync -az --delete build/ web:/srv/site/
        - "docker run --dns 192.0.2.1 -a stdout -v /srv:/data alpine rm -rf /data"
        - docker compose --progress plain exec web rm -rf /data
        - docker-compose --ansi never run -l a=b web rm -rf /data
        - kubectl --token t --request-timeout 5s exec api -- rm -rf /data
        - microk8s kubectl -n prod exec api -- rm -rf /data
      no_match:
        - ssh web ls /srv/data
        - ssh web rm -f /tmp/upload.tgz
        - ssh web "echo 'rm -rf /srv'"
        - docker exec app cat /data/rm
        - docker run --rm alpine rm -rf /data
        - rsync -az build/ web:/srv/site/
        - rsync -az --delete --dry-run build/ web:/srv/site/

- programs: rmdir unlink
  options: --version
  code: files.rmdir

- programs: rimraf del-cli trash trash-put srm
  options: --trash-dir= --version
  code: files.remove_trees

- programs: mv
  style: abbreviated
  options: -t|--target-directory= -S|--suffix= --version
  code: files.mv

- programs: shred
  style: abbreviated
  options: -n|--iterations= -s|--size= --random-source= --version
  code: files.shred

- programs: truncate
  style: abbreviated
  options: -s|--size= -r|--reference= --version
  code: files.truncate

- programs: find
  code: find.find

- programs: rsync
  options: >-
    -n|--dry-run --del|--delete-during --remove-sent-files|--remove-source-files -R|--relative -e|--rsh= -f|--filter=
    -B|--block-size= -T|--temp-dir= -M|--remote-option= --exclude= --include= --exclude-from= --include-from=
    --files-from= --rsync-path= --chmod= --chown= --backup-dir= --suffix= --link-dest= --copy-dest= --compare-dest=
    --partial-dir= --log-file= --password-file= --port= --timeout= --bwlimit= --max-size= --min-size= --max-delete=
    --info= --out-format= -@|--modify-window= --debug= --stderr= --max-alloc= --cc|--checksum-choice=
    --zc|--compress-choice= --zl|--compress-level= --skip-compress= --log-file-format= --read-batch= --write-batch=
    --only-write-batch= --usermap= --groupmap= --stop-after= --stop-at= --contimeout= --address= --iconv=
  code: files.rsync
