# Programs that start other programs. `wrappers` exec theirs, so they matter only in a line that has not run.
- wrappers: sh bash dash zsh ksh ash
  options: -o= -O= --rcfile= --init-file=
  launches: [{kind: shell}]
  rules:
    - id: unreadable
      action: delete
      reason: Stopline can't tell what this command does
      alternative: split it into simpler commands
      match: [echo 'unclosed, if true; then ls, bash -c 'ls "']
      no_match: ["echo 'closed'", "if true; then ls; fi", "cat <<EOF; ls\ntext\nEOF", exec 3<>notes.txt]

- wrappers: env
  options: -u|--unset= -C|--chdir= -S|--split-string= -a|--argv0=
  launches: [{folder: --chdir, line: --split-string}]

- wrappers: sudo doas
  options: >-
    -u|--user= -g|--group= -C|--close-from= -D|--chdir= -p|--prompt= -R|--chroot= -r|--role= -t|--type=
    -T|--command-timeout= -U|--other-user= -l|--list -e|--edit -a|--auth-type= -c|--login-class= --host=
  launches: [{folder: --chdir, unless: --list --edit}]

- wrappers: su runuser
  options: >-
    -s|--shell= -g|--group= -G|--supp-group= -u|--user= --session-command|-c|--command= -w|--whitelist-environment=
  launches: [{line: --command}, {skip: 1, line: --command}, {skip: 2, line: --command}]

- wrappers: command builtin
  launches: [{unless: -v -V}]

- wrappers: exec nohup setsid busybox unbuffer chronic cross-env
  options: -a=
  launches: [{}]

- wrappers: cross-env-shell
  launches: [{kind: line}]

- wrappers: time
  options: -f|--format= -o|--output=
  launches: [{}]

- wrappers: nice ionice
  options: -n|--adjustment= -c|--class= --classdata=
  launches: [{}]

- wrappers: stdbuf
  options: -i|--input= -o|--output= -e|--error=
  launches: [{}]

- wrappers: strace ltrace
  options: >-
    -e= -o|--output= -p|--attach= -s|--string-limit= -u|--user= -E|--env= -a= -b= -I= -l= -O= -P|--trace-path= -X=
    --trace=
  launches: [{}]

- wrappers: sshpass
  options: -p= -f= -d= -P=
  launches: [{}]

- wrappers: timeout taskset chrt
  options: -s|--signal= -k|--kill-after= -T|--sched-runtime= -P|--sched-period= -D|--sched-deadline=
  launches: [{skip: 1}]

- wrappers: flock
  options: -w|--wait|--timeout= -E|--conflict-exit-code= -c|--command=
  launches: [{skip: 1, line: --command}]

- wrappers: watch
  options: -n|--interval= -q|--equexit=
  launches: [{kind: line}]

- wrappers: xargs
  options: >-
    -0|--null -a|--arg-file= -d|--delimiter= -E= -I= -i|--replace=? -L= -l|--max-lines=? -n|--max-args= -P|--max-procs=
    -s|--max-chars= -e|--eof=? --process-slot-var=
  launches: [{kind: xargs}]

- wrappers: parallel
  options: >-
    -0|--null -a|--arg-file= -C|--col-sep|--colsep= -d|--delimiter= -I= -L= -n|--max-args= -N= -q|--quote -S|--sshlogin= --block=
    --delay= --env= --halt= --joblog= --load= --memfree= --results= --retries= --tagstring= --timeout= --tmpdir=
    --wd|--work-dir|--workdir= -j|-P|--max-procs|--jobs= -E= -J|--profile= -s|--max-chars= --bf|--basefile= --block-size=
    --halt-on-error= --header= --limit= --nice= --recend= --recstart= --return= --slf|--sshloginfile= --ssh=
    --tag-string= --tf|--transferfile= --trc= --trim=
  launches: [{kind: parallel, unless: --dry-run --dryrun}]

- programs: microk8s k3s k0s minikube rancher tsh
  options: -p|--profile= -b|--bootstrapper= --user= -v= -n|--namespace= --context= --kubeconfig=
  launches: [{command: kubectl, program: kubectl}, {command: helm|helm3, program: helm}]

- wrappers: java
  options: -cp|-classpath|--class-path= -p|--module-path= -jar -D=? -X=? --add-exports= --add-modules= --add-opens=
  launches: [{}]

- wrappers: uv
  options: &uv >-
    --directory= --project= -p|--python= -w|--with= --with-editable= --with-requirements= --env-file= --extra=
    --no-extra= --group= --no-group= --only-group= --package= --from= --index= --default-index= -i|--index-url=
    --extra-index-url= -f|--find-links= --index-strategy= -c|--constraints= -b|--build-constraints= --overrides=
    -P|--upgrade-package= --reinstall-package= --refresh-package= --resolution= --prerelease= --exclude-newer=
    --python-platform= --link-mode= -C|--config-setting= --cache-dir= --config-file= --color=
  launches: [{command: run, folder: --directory}, {command: tool run, kind: package}]

- wrappers: uvx
  options: *uv
  launches: [{kind: package}]

- wrappers: pipx
  options: --spec= --python= -i|--index-url= --pip-args=
  launches: [{command: run, kind: package}]

- wrappers: poetry pipenv pdm hatch
  options: -C|--directory= -P|-p|--project= --python= -e|--env= -c|--config= --data-dir= --cache-dir= --venv= -k|--skip=
  launches: [{command: run, folder: --directory}]

- wrappers: conda mamba micromamba
  options: -n|--name= -p|--prefix= -r|--root-prefix= --cwd= -e|--env=
  launches: [{command: run, folder: --cwd}]

- wrappers: pixi
  options: -e|--environment= -m|--manifest-path= -n|--dry-run --auth-file= --concurrent-downloads= --concurrent-solves=
  launches: [{command: run, unless: --dry-run}]

- wrappers: dotenvx doppler op infisical railway
  options: >-
    -p|--project= -c|--config= -e|--env|--environment= -f|--env-file= -fv|--env-vault-file= -l|--log-level= --account=
    --path= --projectId= -s|--service= -t|--token= --command= --fallback= --passphrase= --name-transformer= --mount=
    --mount-format= --mount-template= --mount-max-reads= --dynamic-ttl=
  launches: [{command: run, line: --command}]

- wrappers: dotenv dotenv-cli
  options: -c= -p= -e= -f|--file= -v= -q|--quote= --export=
  launches: [{command: run}, {unless: run}]

- wrappers: direnv aws-vault
  options: -d|--duration= -t|--mfa-token= --region= --backend= --prompt=
  launches: [{command: exec, skip: 1}]

- programs: npx pnpx bunx npx-cli.js
  options: -p|--package= -c|--call= -w|--workspace= --registry= --cache= --prefix= --userconfig= --shell= --loglevel=
  launches: [{kind: package, line: --call}]

- programs: npm npm-cli.js
  options: --package= -c|--call= -w|--workspace= --registry= --cache= -C|--prefix= --userconfig= --loglevel=
  launches: [{command: "exe[c]|x", kind: package, line: --call}]

- programs: pnpm yarn bun pnpm.cjs yarn.js
  options: >-
    -C|--dir|--cwd= -F|--filter= --package= --include= --exclude= --from= -j|--jobs= --filter-prod= --test-pattern=
    --changed-files-ignore-pattern= --loglevel= --reporter= --resume-from= --workspace-concurrency= --env-file=
  launches:
    - {command: workspaces foreach, program: yarn}
    - {command: recursive|multi|m, program: pnpm}
    - {command: workspace, skip: 1, program: yarn}
    - {command: exec|dlx|x|run, kind: package, folder: --cwd}
    # Any word that is not one of their own commands names an installed program.
    - kind: package
      folder: --cwd
      unless: >-
        rm|unlink|env|exec|dlx|x|run|workspace|workspaces|recursive|add|install|i|remove|why|test|store|cache|config|global|pm
        patch|patch-remove|pkg|plugin|view|info|search|create|update|up

- wrappers: lerna
  options: --scope= --ignore= --since=? --concurrency= --loglevel=
  launches: [{command: exec, kind: line}]

- programs: bundle bundler composer
  options: --gemfile= -d|--working-dir=
  launches: [{command: "e[xec]"}]

- programs: spring
  launches: [{}]

- programs: python pypy
  options: -m= -c|--eval= -W= -X= --check-hash-based-pycs=
  launches: [{kind: interpreter}]

- programs: node
  options: >-
    -e|--eval= -r|--require= --import= --loader|--experimental-loader= -C|--conditions= --env-file= --input-type=
    --env-file-if-exists= --disable-warning= --dns-result-order= --inspect-port= --title= --unhandled-rejections=
    --watch-path=
  launches: [{kind: interpreter}]

- programs: ruby
  options: -e|--eval= -I= -r= -C=
  launches: [{kind: interpreter, folder: -C}]

- programs: php
  options: -r|--run|--eval= -d|--define= -c|--php-ini= -S|--server= -t|--docroot= -z|--zend-extension=
  launches: [{kind: interpreter}]

- programs: ssh
  options: -B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -P= -p= -Q= -R= -S= -W= -w=
  launches: [{skip: 1, kind: line, remote: true, unless: -G -N -W -s}]

- programs: docker podman nerdctl
  options: >-
    -H|--host= -c|--context= --config= -l|--label|--log-level= -e|--env= --env-file= -u|--user= -w|--workdir=
    -v|--volume= --mount= --volumes-from= --name= --net|--network= -p|--publish= --entrypoint= --platform= -m|--memory=
    --cpus= --add-host= --link= --pull= --restart= -h|--hostname= --gpus= --device= --cap-add= --cap-drop= --tmpfs=
    --security-opt= --shm-size= --ulimit= --detach-keys= -f|--file= --project-name= --project-directory= --profile=
    --index= --tlscacert= --tlscert= --tlskey= --ansi= --parallel= --progress= --env-from-file= -a|--attach=
    --annotation= --blkio-weight= --cgroup-parent= --cgroupns= --cidfile= --cpu-period= --cpu-quota= --cpu-shares=
    --cpuset-cpus= --cpuset-mems= --device-cgroup-rule= --dns= --dns-option= --dns-search= --domainname= --expose=
    --group-add= --health-cmd= --health-interval= --health-retries= --health-start-period= --health-timeout= --ip=
    --ip6= --ipc= --label-file= --log-driver= --log-opt= --mac-address= --memory-reservation= --memory-swap=
    --network-alias= --oom-score-adj= --pid= --pids-limit= --runtime= --stop-signal= --stop-timeout= --storage-opt=
    --sysctl= --userns= --uts= --volume-driver= --pod= --secret= --connection= --url= --identity= --root= --runroot=
    --storage-driver= --cgroup-manager= --events-backend= --tmpdir= -n|--namespace= --address= --snapshotter= --data-root=
  launches:
    - {command: exec, skip: 1, remote: true, folder: --workdir}
    - {command: container|compose exec, skip: 1, remote: true, folder: --workdir}
    - {command: compose run, skip: 1, remote: true, folder: --workdir}
    - {command: run, skip: 1, remote: true, folder: --workdir, mounts: --volume --mount --volumes-from}
    - {command: container run, skip: 1, remote: true, folder: --workdir, mounts: --volume --mount --volumes-from}

- programs: docker-compose podman-compose
  options: >-
    -f|--file= -p|--project-name= --project-directory= --profile= --env-file= -e|--env= -u|--user= -w|--workdir=
    -v|--volume= --name= --entrypoint= --index= --ansi= --parallel= --progress= --env-from-file= -l|--label= --publish=
    --pull= --cap-add= --cap-drop=
  launches:
    - {command: exec|run, skip: 1, remote: true, folder: --workdir}
    # `docker compose` starts its plugin with the word `compose` still in place.
    - {command: compose exec|run, skip: 1, remote: true, folder: --workdir}

- programs: kubectl oc kubecolor microk8s.kubectl
  options: >-
    -n|--namespace= -c|--container= --context= --kubeconfig= --cluster= --user= -s|--server= --as=
    --pod-running-timeout= --as-group= --as-uid= --cache-dir= --certificate-authority= --client-certificate=
    --client-key= --request-timeout= --tls-server-name= --token= --username= --password= -v|--v= --shell=
  launches: [{command: exec|rsh, skip: 1, remote: true}]
